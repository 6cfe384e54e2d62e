#pragma once

// What the footprints of both kinds of grid share: rays cut into short pieces, and a box about each.

#include "kernels/grid/grid_map.hpp"

namespace slowlight {

/// Equal bins of ray time. The first and last reach to infinity.
struct TimeBins {
  float begin_tg, width_tg;
  int count;

  SLOWLIGHT_INLINE int bin(float time_tg) const {
    return static_cast<int>(clamp((time_tg - begin_tg) / width_tg, 0.F, static_cast<float>(count - 1)));
  }
};

/// Calls `use(from, to, span)` for each piece of one leg of some rays, with what `locate` makes of its ends.
template <class Real, class Locate, class Use>
SLOWLIGHT_INLINE void for_each_piece(const RaysView& rays, std::size_t first_ray, Leg leg, const Locate& locate,
                                     const Use& use) {
  const RayHeader<Real> ray = rays.header<Real>(first_ray);
  const TimeSpan<Real> span = leg_span(ray, leg);
  PathCursor<Real> path(rays, first_ray, ray.last_segment, 0.F);
  Real time = span.begin;
  RayPoint<Real> point = path.at(time);
  GridPoint<Real> from = locate(point);
  while (any(time < span.end)) {
    const Real next_time = min(time + 0.07F * point.radius, span.end);
    point = path.at(next_time);
    const GridPoint<Real> to = locate(point);
    use(from, to, TimeSpan<Real>{time, next_time});
    from = to;
    time = next_time;
  }
}

template <class Real>
struct PieceBox {
  std::array<Real, 3> low, high;
  Mask<Real> circles_axis;  ///< so that phi may be anything
};

/// A short arc lies between its ends and the points that their tangents reach at half time. If the third index wraps
/// around, `around` is its period and `half_turn` what it gains in half a turn; otherwise `around` is zero.
template <class Real>
SLOWLIGHT_INLINE PieceBox<Real> box_of_piece(const GridPoint<Real>& from, GridPoint<Real> to, TimeSpan<Real> span,
                                             float around, float half_turn) {
  const Real half = 0.5F * (span.end - span.begin);
  PieceBox<Real> box;
  box.circles_axis = half < 0.F;
  if (around > 0) {  // unwraps phi, with the number of whole turns that best fits its rates at the two ends
    const Real expected = (from.index_rate.z + to.index_rate.z) * half;
    to.index.z = to.index.z + floor((expected - (to.index.z - from.index.z)) / around + 0.5F) * around;
    box.circles_axis = max(abs(from.index_rate.z), abs(to.index_rate.z)) * half > 0.15F * half_turn;
  }
  const Vec3<Real> ahead = from.index + from.index_rate * half;
  const Vec3<Real> behind = to.index - to.index_rate * half;
  const auto bound = [&](int axis, Real a, Real b, Real c, Real d) {
    box.low[axis] = min(min(a, b), min(c, d));
    box.high[axis] = max(max(a, b), max(c, d));
  };
  bound(0, from.index.x, to.index.x, ahead.x, behind.x);
  bound(1, from.index.y, to.index.y, ahead.y, behind.y);
  bound(2, from.index.z, to.index.z, ahead.z, behind.z);
  return box;
}

}  // namespace slowlight
