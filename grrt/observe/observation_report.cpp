#include "grrt/observe/observation_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/ranges.hpp"
#include "base/table.hpp"
#include "base/text.hpp"

namespace slowlight {
namespace {

using Json = nlohmann::ordered_json;

std::array<double, 2> parts_of(std::complex<double> value) { return {value.real(), value.imag()}; }

std::string stations_of(const UvData& data, std::span<const int> stations) {
  return fmt::format("{}", fmt::join(transformed(stations, [&](int station) { return data.stations[station]; }), "-"));
}

std::string baseline_of(const UvData& data, const UvPoint& point) {
  return stations_of(data, std::array{point.first_station, point.second_station});
}

Json data_json(const ObservationReport& report, std::span<const Triangle> triangles) {
  const UvData& data = report.data;
  Json json{{"image_frequency_Hz", report.image_frequency_hz},
            {"is_playing", report.is_playing},
            {"is_scattered", report.options.scatters},
            {"u", transformed(data.points, &UvPoint::u)},
            {"v", transformed(data.points, &UvPoint::v)}};
  if (!data.has_values()) {
    return json;
  }
  const auto of_triangles = [&](const auto& value) { return transformed(triangles, value); };
  json["data"] = {
      {"source", data.target ? Json(data.target->name) : Json()},
      {"mjd", data.target ? Json(data.target->mjd) : Json()},
      {"frequency_Hz", data.frequency_hz},
      {"counts",
       {{"visibilities", report.term_counts[0]},
        {"closure_phases_all", report.term_counts[1]},
        {"closure_phases_minimal", report.term_counts[2]}}},
      {"time_h", transformed(data.points, &UvPoint::hours)},
      {"stations", transformed(data.points, [&](const UvPoint& point) { return baseline_of(data, point); })},
      {"I", transformed(data.points, [](const UvPoint& point) { return parts_of(point.intensity); })},
      {"sigma", transformed(data.points, &UvPoint::sigma)}};
  json["triangles"] = {
      {"time_h", of_triangles([&](const Triangle& each) { return data.points[each.sides[0]].hours; })},
      {"stations", of_triangles([&](const Triangle& each) { return stations_of(data, each.stations); })},
      {"phase_deg",
       of_triangles([&](const Triangle& each) { return each.data_phase(data.points) * kDegreesPerRadian; })},
      {"sigma_deg",
       of_triangles([&](const Triangle& each) { return std::sqrt(each.variance(data.points)) * kDegreesPerRadian; })}};
  return json;
}

Json model_json(const ObservedModel& model, const UvData& data, std::span<const Triangle> triangles) {
  Json json{{"time_M", model.time_tg}};
  if (data.has_values()) {
    const ChiSquared& chi = model.chi_squared;
    json["chi_squared"] = {{"amplitude", chi.amplitude},
                           {"amplitude_debiased", chi.amplitude_debiased},
                           {"closure_phase_all", chi.closure_phase_all},
                           {"closure_phase_minimal", chi.closure_phase_minimal}};
    json["closure_phase_deg"] = transformed(triangles, [&](const Triangle& each) {
      return each.model_phase(data.points, model.visibilities) * kDegreesPerRadian;
    });
  }
  for (int stokes = 0; stokes < 4; ++stokes) {
    json[std::string(1, "IQUV"[stokes])] =
        transformed(model.visibilities, [&](const Visibility& each) { return parts_of(each[stokes]); });
  }
  return json;
}

/// The models are written one at a time, since their tree would take many times the memory of their numbers.
void write_json(const ObservationReport& report, std::ostream& results) {
  const std::vector<Triangle> triangles =
      report.data.has_values() ? find_triangles(report.data.points) : std::vector<Triangle>();
  std::string text = data_json(report, triangles).dump(-1, ' ', false, Json::error_handler_t::replace);
  text.pop_back();
  results << text << R"(,"models":[)";
  for (const ObservedModel& model : report.models) {
    results << (&model == report.models.data() ? "\n" : ",\n") << model_json(model, report.data, triangles).dump();
  }
  results << "]}\n";
}

Table visibility_table(const ObservedModel& model, const UvData& data) {
  Table table{{"time_M", "u", "v"}};
  for (const char stokes : {'I', 'Q', 'U', 'V'}) {
    table.heading.insert(table.heading.end(),
                         {fmt::format("{}_amplitude_Jy", stokes), fmt::format("{}_phase_deg", stokes)});
  }
  if (data.has_values()) {
    table.heading.insert(table.heading.end(),
                         {"time_h", "stations", "data_amplitude_Jy", "data_phase_deg", "sigma_Jy"});
  }
  for (std::size_t index = 0; index < data.points.size(); ++index) {
    const UvPoint& point = data.points[index];
    auto& row = table.rows.emplace_back(std::vector<Table::Cell>{{model.time_tg, 7}, point.u, point.v});
    const auto add = [&](std::complex<double> value) {
      row.insert(row.end(), {std::abs(value), std::arg(value) * kDegreesPerRadian});
    };
    std::ranges::for_each(model.visibilities[index], add);
    if (data.has_values()) {
      row.insert(row.end(), {point.hours, baseline_of(data, point)});
      add(point.intensity);
      row.emplace_back(point.sigma);
    }
  }
  return table;
}

std::string chi_squared_text(const ObservationReport& report) {
  Table table{{report.is_playing ? "start_M" : "time_M", "amplitude", "amplitude_debiased", "closure_phase_all",
               "closure_phase_minimal"}};
  for (const ObservedModel& model : report.models) {
    const auto [amplitude, debiased, all, minimal] = model.chi_squared;
    table.rows.push_back({{model.time_tg, 7}, {amplitude, 5}, {debiased, 5}, {all, 5}, {minimal, 5}});
  }
  const auto [visibilities, triangles, minimal] = report.term_counts;
  return fmt::format(
      "Terms:    {} of the {} visibilities, and {}, of which {} are minimal\nMean chi-squared of {}, at {}:\n{}",
      visibilities, report.data.points.size(), counted(triangles, "triangle"), minimal,
      report.is_playing ? "the movie as it runs" : "each frame, held still",
      format_frequency(report.image_frequency_hz), table.plain());
}

}  // namespace

void ObservationReport::write(std::ostream& results) const {
  using enum ObserveOptions::Form;
  if (options.form == kJson) {
    write_json(*this, results);
  } else if (options.form == kSummary && data.has_values()) {
    results << chi_squared_text(*this);
  } else {
    for (const ObservedModel& model : models) {
      const Table table = visibility_table(model, data);
      const std::string text = options.form == kCsv ? table.csv() : table.plain();
      results << (options.form == kCsv && &model != models.data() ? text.substr(text.find('\n') + 1) : text);
    }
  }
}

}  // namespace slowlight
