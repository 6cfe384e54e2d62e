#include "grrt/measure/movie_measures.hpp"

#include "base/ranges.hpp"

namespace slowlight {
namespace {

struct MovieQuantity {
  std::string_view name;
  std::vector<double> (*values)(const MovieMeasures&);
};

constexpr auto kMovieQuantities = std::to_array<MovieQuantity>({
    {"M3", [](const MovieMeasures& m) { return m.modulation; }},
    {"QU_rate_deg_M", [](const MovieMeasures& m) { return std::vector{m.loops.rate_deg_per_tg}; }},
    {"QU_clockwise_share", [](const MovieMeasures& m) { return std::vector{m.loops.clockwise_share}; }},
    {"pattern_speed_deg_M", [](const MovieMeasures& m) { return std::vector{m.pattern.speed_deg_per_tg}; }},
});

}  // namespace

MovieMeasures::MovieMeasures(const MovieSummary& summary) {
  constexpr double kWindowSeconds = 3 * 3600;
  const TimeSeries flux = summary.series("I_Jy");
  modulation = modulation_indices(flux, kWindowSeconds / summary.header().scale.hole().time_s());
  structure = structure_function(flux);
  power = power_spectrum(flux);
  loops = measure_loops(summary.series("Q_Jy"), summary.series("U_Jy"));
  pattern = measure_pattern(summary.times_tg(), summary.circles());
}

std::vector<std::string> MovieMeasures::names() {
  return transformed(kMovieQuantities, [](const MovieQuantity& quantity) { return std::string(quantity.name); });
}

std::vector<double> MovieMeasures::values_of(std::string_view name) const {
  std::vector<double> values = named<MovieQuantity>(kMovieQuantities, name).values(*this);
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  return values;
}

}  // namespace slowlight
