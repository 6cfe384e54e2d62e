#include "grrt/measure/measure_report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "base/hdf5/extend_file.hpp"
#include "base/ranges.hpp"
#include "grrt/products/image_series.hpp"

namespace slowlight {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
std::vector<T> joined(std::vector<T> first, const std::vector<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Json movie_json(const MovieSummary& summary) {
  const MovieMeasures movie(summary);
  Json json;
  for (const std::string& name : MovieMeasures::names()) {
    json[name] = Scatter(movie.values_of(name)).mean;
  }
  json["M3_windows"] = movie.modulation;
  json["structure_function"] = {{"lag_M", movie.structure.x}, {"Jy2", movie.structure.y}};
  json["power_spectrum"] = {{"cycles_per_M", movie.power.x}, {"power_M", movie.power.y}};
  return json;
}

Json frequency_json(const MovieSummary& summary) {
  const StoredImage& image = summary.header();
  const double east = -image.pointing.offset_x * image.pixel_uas();
  const double north = image.pointing.offset_y * image.pixel_uas();
  const double half_height = image.pointing.height_uas / 2;
  Json json{
      {"frequency_Hz", image.frequency_hz},
      {"seconds_per_M", image.scale.hole().time_s()},
      {"edges_uas", {east + image.fov_uas / 2, east - image.fov_uas / 2, north - half_height, north + half_height}},
      {"mean", Json::object()},
      {"spread", Json::object()},
      {"movie", movie_json(summary)},
      {"frames", {{"time_M", summary.times_tg()}}}};
  for (const std::string& name : Measures::heading()) {
    const Scatter scatter = summary.scatter(name);
    json["mean"][name] = scatter.mean;
    json["spread"][name] = scatter.spread;
    json["frames"][name] = summary.series(name).values;
  }
  const auto [mean, spread] = summary.amplitudes();
  json["amplitudes"] = {
      {"baseline_Glambda", transformed(std::views::iota(0, AmplitudeCuts::kPoints),
                                       [](int point) { return point * AmplitudeCuts::kStepGlambda; })},
      {"direction_deg", {0, 45, 90, 135}},
      {"mean_Jy", mean.amplitudes},
      {"spread_Jy", spread.amplitudes}};
  return json;
}

/// Both are blurred already. Pixels that are faint in either are NaN.
void add_pair_maps(const StoredImage& image, const StoredImage& other, const std::string& group, const MapSink& sink) {
  constexpr double kFaintShare = 0.01;
  const auto linear = [](const StoredImage& of, std::size_t pixel) {
    return std::complex<double>(of.stokes(pixel, 1), of.stokes(pixel, 2));
  };
  const auto add = [&](const char* name, const auto& strength, const auto& value) {
    const auto pixels = std::views::iota(std::size_t{0}, image.pixel_count());
    const auto faint = [&](const StoredImage& of) {
      return kFaintShare *
             std::ranges::max(pixels | std::views::transform([&](std::size_t at) { return strength(of, at); }));
    };
    const std::array limits{faint(image), faint(other)};
    sink({group + name, static_cast<std::size_t>(image.width), transformed(pixels, [&](std::size_t at) {
            return strength(image, at) > limits[0] && strength(other, at) > limits[1] ? value(at) : kUnknown;
          })});
  };
  add(
      "spectral_index", [](const StoredImage& of, std::size_t at) { return of.stokes(at, 0); },
      [&](std::size_t at) {
        return spectral_index(image.stokes(at, 0), image.frequency_hz, other.stokes(at, 0), other.frequency_hz);
      });
  add(
      "RM_rad_m2", [&](const StoredImage& of, std::size_t at) { return std::abs(linear(of, at)); },
      [&](std::size_t at) {
        return rotation_measure(linear(image, at), image.frequency_hz, linear(other, at), other.frequency_hz);
      });
}

}  // namespace

std::vector<std::string> light_curve_heading() {
  return joined<std::string>({"frame", "time_M", "time_s", "frequency_Hz"}, Measures::heading());
}

std::vector<Table::Cell> light_curve_row(const MovieSummary& summary, int frame) {
  const double time_tg = summary.times_tg()[frame];
  const StoredImage& image = summary.header();
  return joined<Table::Cell>({1.0 * frame, time_tg, time_tg * image.scale.hole().time_s(), image.frequency_hz},
                             summary.frames()[frame].cells());
}

std::string light_curve_csv(Summaries summaries) {
  Table table{light_curve_heading()};
  std::string text = table.csv();
  const std::size_t heading_size = text.size();
  const int frames = std::ranges::max_element(summaries, {}, &MovieSummary::frame_count)->frame_count();
  for (int frame = 0; frame < frames; ++frame) {
    for (const MovieSummary& summary : summaries) {
      if (frame < summary.frame_count()) {
        table.rows = {light_curve_row(summary, frame)};
        text += table.csv().substr(heading_size);
      }
    }
  }
  return text;
}

std::string spectrum_csv(Summaries summaries) {
  return Table{joined<std::string>({"frequency_Hz"}, Measures::heading()),
               transformed(summaries,
                           [](const MovieSummary& summary) {
                             return joined<Table::Cell>({summary.header().frequency_hz},
                                                        summary.mean_measures().cells());
                           })}
      .csv();
}

std::string measures_json(Summaries summaries, const MeasureSettings& settings) {
  const Json json{{"blur_uas", settings.blur_uas},
                  {"annulus_uas", {settings.annulus.inner_uas, settings.annulus.outer_uas}},
                  {"frequencies", transformed(summaries, frequency_json)}};
  return json.dump() + "\n";
}

Table measures_table(Summaries summaries) {
  const std::vector<std::string> of_frames = Measures::heading();
  Table table{{"Quantity"}, transformed(joined(of_frames, MovieMeasures::names()), [](const std::string& name) {
                return std::vector<Table::Cell>{name};
              })};
  for (const MovieSummary& summary : summaries) {
    const bool has_spread = summary.frame_count() > 1;
    table.heading.push_back(format_frequency(summary.header().frequency_hz));
    table.heading.resize(table.heading.size() + (has_spread ? 1 : 0), "Spread");
    const MovieMeasures movie(summary);
    for (std::size_t index = 0; index < table.rows.size(); ++index) {
      std::vector<Table::Cell>& row = table.rows[index];
      const std::vector<double> values =
          index < of_frames.size() ? summary.series(row[0].shown).values : movie.values_of(row[0].shown);
      const Scatter scatter = index < of_frames.size() ? summary.scatter(row[0].shown) : Scatter(values);
      row.push_back(std::isnan(scatter.mean) ? Table::Cell::figure("not measured") : Table::Cell(scatter.mean, 5));
      if (has_spread) {
        row.push_back(values.size() > 1 && !std::isnan(scatter.mean) ? Table::Cell(scatter.spread, 2)
                                                                     : Table::Cell::figure(""));
      }
    }
  }
  return table;
}

void make_maps(Summaries summaries, const MeasureSettings& settings, const MeanImage& mean_image, const MapSink& sink) {
  for (const MovieSummary& summary : summaries) {
    const std::string group = frequency_label(summary.header().frequency_hz) + "/";
    if (Pattern pattern = measure_pattern(summary.times_tg(), summary.circles()); !pattern.cylinder.empty()) {
      sink({group + "cylinder", summary.times_tg().size(), std::move(pattern.cylinder)});
      sink({group + "autocorrelation", summary.times_tg().size(), std::move(pattern.autocorrelation)});
    }
    const StoredImage image = blurred(mean_image(summary), settings.blur_uas);
    MeasureMap luminosity{group + "nuLnu_erg_s", static_cast<std::size_t>(image.width),
                          std::vector<double>(image.pixel_count())};
    const double erg_s_per_intensity = image.flux_scale * luminosity_per_jansky(image);
    for (std::size_t pixel = 0; pixel < image.pixel_count(); ++pixel) {
      luminosity.values[pixel] = image.stokes(pixel, 0) * erg_s_per_intensity;
    }
    sink(std::exchange(luminosity, {}));
    if (const MovieSummary* partner = partner_of(summary, summaries);
        partner != nullptr && have_same_field(image, partner->header())) {
      add_pair_maps(image, blurred(mean_image(*partner), settings.blur_uas), group, sink);
    }
  }
}

void write_maps(const std::filesystem::path& path, Summaries summaries, const MeasureSettings& settings,
                const MeanImage& mean_image) {
  publish_with(path, Durability::kAtomic, [&](const OpenFile& partial) {
    partial.append(hdf5::File::create_in_memory().image());
    make_maps(summaries, settings, mean_image, [&](MeasureMap&& map) {
      hdf5::extend_file(partial.path(), map.values.size() * sizeof(double), [&](hdf5::File& file) {
        file.write({map.name}, {map.rows, map.values.size() / map.rows}, map.values.data());
      });
    });
  });
}

}  // namespace slowlight
