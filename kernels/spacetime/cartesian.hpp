#pragma once

// Cartesian Kerr-Schild coordinates: x + iy = (r + ia) exp(i phi) sin(theta), z = r cos(theta) (methods.md, eq. 68).

#include "kernels/spacetime/ray_path.hpp"

namespace slowlight {

template <class Real>
struct Motion {
  Vec3<Real> position, rate;
};

template <class Real>
SLOWLIGHT_INLINE Motion<Real> cartesian_motion(Real spin, const RayPoint<Real>& p) {
  const Complex<Real> ring = Complex<Real>{p.radius, spin} * p.azimuth;
  const Complex<Real> turning = ring * Complex<Real>{p.cos_theta * p.velocity.y, p.sin_theta * p.velocity.z};
  const Real outwards = p.sin_theta * p.velocity.x;
  return {{ring.real * p.sin_theta, ring.imag * p.sin_theta, p.radius * p.cos_theta},
          {turning.real + outwards * p.azimuth.real, turning.imag + outwards * p.azimuth.imag,
           p.cos_theta * p.velocity.x - p.radius * p.sin_theta * p.velocity.y}};
}

template <class Real>
SLOWLIGHT_INLINE Real kerr_schild_radius(Real spin, const Vec3<Real>& position) {
  const Real half = Real(0.5) * (dot(position, position) - spin * spin);
  return sqrt(max(half + sqrt(half * half + square(spin * position.z)), Real(0)));
}

template <class Real>
struct SphericalPlace {
  Real radius, sin_theta, cos_theta;
  Complex<Real> azimuth;  ///< exp(i phi)
};

/// On the axis, phi is taken as zero.
template <class Real>
SLOWLIGHT_INLINE SphericalPlace<Real> spherical_place(Real spin, const Vec3<Real>& position) {
  const Real radius = kerr_schild_radius(spin, position);
  const Complex<Real> turned = Complex<Real>{position.x, position.y} * Complex<Real>{radius, -spin};
  const Real length = sqrt(squared_norm(turned));
  const Mask<Real> is_off_axis = length > Real(0);
  return {radius,
          length / (radius * radius + spin * spin),
          position.z / radius,
          {select(is_off_axis, turned.real / length, Real(1)), select(is_off_axis, turned.imag / length, Real(0))}};
}

}  // namespace slowlight
