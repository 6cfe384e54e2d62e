#pragma once

#include <algorithm>

#include "fluid/fluid_source.hpp"
#include "grrt/model/observation.hpp"

namespace slowlight {

/// The frames of a run, and the span of fluid that each needs.
struct Timeline {
  Light light;
  double edge_radius_rg;                 ///< r_max, or the grid's edge if that is nearer
  std::optional<double> slow_radius_rg;  ///< only if inside the edge
  double max_delay_tg, max_lead_tg;      ///< both zero in fast light
  double clock_offset_tg;                ///< the chosen clock minus the simulation's
  std::vector<double> clock_times_tg;

  int frame_count() const { return static_cast<int>(clock_times_tg.size()); }
  double simulation_time_tg(int frame) const { return clock_times_tg[frame] - clock_offset_tg; }
  /// The same with only some of its frames.
  Timeline with_frames(const std::vector<int>& frames) const {
    Timeline result = *this;
    result.clock_times_tg.resize(frames.size());
    std::ranges::transform(frames, result.clock_times_tg.begin(), [&](int frame) { return clock_times_tg[frame]; });
    return result;
  }
  /// The same frames, each from the fluid of its own time.
  Timeline in_fast_light() const {
    Timeline timeline = *this;
    timeline.light = Light::kFast;
    timeline.slow_radius_rg.reset();
    timeline.max_delay_tg = timeline.max_lead_tg = 0;
    return timeline;
  }
  bool operator==(const Timeline&) const = default;
};

}  // namespace slowlight
