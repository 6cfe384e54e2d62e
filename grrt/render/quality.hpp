#pragma once

#include "grrt/render/plan/timeline.hpp"
#include "kernels/spacetime/trace_rays.hpp"
#include "kernels/transfer/transfer_job.hpp"

namespace slowlight {

/// What `standard` promises against `reference`, as shares of the norm of I, and `supersample: auto` of the flux.
inline constexpr double kIntensityLimit = 1e-3;
inline constexpr double kPolarizedLimit = 5e-3;
inline constexpr double kPixelLimit = 0.01;

/// `standard` begins at level 0, and rises where its error is too large. The last level is `reference` itself.
inline constexpr int kReferenceLevel = 4;

/// docs/accuracy.md has the errors that these give.
inline StepControl step_control(Quality quality, int level = 0) {
  constexpr StepControl kReference{
      .tolerance = 1.5e-5F, .faraday_tolerance = 5e-5F, .longest_cells = 1, .shortest_cells = 0.001F};
  constexpr std::array<StepControl, kReferenceLevel + 1> kStandard{{
      {.tolerance = 1e-3F, .faraday_tolerance = 4e-3F, .longest_cells = 3.5F, .shortest_cells = 0.005F},
      {.tolerance = 3.5e-4F, .faraday_tolerance = 3e-3F, .longest_cells = 3, .shortest_cells = 0.003F},
      {.tolerance = 1e-4F, .faraday_tolerance = 1e-3F, .longest_cells = 2, .shortest_cells = 0.002F},
      kReference,
      kReference,
  }};
  switch (quality) {
    case Quality::kDraft:
      return {.tolerance = 3e-2F, .faraday_tolerance = 1e-1F, .longest_cells = 4, .shortest_cells = 0.05F};
    case Quality::kStandard:
      return kStandard[level];
    case Quality::kReference:
      return kReference;
    default:
      return {.tolerance = 1e-6F, .faraday_tolerance = 5e-6F, .longest_cells = 0.5F, .shortest_cells = 3e-4F};
  }
}

inline TraceSettings trace_settings(Quality quality, const Timeline& timeline) {
  constexpr std::array kKnotSpacings{0.5, 0.3, 0.2, 0.1};
  constexpr std::array kMaxRedshifts{30.0, 100.0, 500.0, 2000.0};
  const auto index = static_cast<std::size_t>(quality);
  return {timeline.edge_radius_rg, kKnotSpacings[index], kMaxRedshifts[index]};
}

/// Has several times smaller errors.
inline Quality finer_than(Quality quality) {
  return std::min(static_cast<Quality>(static_cast<int>(quality) + 1), Quality::kFinest);
}

/// For a first look at an image's brightness: steps of two cells, whatever the plasma does.
inline constexpr StepControl kPreviewSteps{
    .tolerance = 1, .faraday_tolerance = 1e9F, .longest_cells = 2.5F, .shortest_cells = 2};

}  // namespace slowlight
