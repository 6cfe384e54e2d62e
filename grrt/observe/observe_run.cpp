#include "grrt/observe/observe_run.hpp"

#include <fmt/format.h>

#include "base/hdf5/hdf5.hpp"
#include "base/parallel_for.hpp"
#include "grrt/config/dates.hpp"
#include "grrt/observe/observation_report.hpp"
#include "grrt/observe/playback.hpp"
#include "grrt/products/ipole_image.hpp"

namespace slowlight {
namespace {

std::span<const ImageEntry> choose_movie(const ImageSeries& series, const ObserveOptions& options, double data_hz,
                                         Reporter& reporter) {
  const double wanted_hz = options.frequency_hz.value_or(data_hz);
  const auto distance = [&](const auto& entry) { return std::abs(std::log(entry.first / wanted_hz)); };
  const auto nearest = std::ranges::min_element(series, {}, distance);
  if (std::isnan(wanted_hz) ? series.size() > 1 : options.frequency_hz && distance(*nearest) > 0.01) {
    throw InputError(fmt::format("'{}' has {}. Choose one of those with --frequency, in GHz.", options.images.string(),
                                 describe_series(series)));
  }
  if (std::abs(std::log(nearest->first / data_hz)) > 0.05) {
    reporter.warn(fmt::format("the images are at {}, but the data at {}.", format_frequency(nearest->first),
                              describe_frequency(data_hz)));
  }
  require_one_movie(nearest->second);
  return nearest->second;
}

void warn_of_coarse_pixels(const StoredImage& image, std::span<const UvPoint> points, Reporter& reporter) {
  double longest = 0;
  std::ranges::for_each(points,
                        [&](const UvPoint& point) { longest = std::max(longest, std::hypot(point.u, point.v)); });
  // With four pixels to a fringe, their shape changes an amplitude by a tenth. With two, it is another baseline's.
  if (const double finest_uas = kUasPerRadian / longest / 4; image.pixel_uas() > finest_uas) {
    reporter.warn(
        fmt::format("pixels of {:.3g} uas are too coarse for baselines beyond {:.3g} Gλ, and the longest is {:.3g} Gλ. "
                    "Render at least {:.0f} across.",
                    image.pixel_uas(), kUasPerRadian / image.pixel_uas() / 4e9, longest / 1e9,
                    std::ceil(image.fov_uas / finest_uas)));
  }
}

/// The object, position and date of the image's config, with the hours of that date.
std::pair<Target, double> own_target(const ImageEntry& image) {
  RenderConfig config;
  if (const hdf5::File file = hdf5::File::open(image.path); file.has({"header/config"})) {
    Reporter silent;
    config = read_render_config({image.path, file.text({"header/config"})}, {}, silent);
  }
  // A frame's own config lacks the object and the date.
  if (const std::filesystem::path record = image.path.parent_path() / "../run.yaml";
      image.path.parent_path().filename() == "frames" && std::filesystem::exists(record)) {
    Reporter silent;
    config = read_render_config({record}, {}, silent);
  }
  const double date = modified_julian_date(config.date).value_or(0);
  return {{config.object, config.black_hole.right_ascension_deg, config.black_hole.declination_deg,
           image.header.frequency_hz, static_cast<int>(std::floor(date))},
          24 * (date - std::floor(date))};
}

std::vector<ShownFrame> frames_during(const UvData& data, std::span<const ImageEntry> movie,
                                      const ObserveOptions& options) {
  const auto [first, last] = std::ranges::minmax(data.points, {}, &UvPoint::hours);
  return schedule_frames(movie, options.start_tg.value_or(movie[0].header.time_tg), first.hours, last.hours,
                         options.loops);
}

void export_movie(std::span<const ImageEntry> movie, const UvData& data, const ObserveOptions& options,
                  Reporter& reporter) {
  const std::filesystem::path& path = options.ehtim_movie;
  if (!options.overwrite && std::filesystem::exists(path) && !is_our_ehtim_movie(path)) {
    throw InputError(fmt::format(
        "the movie would replace '{}', which `observe` did not write. Name another file, or pass --overwrite.",
        path.string()));
  }
  if (data.target) {
    write_ehtim_movie(path, frames_during(data, movie, options), *data.target);
  } else {
    const auto [target, hours] = own_target(movie[0]);
    write_ehtim_movie(path,
                      schedule_frames(movie, options.start_tg.value_or(movie[0].header.time_tg), hours,
                                      hours + (movie.size() == 1 ? 24 : 0), false),
                      target);
  }
  reporter.note(fmt::format("Wrote '{}' for ehtim{}.", path.string(), options.scatters ? ", without scattering" : ""));
}

void observe_movie(std::span<const ImageEntry> movie, ObservationReport& report) {
  const ObserveOptions& options = report.options;
  const UvData& data = report.data;
  const DataTerms terms(data.has_values() ? data.points : std::span<const UvPoint>(), options.shortest,
                        options.systematic);
  report.term_counts = terms.counts();
  report.models.resize(report.is_playing ? 1 : movie.size());
  const auto complete = [&](ObservedModel& model) {
    for (std::size_t index = 0; index < data.points.size(); ++index) {
      const double kernel = options.scatters ? scattering_kernel(data.points[index], std::isnan(data.frequency_hz)
                                                                                         ? report.image_frequency_hz
                                                                                         : data.frequency_hz)
                                             : 1;
      for (int stokes = 0; stokes < 4; ++stokes) {
        model.visibilities[index][stokes] *= stokes == 0 || movie[0].header.is_polarized ? kernel : kUnknown;
      }
    }
    model.chi_squared = terms.chi_squared(model.visibilities);
    if (options.form == ObserveOptions::Form::kSummary && data.has_values()) {
      model.visibilities = std::vector<Visibility>();
    }
  };
  if (report.is_playing) {
    complete(report.models[0] = {
                 options.start_tg.value_or(movie[0].header.time_tg),
                 observe_playing(frames_during(data, movie, options), data.points, options.shape, options.threads)});
    return;
  }
  parallel_for(movie.size(), options.threads, [&](std::size_t frame) {
    complete(report.models[frame] = {movie[frame].header.time_tg,
                                     visibilities_of(read_image(movie[frame].path), data.points, options.shape)});
  });
}

}  // namespace

void run_observe(const ObserveOptions& options, Reporter& reporter, std::ostream& results) {
  const UvData data = options.data.empty() ? UvData() : read_uv_data(options.data);
  const ImageSeries series = find_images({&options.images, 1});
  const std::span<const ImageEntry> movie = choose_movie(series, options, data.frequency_hz, reporter);
  if (!options.data.empty() && !data.has_values() && (options.start_tg || options.loops)) {
    throw InputError(
        "a table of u and v has no times, so each frame is observed by itself. Leave out --start and --loop.");
  }
  if (!options.ehtim_movie.empty()) {
    export_movie(movie, data, options, reporter);
  }
  if (options.data.empty()) {
    return;
  }
  warn_of_coarse_pixels(movie[0].header, data.points, reporter);
  ObservationReport report{options, data, movie[0].header.frequency_hz,
                           movie.size() > 1 && data.has_values() && !options.sees_each_frame};
  observe_movie(movie, report);
  if (data.stations.size() > 2 && report.term_counts[1] == 0) {
    reporter.warn(
        "no three baselines above --shortest close at one time, so no closure phase counts. If the rows of a scan have "
        "times of their own, average them to common ones.");
  }
  report.write(results);
}

}  // namespace slowlight
