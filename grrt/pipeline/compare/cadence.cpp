#include "grrt/pipeline/compare/cadence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/errors.hpp"

namespace slowlight {

double usual_spacing_tg(std::span<const double> times_tg) {
  std::vector<double> spacings(times_tg.size() - 1);
  std::ranges::transform(times_tg.subspan(1), times_tg, spacings.begin(), std::minus());
  std::ranges::sort(spacings);
  const double median = spacings[spacings.size() / 2];
  std::erase_if(spacings, [&](double spacing) { return spacing < 0.4 * median || spacing > 1.7 * median; });
  return std::accumulate(spacings.begin(), spacings.end(), 0.0) / static_cast<double>(spacings.size());
}

std::vector<int> states_at_cadence(std::span<const double> times_tg, double cadence_tg,
                                   const std::filesystem::path& input) {
  const double spacing = usual_spacing_tg(times_tg);
  const double span = times_tg.back() - times_tg.front();
  const double stride = std::round(cadence_tg / spacing);
  if (stride < 1 || std::abs(cadence_tg / spacing - stride) > 0.05 + 0.005 * stride || cadence_tg > span) {
    const double near = std::clamp(std::floor(cadence_tg / spacing), 2.0, std::max(span / spacing - 1, 2.0));
    throw InputError(fmt::format(
        "cannot take a cadence of {:g} M from '{}': its states are {:.3g} M apart and span {:.4g} M. Choose multiples "
        "of "
        "that spacing, such as {:.3g}, {:.3g} or {:.3g}.",
        cadence_tg, input.string(), spacing, span, (near - 1) * spacing, near * spacing, (near + 1) * spacing));
  }
  const auto last = static_cast<int>(times_tg.size()) - 1;
  std::vector<int> states{0};
  while (states.back() < last) {
    const double due = times_tg[states.back()] + cadence_tg;
    int state = states.back() + 1;
    while (state < last && stride > 1 && times_tg[state + 1] - due < due - times_tg[state]) {
      ++state;
    }
    states.push_back(state);
  }
  return states;
}

}  // namespace slowlight
