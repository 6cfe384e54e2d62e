#pragma once

#include "kernels/platform/vec3.hpp"

namespace slowlight {

template <class Real>
struct Complex {
  Real real, imag;

  friend SLOWLIGHT_INLINE Complex operator*(const Complex& a, const Complex& b) {
    return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
  }
  friend SLOWLIGHT_INLINE Complex conjugate(const Complex& a) { return {a.real, -a.imag}; }
  friend SLOWLIGHT_INLINE Real squared_norm(const Complex& a) { return a.real * a.real + a.imag * a.imag; }
};

/// The orthonormal frame of the normal observer in ingoing Kerr-Schild coordinates. With z = 2r / Sigma, space has
///   dl^2 = (1 + z) (dr - a sin^2(theta) dphi)^2 + Sigma (dtheta^2 + sin^2(theta) dphi^2),
/// and the frame's x, y and z axes are those three terms. In it, the plasma obeys special relativity
/// (methods.md, eq. 1).
template <class Real>
struct KerrFrame {
  Real spin, radius, sin_theta, cos_theta;
  Real root_sigma, z, inverse_lapse, lapse;

  KerrFrame() = default;
  SLOWLIGHT_INLINE KerrFrame(Real a, Real r, Real sine, Real cosine)
      : spin(a), radius(r), sin_theta(sine), cos_theta(cosine) {
    const Real sigma = r * r + square(a * cosine);
    root_sigma = sqrt(sigma);
    z = (r + r) / sigma;
    inverse_lapse = sqrt(z + Real(1));
    lapse = Real(1) / inverse_lapse;
  }

  /// From the components (V^r, V^theta, V^phi) of a vector that lies in the slice (methods.md, eq. 2).
  SLOWLIGHT_INLINE Vec3<Real> to_frame(const Vec3<Real>& v) const {
    const Real around = sin_theta * v.z;
    return {inverse_lapse * (v.x - spin * sin_theta * around), root_sigma * v.y, root_sigma * around};
  }

  /// From its components in Cartesian Kerr-Schild coordinates, at a point with `azimuth` exp(i phi) (eq. 69).
  SLOWLIGHT_INLINE Vec3<Real> cartesian_to_frame(const Vec3<Real>& v, const Complex<Real>& azimuth) const {
    const Complex<Real> flat = Complex<Real>{v.x, v.y} * conjugate(azimuth);
    const Real per_root_sigma = Real(1) / root_sigma;
    const Complex<Real> across = Complex<Real>{cos_theta * flat.real - sin_theta * v.z, flat.imag} *
                                 Complex<Real>{radius * per_root_sigma, -(spin * cos_theta * per_root_sigma)};
    return {inverse_lapse * (sin_theta * flat.real + cos_theta * v.z), across.real, across.imag};
  }

  /// The direction of light that moves with (dr, dtheta, dphi) / dt (methods.md, eq. 3).
  SLOWLIGHT_INLINE Vec3<Real> light_direction(const Vec3<Real>& velocity) const {
    return normalized(to_frame({velocity.x + z * lapse * lapse, velocity.y, velocity.z}));
  }

  /// -k_t of a photon with this direction and unit energy in the frame (methods.md, eq. 3).
  SLOWLIGHT_INLINE Real energy_at_infinity(const Vec3<Real>& direction) const {
    return lapse * (Real(1) - z * direction.x);
  }

  /// Walker and Penrose's (1970) constant of a vector `f` normal to the ray, up to a positive factor. Turning `f`
  /// about the ray by an angle, in the right-handed sense, lowers its phase by that angle (methods.md, eqs. 17 and 18).
  SLOWLIGHT_INLINE Complex<Real> walker_penrose(const Vec3<Real>& direction, const Vec3<Real>& f) const {
    const Real twist = spin * sin_theta * lapse / root_sigma;
    const Real twisted = twist * (Real(1) + direction.x);
    const Real boost_part = f.x + twisted * f.z - twist * direction.z * f.x;
    const Real rotation_part = (direction.z - twisted) * f.y - direction.y * (f.z - twist * f.x);
    return conjugate(Complex<Real>{radius, spin * cos_theta} * Complex<Real>{boost_part, rotation_part});
  }
};

}  // namespace slowlight
