#pragma once

#include "kernels/grid/window_view.hpp"

namespace slowlight {

/// Variability is the relative second difference in time of a cell's fluid, over the snapshots in memory. Where that
/// could change the light, the transfer visits every state, so that no brief flash falls between two samples. It is a
/// property of the fluid, and serves every frequency and model.
template <class Real>
SLOWLIGHT_INLINE Real variability_of(const Fluid<Real>& before, const Fluid<Real>& middle, const Fluid<Real>& after,
                                     float sigma_cut) {
  const auto median = [](Real a, Real b, Real c) { return max(min(a, c), min(max(a, c), b)) + 1e-30F; };
  const auto stray = [&](Real Fluid<Real>::* value) {
    return abs(middle.*value - 0.5F * (before.*value + after.*value)) /
           median(before.*value, middle.*value, after.*value);
  };
  const Real field_stray =
      sum_of_magnitudes(middle.field - (before.field + after.field) * Real(0.5F)) /
      median(sum_of_magnitudes(before.field), sum_of_magnitudes(middle.field), sum_of_magnitudes(after.field));
  // Interpolation lets a cell somewhat above the cut shine into its neighbours.
  const Real least_sigma = min(min(before.magnetization, after.magnetization), middle.magnetization);
  return clamp(2.F - least_sigma * (1 / sigma_cut), 0.F, 1.F) *
         max(max(stray(&Fluid<Real>::density), stray(&Fluid<Real>::internal_energy)),
             max(stray(&Fluid<Real>::electron_temperature), field_stray));
}

/// Stores each cell's largest variability in all its snapshots. The lanes are neighbouring cells.
template <class Real>
SLOWLIGHT_INLINE void measure_variability(CellRecord* cells, int states, std::size_t stride, float sigma_cut) {
  constexpr std::size_t kField = offsetof(Fluid<float>, variability) / sizeof(float);
  constexpr float kMostVariability = 100;
  const auto fluid = [&](int state) {
    return as_fluid<Real>(
        gather<Real, kFluidFields>([&](int lane) { return cells[state * stride + lane].values.data(); }));
  };
  Fluid<Real> before = fluid(0);
  Fluid<Real> middle = fluid(1);
  Real variability = 0.F;
  for (int state = 2; state < states; ++state) {
    const Fluid<Real> after = fluid(state);
    variability = max(variability, variability_of(before, middle, after, sigma_cut));
    before = middle;
    middle = after;
  }
  const auto varies = per_lane(min(variability, kMostVariability));
  for (int state = 0; state < states; ++state) {
    for (int lane = 0; lane < kLanes<Real>; ++lane) {
      cells[state * stride + lane].values[kField] = varies[lane];
    }
  }
}

}  // namespace slowlight
