#pragma once

#include "kernels/emission/field_rates.hpp"

namespace slowlight {

/// Emission and absorption by Dexter (2016, MNRAS 462, 115, eqs. A18 to A20); Faraday terms by Shcherbakov (2008)
/// with Dexter's extension of f(X), as in ipole. The fits in their usual form are methods.md, eqs. 33 and 39.
class ThermalSynchrotron {
 public:
  FrequencyScales scales;

  template <class Real>
  SLOWLIGHT_INLINE FieldRates<Real> rates(const LocalPlasma<Real>& plasma) const {
    const auto [redshift, across, along, depth] = scales.at(plasma);
    const Real temperature = plasma.electron_temperature;
    const Real per_temperature = 1.F / temperature;
    const Argument<Real> x = argument(across, temperature);

    // Dexter's polynomials in x^(-1/3), with their prefactors regrouped (methods.md, eqs. 34 and 35).
    const Real third = square(x.inverse_sixth_root);
    const Real i_shape = intensity_shape(third);
    const Real q_shape = polynomial(third, 1.F, 0.93193F, 0.499873F);
    // cot(theta) / Theta_e, times x^(-1/3), is written without the singular cotangent.
    const Real v_shape = (2.F / kFitScale) * along * temperature / square(third) *
                         (2.03773F + x.inverse_sixth_root * 0.0292545F + third * (3.42319F + third * 1.81384F));
    const Real limit = min(0.99F * i_shape / sqrt(square(q_shape) + square(v_shape)), 1.F);
    const Real emission = depth * redshift * square(per_temperature) * envelope(third);
    // Kirchhoff's law, with expm1(y) / y for y = h nu / k T, which is small (methods.md, eq. 36).
    const Real quantum = scales.photon_energy * plasma.blueshift * per_temperature;
    const Real per_source = plasma.blueshift * per_temperature * polynomial(min(quantum, 1.F), 1.F, 0.5F, 1.F / 6);
    const Vec3<Real> j{emission * i_shape, emission * limit * q_shape, emission * limit * v_shape};

    // Faraday conversion and rotation (methods.md, eqs. 38 and 41).
    const Real k0_by_k1 = bessel_k0_by_k1(temperature);
    const Real k1_by_k2 = 1.F / (k0_by_k1 + 2.F * temperature);
    const Real big_x = kBigXScale * third * x.inverse_sixth_root;
    const Real conversion = depth * square(across) * conversion_shape(x, big_x) * (k1_by_k2 + 6.F * temperature);
    const Real rotation =
        2.F * depth * along * k0_by_k1 * k1_by_k2 * (1.F - 0.11F * kLn2 * fast_log2(1.F + 0.035F * big_x));
    return {j, j * per_source, conversion, rotation};
  }

  /// j_I of plasma at rest, seen across the field.
  template <class Real>
  SLOWLIGHT_INLINE Real peak_emission(Real density, Real temperature, Real field) const {
    const Real third = square(argument(scales.gyration * field, temperature).inverse_sixth_root);
    return scales.depth * density / square(temperature) * envelope(third) * intensity_shape(third);
  }

 private:
  static constexpr float kFitScale = 2.5651F;
  static constexpr float kBigXScale = 30.705196F;  ///< X sqrt(x) = (1000 sqrt(2) / 1.5)^(1/2); methods.md, eq. 37

  /// x = nu / nu_c
  template <class Real>
  struct Argument {
    Real inverse_log2, inverse_sixth_root;
  };

  template <class Real>
  static SLOWLIGHT_INLINE Argument<Real> argument(Real across, Real temperature) {
    const Real inverse_log2 = fast_log2(clamp(1.5F * across * square(temperature), 1e-14F, 1e14F));
    return {inverse_log2, fast_exp2(inverse_log2 * (1.F / 6))};
  }

  /// The factor exp(-1.8899 x^(1/3)) of Dexter's fits, with their constant (methods.md, eq. 34). `third` is x^(-1/3).
  /// Zero where it would underflow.
  template <class Real>
  static SLOWLIGHT_INLINE Real envelope(Real third) {
    constexpr float kPrefactor = kFitScale / (4 * std::numbers::sqrt3_v<float>);
    return select(third > 0.025F, kPrefactor * fast_exp2((-1.8899F * kLog2E) / third), Real(0.F));
  }

  template <class Real>
  static SLOWLIGHT_INLINE Real intensity_shape(Real third) {
    return polynomial(third, 1.F, 1.92F, 0.9977F);
  }

  /// f(X) (methods.md, eq. 40)
  template <class Real>
  static SLOWLIGHT_INLINE Real conversion_shape(const Argument<Real>& x, Real big_x) {
    constexpr float kLog2BigXScale = 4.9404109F;
    constexpr float kTailScale = 0.039989264F;  // 2^(-1/3) 3^(-23/6) 10^4 pi / kBigXScale^(8/3)
    const Real log2_big_x = kLog2BigXScale + 0.5F * x.inverse_log2;
    const Real body = 2.011F * fast_exp2(fast_exp2(1.035F * log2_big_x) * (-kLog2E / 4.7F)) -
                      fast_cos(0.5F * big_x) * fast_exp2(fast_exp2(1.2F * log2_big_x) * (-kLog2E / 2.73F));
    // (1 + tanh(10 ln y)) / 2 = y^20 / (1 + y^20)
    const Real y = min(big_x * (1.F / 120), 10.F);
    const Real y20 = square(square(square(square(y)) * y));
    const Real tail = kTailScale * y20 / square(square(square(x.inverse_sixth_root)));
    return body - (0.011F * fast_exp2(big_x * (-kLog2E / 47.2F)) + tail) / (1.F + y20);
  }
};

}  // namespace slowlight
