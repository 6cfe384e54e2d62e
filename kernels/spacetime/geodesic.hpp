#pragma once

// Null geodesics of Kerr in Mino time, in variables that are regular at infinity and on the axis. They are
// derived from Carter's equations in methods.md, eqs. 4 to 13.

#include "kernels/platform/vec3.hpp"

namespace slowlight {

using std::cos;
using std::log;
using std::sin;

template <class Real>
struct GeodesicState {
  Real u;              ///< 1 / r
  Real v;              ///< -du/dtau: positive on the way out
  Real drag;           ///< phi_d: the Kerr-Schild azimuth minus that of `bearing`
  Real lag;            ///< t_l = t - r - 4 ln r
  Vec3<Real> bearing;  ///< n: a unit vector with polar angle theta
  Vec3<Real> turning;  ///< dn/dtau

  SLOWLIGHT_INLINE GeodesicState plus(const GeodesicState& rate, Real step) const {
    return {u + rate.u * step,
            v + rate.v * step,
            drag + rate.drag * step,
            lag + rate.lag * step,
            bearing + rate.bearing * step,
            turning + rate.turning * step};
  }
};

/// A point of a ray in the coordinates r (sin(theta) cos(phi), sin(theta) sin(phi), cos(theta)), with its derivatives
/// by Kerr-Schild time.
template <class Real>
struct PathPoint {
  Real time;
  Vec3<Real> position, velocity, acceleration;
};

template <class Real>
struct Geodesic {
  Real spin, energy, angular_momentum;
  Real carter;  ///< K = Q + (L - a E)^2

  /// D = Delta / r^2
  SLOWLIGHT_INLINE Real horizon_factor(Real u) const { return 1.0 - u * (2.0 - spin * spin * u); }

  /// R(u), which v^2 equals along the ray (methods.md, eq. 6).
  SLOWLIGHT_INLINE Real radial_potential(Real u) const {
    return square(energy + spin * (spin * energy - angular_momentum) * u * u) - carter * u * u * horizon_factor(u);
  }

  /// The equations of motion: derivatives by Mino time (methods.md, eqs. 7 to 10).
  SLOWLIGHT_INLINE GeodesicState<Real> rate(const GeodesicState<Real>& s) const {
    const Real a2u = spin * spin * s.u;
    const Real curvature = spin * (spin * energy - angular_momentum);
    const Real p = energy + curvature * s.u * s.u;
    const Real per_d = 1.0 / horizon_factor(s.u);
    const Real height = s.bearing.z;
    const Real pull = square(spin * energy) * height;
    Vec3<Real> bending = s.bearing * (-pull * height - dot(s.turning, s.turning));
    bending.z = bending.z + pull;
    // Two forms of one quantity, since p^2 - v^2 = K u^2 D. Each is taken where it does not cancel.
    const Mask<Real> outward = s.v > 0.0;
    const Real delay = select(outward, carter, (p - s.v) * per_d) / select(outward, p + s.v, s.u * s.u);
    return {.u = -s.v,
            .v = radial_pull(s.u),
            .drag = spin * ((p + s.v) * per_d - energy),
            .lag = (1.0 + a2u * s.u) * delay + 4.0 * s.v * (2.0 - a2u) * per_d - curvature +
                   spin * spin * energy * height * height,
            .bearing = s.turning,
            .turning = bending};
  }

  /// One classical Runge-Kutta step. A step of zero changes nothing.
  SLOWLIGHT_INLINE GeodesicState<Real> advanced(const GeodesicState<Real>& start, Real step) const {
    GeodesicState<Real> end = start;
    GeodesicState<Real> trial = start;
    for (int stage = 0; stage < 4; ++stage) {
      const GeodesicState<Real> slope = rate(trial);
      end = end.plus(slope, step * (stage == 0 || stage == 3 ? 1.0 / 6 : 1.0 / 3));
      trial = start.plus(slope, step * (stage == 2 ? 1.0 : 0.5));
    }
    return end;
  }

  /// Undoes the drift of Runge-Kutta steps. An error in v^2 = R(u) acts as another impact parameter, which the photon
  /// orbit and a nearly extremal horizon magnify, so u and v move back along the gradient of that constraint
  /// (methods.md, eq. 12).
  SLOWLIGHT_INLINE GeodesicState<Real> on_shell(GeodesicState<Real> s) const {
    const Real excess = s.v * s.v - radial_potential(s.u);
    const Real pull = radial_pull(s.u);
    const Real scaled_pull = pull / (carter + 1.0);
    const Real shift = 0.5 * excess / (s.v * s.v + pull * scaled_pull + 1e-12);
    s.u = s.u - shift * scaled_pull;
    s.v = s.v - shift * s.v;
    s.bearing = normalized(s.bearing);
    s.turning = s.turning - s.bearing * dot(s.turning, s.bearing);
    return s;
  }

  /// dt/dtau (methods.md, eq. 11)
  static SLOWLIGHT_INLINE Real time_rate(const GeodesicState<Real>& s, const GeodesicState<Real>& slope) {
    return slope.lag + s.v * (1.0 + 4.0 * s.u) / (s.u * s.u);
  }

  /// The position of methods.md, eq. 13, and its derivatives by t. `slope` is `rate(s)`.
  SLOWLIGHT_INLINE PathPoint<Real> path_point(const GeodesicState<Real>& s, const GeodesicState<Real>& slope) const {
    const Real r = 1.0 / s.u;
    const Real dr = s.v * r * r;
    const Real ddr = 2.0 * dr * dr * s.u + slope.v * r * r;
    const Real p = energy + spin * (spin * energy - angular_momentum) * s.u * s.u;
    const Real w = (p + s.v) / horizon_factor(s.u);
    const Real dw = w * (2.0 * r * energy - (r - 1.0) * w);
    const Real per_dt = 1.0 / time_rate(s, slope);
    const Real ddt =
        2.0 * r * dr * w + (r * r + spin * spin) * dw - ddr + 2.0 * spin * spin * energy * s.bearing.z * s.turning.z;

    const Vec3<Real> place = s.bearing * r;
    const Vec3<Real> drift = s.bearing * dr + s.turning * r;
    const Vec3<Real> first = drift + about_axis(place) * slope.drag;
    const Vec3<Real> second = s.bearing * ddr + s.turning * (2.0 * dr) + slope.turning * r +
                              about_axis(drift + first) * slope.drag + about_axis(place) * (spin * dw);
    const Vec3<Real> velocity = first * per_dt;
    const Vec3<Real> acceleration = (second - velocity * ddt) * (per_dt * per_dt);
    const Real cosine = cos(s.drag);
    const Real sine = sin(s.drag);
    return {s.lag + r + 4.0 * log(r), turned(place, cosine, sine), turned(velocity, cosine, sine),
            turned(acceleration, cosine, sine)};
  }

 private:
  /// dv/dtau = -R'(u) / 2 (methods.md, eq. 7)
  SLOWLIGHT_INLINE Real radial_pull(Real u) const {
    const Real curvature = spin * (spin * energy - angular_momentum);
    return u * (carter * (1.0 - u * (3.0 - 2.0 * spin * spin * u)) - 2.0 * curvature * (energy + curvature * u * u));
  }
  static SLOWLIGHT_INLINE Vec3<Real> about_axis(const Vec3<Real>& a) { return {-a.y, a.x, 0.0}; }
  static SLOWLIGHT_INLINE Vec3<Real> turned(const Vec3<Real>& a, Real cosine, Real sine) {
    return {a.x * cosine - a.y * sine, a.x * sine + a.y * cosine, a.z};
  }
};

}  // namespace slowlight
