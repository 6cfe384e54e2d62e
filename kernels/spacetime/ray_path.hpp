#pragma once

// The stored form of rays: quintic splines in Kerr-Schild time, which rises along every ray. Time is counted from the
// frame's time, so one set of rays serves all frames. The position is that of methods.md, eq. 13.

#include "kernels/platform/lane_math.hpp"
#include "kernels/spacetime/kerr_frame.hpp"

namespace slowlight {

struct Knot {
  float time;
  Vec3<float> position, velocity, acceleration;
};

template <class Real>
struct RayHeader {
  Real begin_tg, end_tg;            ///< equal if the ray misses the plasma
  Real slow_begin_tg, slow_end_tg;  ///< the part inside the slow radius
  Real energy;                      ///< -k_t
  Complex<Real> north;              ///< the Walker-Penrose constant of the image's vertical, at unit length
  Real last_segment;
};

/// How a ray winds about the hole.
struct RayWinding {
  float first_half_orbit_tg, second_half_orbit_tg;  ///< earlier light makes at least one, or two, half orbits
  float swept_rad;                                  ///< the angle swept along the whole ray
  float padding;
};

/// The part of a ray before, inside and after the slow radius, or all of it.
enum class Leg : std::uint8_t { kFar, kSlow, kNear, kWhole };

template <class Real>
struct TimeSpan {
  Real begin, end;
};

template <class Real>
SLOWLIGHT_INLINE TimeSpan<Real> leg_span(const RayHeader<Real>& ray, Leg leg) {
  switch (leg) {
    case Leg::kFar:
      return {ray.begin_tg, ray.slow_begin_tg};
    case Leg::kSlow:
      return {ray.slow_begin_tg, ray.slow_end_tg};
    case Leg::kNear:
      return {ray.slow_end_tg, ray.end_tg};
    default:
      return {ray.begin_tg, ray.end_tg};
  }
}

struct RaysView {
  const RayHeader<float>* headers;
  const std::uint32_t* first_knots;  ///< every ray has at least two knots
  const Knot* knots;
  std::size_t count;
  const RayWinding* windings;  ///< null unless they were asked for

  template <class Real>
  SLOWLIGHT_INLINE RayHeader<Real> header(std::size_t first_ray) const {
    const auto f = gather<Real, 8>([&](int lane) { return &headers[first_ray + lane].begin_tg; });
    return {.begin_tg = f[0],
            .end_tg = f[1],
            .slow_begin_tg = f[2],
            .slow_end_tg = f[3],
            .energy = f[4],
            .north = {f[5], f[6]},
            .last_segment = f[7]};
  }
};

/// A point of a ray in Kerr-Schild coordinates.
template <class Real>
struct RayPoint {
  Real radius, per_radius, sin_theta, cos_theta, theta, phi;
  Vec3<Real> velocity;    ///< (dr, dtheta, dphi) / dt
  Complex<Real> azimuth;  ///< exp(i phi)
};

/// Evaluates the rays of neighbouring lanes. It is fastest when successive times are close.
template <class Real>
class PathCursor {
 public:
  SLOWLIGHT_INLINE PathCursor(const RaysView& rays, std::size_t first_ray, Real last_segment, Real segment)
      : last_segment_(last_segment), segment_(segment) {
    for (int lane = 0; lane < kLanes<Real>; ++lane) {
      knots_[lane] = rays.knots + rays.first_knots[first_ray + lane];
    }
    load_segment();
  }

  SLOWLIGHT_INLINE Real segment() const { return segment_; }

  SLOWLIGHT_INLINE RayPoint<Real> at(Real time) {
    seek(time);
    const Real x = (time - begin_) * per_length_;
    Vec3<Real> place = terms_[5] * x + terms_[4];
    Vec3<Real> slope = terms_[5];
    SLOWLIGHT_UNROLL
    for (int power = 3; power >= 0; --power) {
      slope = slope * x + place;
      place = place * x + terms_[power];
    }
    const Vec3<Real> velocity = slope * per_length_;

    const Real axial2 = max(place.x * place.x + place.y * place.y, 1e-12F);
    const Real axial = sqrt(axial2);
    const Real radius = sqrt(axial2 + place.z * place.z);
    const Real per_radius = 1.F / radius;
    const Real per_axial = 1.F / axial;
    const Real sine = axial * per_radius;
    const Real cosine = place.z * per_radius;
    const Real axial_rate = (place.x * velocity.x + place.y * velocity.y) * per_axial;
    return {
        .radius = radius,
        .per_radius = per_radius,
        .sin_theta = sine,
        .cos_theta = cosine,
        .theta = upper_half_angle(axial, place.z),
        .phi = fast_atan2(place.y, place.x),
        .velocity = {axial_rate * sine + velocity.z * cosine, (axial_rate * cosine - velocity.z * sine) * per_radius,
                     (place.x * velocity.y - place.y * velocity.x) * per_axial * per_axial},
        .azimuth = {place.x * per_axial, place.y * per_axial}};
  }

 private:
  SLOWLIGHT_INLINE void seek(Real time) {
    for (;;) {
      const Mask<Real> later = time >= end_ && segment_ < last_segment_;
      const Mask<Real> earlier = time < begin_ && segment_ > 0.F;
      if (!any(later || earlier)) {
        return;
      }
      segment_ = select(later, segment_ + 1.F, select(earlier, segment_ - 1.F, segment_));
      load_segment();
    }
  }

  /// Computes the coefficients of the quintic Hermite polynomial between two knots.
  SLOWLIGHT_INLINE void load_segment() {
    const auto segments = to_ints(segment_);
    const auto f = gather<Real, 20>([&](int lane) { return &knots_[lane][segments[lane]].time; });
    begin_ = f[0];
    end_ = f[10];
    const Real length = end_ - begin_;
    const Real half_length2 = 0.5F * length * length;
    per_length_ = 1.F / length;
    terms_[0] = {f[1], f[2], f[3]};
    terms_[1] = Vec3<Real>{f[4], f[5], f[6]} * length;
    terms_[2] = Vec3<Real>{f[7], f[8], f[9]} * half_length2;
    const Vec3<Real> place_gap = Vec3<Real>{f[11], f[12], f[13]} - terms_[0] - terms_[1] - terms_[2];
    const Vec3<Real> slope_gap = Vec3<Real>{f[14], f[15], f[16]} * length - terms_[1] - terms_[2] * 2.F;
    const Vec3<Real> curvature_gap = Vec3<Real>{f[17], f[18], f[19]} * half_length2 - terms_[2];
    terms_[3] = place_gap * 10.F - slope_gap * 4.F + curvature_gap;
    terms_[5] = place_gap * 6.F - slope_gap * 3.F + curvature_gap;
    terms_[4] = place_gap - terms_[3] - terms_[5];
  }

  PerLane<const Knot*, Real> knots_;
  Real last_segment_, segment_;
  Real begin_, end_, per_length_;
  std::array<Vec3<Real>, 6> terms_;
};

}  // namespace slowlight
