#pragma once

#include "kernels/platform/vec3.hpp"

namespace slowlight {

template <class Real>
struct Stokes {
  Real intensity;
  Vec3<Real> polarization;  ///< Q, U, V

  friend SLOWLIGHT_INLINE Stokes operator+(const Stokes& a, const Stokes& b) {
    return {a.intensity + b.intensity, a.polarization + b.polarization};
  }
  friend SLOWLIGHT_INLINE Stokes operator-(const Stokes& a, const Stokes& b) {
    return {a.intensity - b.intensity, a.polarization - b.polarization};
  }
  friend SLOWLIGHT_INLINE Stokes operator*(const Stokes& a, Real scale) {
    return {a.intensity * scale, a.polarization * scale};
  }
  friend SLOWLIGHT_INLINE Real sum_of_magnitudes(const Stokes& a) {
    return abs(a.intensity) + sum_of_magnitudes(a.polarization);
  }
  friend SLOWLIGHT_INLINE Stokes select(Mask<Real> mask, const Stokes& yes, const Stokes& no) {
    return {select(mask, yes.intensity, no.intensity), select(mask, yes.polarization, no.polarization)};
  }
};

/// The transfer matrix without its diagonal. It generates a Lorentz transformation of the Stokes vector
/// (methods.md, eqs. 29 and 30).
template <class Real>
struct Mixing {
  Vec3<Real> dichroism;  ///< alpha_Q, alpha_U, alpha_V
  Vec3<Real> rotation;   ///< rho_Q, rho_U, rho_V

  friend SLOWLIGHT_INLINE Mixing operator+(const Mixing& a, const Mixing& b) {
    return {a.dichroism + b.dichroism, a.rotation + b.rotation};
  }
  friend SLOWLIGHT_INLINE Mixing operator*(const Mixing& a, Real scale) {
    return {a.dichroism * scale, a.rotation * scale};
  }
  friend SLOWLIGHT_INLINE Stokes<Real> operator*(const Mixing& m, const Stokes<Real>& s) {
    return {dot(m.dichroism, s.polarization), m.dichroism * s.intensity + cross(s.polarization, m.rotation)};
  }
  friend SLOWLIGHT_INLINE Mixing commutator(const Mixing& a, const Mixing& b) {
    return {cross(b.dichroism, a.rotation) - cross(a.dichroism, b.rotation),
            cross(a.dichroism, b.dichroism) - cross(a.rotation, b.rotation)};
  }
};

/// dS/dt = emission - (absorption + mixing) S (methods.md, eq. 28). Integrated over a step, the rates are depths.
template <class Real>
struct TransferRates {
  Stokes<Real> emission;
  Real absorption;
  Mixing<Real> mixing;

  friend SLOWLIGHT_INLINE TransferRates operator+(const TransferRates& a, const TransferRates& b) {
    return {a.emission + b.emission, a.absorption + b.absorption, a.mixing + b.mixing};
  }
  friend SLOWLIGHT_INLINE TransferRates operator*(const TransferRates& a, Real scale) {
    return {a.emission * scale, a.absorption * scale, a.mixing * scale};
  }
  friend SLOWLIGHT_INLINE TransferRates select(Mask<Real> mask, const TransferRates& yes, const TransferRates& no) {
    return {select(mask, yes.emission, no.emission),
            select(mask, yes.absorption, no.absorption),
            {select(mask, yes.mixing.dichroism, no.mixing.dichroism),
             select(mask, yes.mixing.rotation, no.mixing.rotation)}};
  }
};

}  // namespace slowlight
