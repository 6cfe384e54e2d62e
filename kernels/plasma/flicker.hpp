#pragma once

#include "kernels/plasma/thermal_synchrotron.hpp"

namespace slowlight {

/// Flicker is the largest second difference of a cell's emission across the resident states. Where that matters, the
/// transfer visits every state, so that no brief flash falls between two samples.
struct FlickerModel {
  ThermalSynchrotron radiation;
  float sigma_cut;

  template <class Real>
  SLOWLIGHT_INLINE Real emission(const Fluid<Real>& fluid) const {
    // Interpolation lets a cell somewhat above the cut shine into its neighbours.
    return radiation.peak_emission(fluid.density, fluid.electron_temperature, fluid.field_strength) *
           clamp(2.F - fluid.magnetization * (1 / sigma_cut), 0.F, 1.F);
  }
};

/// The records of neighbouring cells hold each state's emission in place of their flicker. This turns it into that.
template <class Real>
SLOWLIGHT_INLINE void measure_flicker(CellRecord* cells, int states, std::size_t stride) {
  constexpr std::size_t kQuad = offsetof(Fluid<float>, flicker) / sizeof(float) - 3;
  static_assert(kQuad % 4 == 0);
  Real before = 0.F;
  Real middle = 0.F;
  Real flicker = 0.F;
  for (int state = 0; state < states; ++state) {
    const Real emission = gather<Real, 4>([&](int lane) { return &cells[state * stride + lane].values[kQuad]; })[3];
    if (state >= 2) {
      flicker = max(flicker, abs(middle - 0.5F * (before + emission)));
    }
    before = middle;
    middle = emission;
  }
  const auto flickers = per_lane(flicker);
  for (int state = 0; state < states; ++state) {
    for (int lane = 0; lane < kLanes<Real>; ++lane) {
      cells[state * stride + lane].values[kQuad + 3] = flickers[lane];
    }
  }
}

}  // namespace slowlight
