#pragma once

#include "kernels/plasma/thermal_synchrotron.hpp"

namespace slowlight {

/// Records in each cell the largest second difference of its emission across the resident states. Where that matters,
/// the transfer visits every state, so that no brief flash falls between two samples.
struct MeasureFlicker {
  static constexpr const char* kName = "measure flicker";
  static constexpr bool kVectorized = true;
  using Scalar = float;

  CellRecord* records;
  std::size_t slots;
  int states;
  int tile_shift;
  ThermalSynchrotron radiation;
  float sigma_cut;

  std::size_t size() const { return slots << tile_shift; }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t first) const {
    const std::size_t stride = std::size_t{1} << tile_shift;
    CellRecord* cells = records + (first >> tile_shift) * states * stride + (first & (stride - 1));
    Real before = 0.F;
    Real middle = 0.F;
    Real flicker = 0.F;
    for (int state = 0; state < states; ++state) {
      for (int line = 0; line < kLanes<Real> * 3 / 4; ++line) {
        prefetch(cells[state * stride].values.data() + kLanes<Real> * kFluidFields + 16 * line);
      }
      const auto f = gather<Real, 4>([&](int lane) { return cells[state * stride + lane].values.data(); });
      // Interpolation lets a cell somewhat above the cut shine into its neighbours.
      const Real emission = radiation.peak_emission(f[0], f[1], f[2]) * clamp(2.F - f[3] / sigma_cut, 0.F, 1.F);
      if (state >= 2) {
        flicker = max(flicker, abs(middle - 0.5F * (before + emission)));
      }
      before = middle;
      middle = emission;
    }
    const auto flickers = per_lane(flicker);
    constexpr std::size_t kField = offsetof(Fluid<float>, flicker) / sizeof(float);
    for (int state = 0; state < states; ++state) {
      for (int lane = 0; lane < kLanes<Real>; ++lane) {
        cells[state * stride + lane].values[kField] = flickers[lane];
      }
    }
  }
};

}  // namespace slowlight
