#pragma once

// Quadratic B-splines on an even grid. Their slope is continuous, so the step control sees no kinks.

#include "kernels/platform/lanes.hpp"

namespace slowlight {

/// The three nodes around a place on an axis, and their weights.
template <class Real>
struct SplineTaps {
  Real first;
  std::array<PerLane<float, Real>, 3> weights;
};

/// `intervals` steps from `begin`, with kMargin more nodes beyond each end.
struct SplineAxis {
  static constexpr int kMargin = 2;  ///< one that the spline reaches, and one that its coefficient depends on

  float begin, step;
  int intervals;

  constexpr SLOWLIGHT_INLINE int nodes() const { return intervals + 1 + 2 * kMargin; }
  constexpr double value_at(int node) const { return begin + static_cast<double>(step) * (node - kMargin); }

  /// `value` is clamped to the axis.
  template <class Real>
  SLOWLIGHT_INLINE SplineTaps<Real> taps(Real value) const {
    const Real place = clamp((value - begin) * (1 / step), 0.F, static_cast<float>(intervals));
    const Real nearest = floor(place + 0.5F);
    const Real offset = place - nearest;
    return {nearest + (kMargin - 1.F),
            {per_lane(0.5F * square(offset - 0.5F)), per_lane(0.75F - square(offset)),
             per_lane(0.5F * square(offset + 0.5F))}};
  }
};

/// One lane's row of a table. A CPU holds it in vectors along the row, so that only the finished sum of many rows has
/// to be transposed.
template <class Real, int Columns>
struct SplineRow {
  static_assert(Columns % kLanes<Real> == 0);
  static constexpr int kParts = Columns / kLanes<Real>;

  std::array<Real, kParts> parts;

  static SLOWLIGHT_INLINE SplineRow at(const float* source) {
    SplineRow row;
    for (int part = 0; part < kParts; ++part) {
      row.parts[part] = load<Real>(source + part * kLanes<Real>);
    }
    return row;
  }

  /// The weighted sum of the three rows that `row_of_tap` gives.
  template <class RowOfTap>
  static SLOWLIGHT_INLINE SplineRow blend(const SplineTaps<Real>& taps, int lane, const RowOfTap& row_of_tap) {
    const std::array rows{row_of_tap(0), row_of_tap(1), row_of_tap(2)};
    SplineRow sum;
    for (int part = 0; part < kParts; ++part) {
      sum.parts[part] = rows[0].parts[part] * taps.weights[0][lane] + rows[1].parts[part] * taps.weights[1][lane] +
                        rows[2].parts[part] * taps.weights[2][lane];
    }
    return sum;
  }

  SLOWLIGHT_INLINE void put(float* target) const {
    for (int part = 0; part < kParts; ++part) {
      store(target + part * kLanes<Real>, parts[part]);
    }
  }
};

}  // namespace slowlight
