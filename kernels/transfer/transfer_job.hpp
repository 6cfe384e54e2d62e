#pragma once

#include "kernels/plasma/thermal_synchrotron.hpp"

namespace slowlight {

/// Frequencies that share one set of samples. More take further launches over the same resident states.
inline constexpr int kMaxSharedFrequencies = 4;

/// What a ray carries from one launch to the next, as planes of one float per ray: these, then `LightPlane`s for each
/// frequency. All zero is a ray that has not begun.
enum RayPlane : std::uint8_t { kNextStep, kSegment, kSampleCount, kRayPlanes };
enum LightPlane : std::uint8_t {
  kStokesI,
  kStokesQ,
  kStokesU,
  kStokesV,
  kFaradayDepth,
  kOpticalDepth,
  kEarlyIntensity,  ///< the part of I emitted before the largest delay
  kLightPlanes
};

/// One frame's work in one launch.
struct FrameTask {
  float* planes;
  Leg leg;
  TimeSpan<float> span_tg;  ///< of ray time
  bool frozen;              ///< takes all plasma at `frozen_at`
  Moment<float> frozen_at;
  float frame_time_tg;                                  ///< counted from the first resident state
  std::array<float, kMaxSharedFrequencies> brightness;  ///< typical of the image; errors are weighed against it
  float flicker_brightness;                             ///< the same at the frequency for which flicker was measured
};

struct PlasmaCuts {
  float sigma;
  float sin2_polar;
  float inner_radius_rg;
};

struct StepControl {
  float tolerance;          ///< of one step, as a share of the image's brightness
  float faraday_tolerance;  ///< as a share of the ray's Faraday depth
  float longest_cells, shortest_cells;
};

/// Carries the light of several frames through the resident states.
struct TransferJob {
  RaysView rays;
  GridMap grid;
  WindowView window;
  float spin;
  PlasmaCuts cuts;
  StepControl control;
  TimeSpan<float> delays_tg;  ///< plasma outside this span of ray time is taken at its ends
  std::array<ThermalSynchrotron, kMaxSharedFrequencies> radiation;
  int frequencies;
  const FrameTask* tasks;
  std::size_t task_count;
};

}  // namespace slowlight
