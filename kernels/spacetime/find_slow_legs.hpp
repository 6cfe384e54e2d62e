#pragma once

#include "kernels/spacetime/ray_path.hpp"

namespace slowlight {

/// Narrows each ray's slow leg to the part inside a radius. A ray has at most one such part.
struct FindSlowLegs {
  static constexpr const char* kName = "find slow legs";
  static constexpr bool kVectorized = true;
  using Scalar = float;

  RaysView rays;
  RayHeader<float>* headers;  ///< those of `rays`
  float slow_radius_rg;

  std::size_t size() const { return rays.count; }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t first) const {
    const RayHeader<Real> ray = rays.header<Real>(first);
    PathCursor<Real> path(rays, first, ray.last_segment, 0.F);
    const Real closest =
        bisect<Real>(path, {ray.begin_tg, ray.end_tg}, [](const auto& p) { return p.velocity.x > 0.F; });
    const Real enters =
        bisect<Real>(path, {ray.begin_tg, closest}, [&](const auto& p) { return p.radius < slow_radius_rg; });
    const Real leaves =
        bisect<Real>(path, {closest, ray.end_tg}, [&](const auto& p) { return p.radius > slow_radius_rg; });
    const Mask<Real> stays_outside = path.at(closest).radius > slow_radius_rg;
    const auto begins = per_lane(select(stays_outside, ray.end_tg, enters));
    const auto ends = per_lane(select(stays_outside, ray.end_tg, leaves));
    for (int lane = 0; lane < kLanes<Real>; ++lane) {
      headers[first + lane].slow_begin_tg = begins[lane];
      headers[first + lane].slow_end_tg = ends[lane];
    }
  }

 private:
  /// The time from which `holds` is true.
  template <class Real, class Predicate>
  static SLOWLIGHT_INLINE Real bisect(PathCursor<Real>& path, TimeSpan<Real> span, const Predicate& holds) {
    for (int halving = 0; halving < 26; ++halving) {
      const Real middle = 0.5F * (span.begin + span.end);
      const Mask<Real> past = holds(path.at(middle));
      span = {select(past, span.begin, middle), select(past, middle, span.end)};
    }
    return 0.5F * (span.begin + span.end);
  }
};

}  // namespace slowlight
