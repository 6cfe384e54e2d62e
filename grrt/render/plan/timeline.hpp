#pragma once

#include "fluid/fluid_source.hpp"
#include "grrt/config/render_config.hpp"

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
  Timeline with_frames(const std::vector<int>& frames) const;
  bool operator==(const Timeline&) const = default;
};

/// Fills in what the config leaves to the input. Throws if the input does not cover a frame.
Timeline resolve_timeline(RenderConfig& config, const FluidCatalog& catalog);

}  // namespace slowlight
