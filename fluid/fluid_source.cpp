#include "fluid/fluid_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/files.hpp"

namespace slowlight {

StateRange states_around(const std::vector<double>& times_tg, double time_tg) {
  constexpr double kSameTimeTg = 1e-9;  // frame times have rounding errors
  const int later =
      std::min(static_cast<int>(std::ranges::lower_bound(times_tg, time_tg - kSameTimeTg) - times_tg.begin()),
               static_cast<int>(times_tg.size()) - 1);
  return {later > 0 && times_tg[later] > time_tg + kSameTimeTg ? later - 1 : later, later};
}

std::string FluidCatalog::digest_of(StateRange states) const {
  const auto* first = reinterpret_cast<const std::uint8_t*>(&digests[states.first]);
  return fmt::format("{:016x}", checksum({first, states.count() * sizeof(std::uint64_t)}));
}

int FluidCatalog::mesh_number(int state) const {
  return static_cast<int>(std::ranges::upper_bound(mesh_changes, state) - mesh_changes.begin());
}

double FluidCatalog::time_origin_tg(int first_state, double frame_time_tg) const {
  if (has_cells()) {
    return times_tg[first_state];
  }
  return moves() ? frame_time_tg - std::fmod(frame_time_tg, 2 * std::numbers::pi / analytic.angular_speed) : 0;
}

}  // namespace slowlight
