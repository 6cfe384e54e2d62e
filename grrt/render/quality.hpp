#pragma once

#include "grrt/plan/timeline.hpp"
#include "kernels/geometry/trace_rays.hpp"
#include "kernels/transfer/transfer_job.hpp"

namespace slowlight {

struct QualitySettings {
  StepControl steps;
  double knot_spacing;
  double max_redshift;
};

/// docs/accuracy.md has the errors that these give.
inline QualitySettings settings_for(Quality quality) {
  switch (quality) {
    case Quality::kDraft:
      return {{.tolerance = 3e-2F, .faraday_tolerance = 1e-1F, .longest_cells = 4, .shortest_cells = 0.05F}, 0.5, 30};
    case Quality::kStandard:
      return {{.tolerance = 1.5e-3F, .faraday_tolerance = 3e-3F, .longest_cells = 3.5F, .shortest_cells = 0.005F},
              0.4,
              100};
    case Quality::kFinest:
      return {
          {.tolerance = 1e-6F, .faraday_tolerance = 5e-6F, .longest_cells = 0.5F, .shortest_cells = 3e-4F}, 0.1, 2000};
    default:
      return {
          {.tolerance = 1.5e-5F, .faraday_tolerance = 5e-5F, .longest_cells = 1, .shortest_cells = 0.001F}, 0.2, 500};
  }
}

inline TraceSettings trace_settings(Quality quality, const Timeline& timeline) {
  return {timeline.edge_radius_rg, settings_for(quality).knot_spacing, settings_for(quality).max_redshift};
}

/// Has several times smaller errors.
inline Quality finer_than(Quality quality) { return static_cast<Quality>(static_cast<int>(quality) + 1); }

/// For the small images that gauge brightness: steps of a cell, whatever the plasma does.
inline constexpr StepControl kGaugeSteps{
    .tolerance = 1, .faraday_tolerance = 1e9F, .longest_cells = 1.5F, .shortest_cells = 1};

}  // namespace slowlight
