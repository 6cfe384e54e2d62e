#pragma once

#include "kernels/plasma/constants.hpp"
#include "kernels/plasma/local_plasma.hpp"
#include "kernels/transfer/stokes.hpp"

namespace slowlight {

/// Sets the scale of a simulation.
struct PlasmaUnits {
  double length_cm;
  double electrons_per_cm3;  ///< at unit density
  double field_gauss;
};

/// Emission and absorption by Dexter (2016, MNRAS 462, 115, appendix A); Faraday terms by Shcherbakov (2008) with
/// Dexter's extension of f(X), as in ipole.
///
/// To suit single precision, intensities are Rayleigh-Jeans temperatures at the camera in units of m_e c^2 / k.
class ThermalSynchrotron {
 public:
  ThermalSynchrotron() = default;
  ThermalSynchrotron(const PlasmaUnits& units, double frequency_hz) {
    using namespace cgs;
    const double gyration =
        kElectronCharge * units.field_gauss / (2 * std::numbers::pi * kElectronMass * kLightSpeed * frequency_hz);
    const double depth = units.electrons_per_cm3 * square(kElectronCharge) * units.length_cm /
                         (kElectronMass * kLightSpeed * frequency_hz);
    gyration_ = static_cast<float>(gyration);
    depth_ = static_cast<float>(depth);
    photon_energy_ = static_cast<float>(kPlanck * frequency_hz / (kElectronMass * square(kLightSpeed)));
  }

  /// In erg / (s cm^2 Hz sr).
  static double intensity_unit(double frequency_hz) { return 2 * cgs::kElectronMass * square(frequency_hz); }

  template <class Real>
  SLOWLIGHT_INLINE TransferRates<Real> rates(const LocalPlasma<Real>& plasma) const {
    const Real redshift = 1.F / plasma.blueshift;
    const Real temperature = plasma.electron_temperature;
    const Real per_temperature = 1.F / temperature;
    const Real across = gyration_ * redshift * plasma.field_across;  // nu_B sin(theta) / nu
    const Real along = gyration_ * redshift * plasma.field_along;
    const Real depth = depth_ * plasma.density * redshift * plasma.path_rate;
    const Argument<Real> x = argument(across, temperature);

    const Real third = square(x.inverse_sixth_root);
    const Real i_shape = intensity_shape(third);
    const Real q_shape = polynomial(third, 1.F, 0.93193F, 0.499873F);
    // cot(theta) / Theta_e, times x^(-1/3), is written without the singular cotangent.
    const Real v_shape = (2.F / kFitScale) * along * temperature / square(third) *
                         (2.03773F + x.inverse_sixth_root * 0.0292545F + third * (3.42319F + third * 1.81384F));
    const Real limit = min(0.99F * i_shape / sqrt(square(q_shape) + square(v_shape)), 1.F);
    const Real emission = depth * redshift * square(per_temperature) * envelope(third);
    // Kirchhoff's law, with expm1(y) / y for y = h nu / k T, which is small wherever electrons radiate.
    const Real quantum = photon_energy_ * plasma.blueshift * per_temperature;
    const Real per_source = plasma.blueshift * per_temperature * polynomial(min(quantum, 1.F), 1.F, 0.5F, 1.F / 6);
    const Real linear = emission * limit * q_shape;
    const Stokes<Real> j{
        emission * i_shape,
        {linear * plasma.orientation.real, linear * plasma.orientation.imag, emission * limit * v_shape}};

    const Real k0_by_k1 = bessel_k0_by_k1(temperature);
    const Real k1_by_k2 = 1.F / (k0_by_k1 + 2.F * temperature);
    const Real big_x = kBigXScale * third * x.inverse_sixth_root;
    const Real conversion = depth * square(across) * conversion_shape(x, big_x) * (k1_by_k2 + 6.F * temperature);
    const Real rotation =
        2.F * depth * along * k0_by_k1 * k1_by_k2 * (1.F - 0.11F * kLn2 * fast_log2(1.F + 0.035F * big_x));
    return {.emission = j,
            .absorption = j.intensity * per_source,
            .mixing = {j.polarization * per_source,
                       {conversion * plasma.orientation.real, conversion * plasma.orientation.imag, rotation}}};
  }

  /// j_I of plasma at rest, seen across the field.
  template <class Real>
  SLOWLIGHT_INLINE Real peak_emission(Real density, Real temperature, Real field) const {
    const Real third = square(argument(gyration_ * field, temperature).inverse_sixth_root);
    return depth_ * density / square(temperature) * envelope(third) * intensity_shape(third);
  }

 private:
  static constexpr float kFitScale = 2.5651F;
  static constexpr float kBigXScale = 30.705196F;  ///< X sqrt(x) = (1000 sqrt(2) / 1.5)^(1/2)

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

  /// Of x^(-1/3). Past the point where it leaves the range of floats, it is zero.
  template <class Real>
  static SLOWLIGHT_INLINE Real envelope(Real third) {
    constexpr float kPrefactor = kFitScale / (4 * std::numbers::sqrt3_v<float>);
    return select(third > 0.025F, kPrefactor * fast_exp2((-1.8899F * kLog2E) / third), Real(0.F));
  }

  template <class Real>
  static SLOWLIGHT_INLINE Real intensity_shape(Real third) {
    return polynomial(third, 1.F, 1.92F, 0.9977F);
  }

  /// f(X)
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

  /// K_0 / K_1 at 1 / temperature: a minimax fit of the form of its expansion, good to 2e-5 at any temperature.
  template <class Real>
  static SLOWLIGHT_INLINE Real bessel_k0_by_k1(Real temperature) {
    const Real w = 1.F / (1.F + temperature);
    return w * (polynomial(w, 0.116728242F, -0.329113117F, -0.0394014121F, 1.25176461F) +
                fast_log2(1.F + temperature) * polynomial(w, 0.693102636F, 0.616518869F, 1.03263589F, 0.32543865F));
  }

  float gyration_ = 0;       ///< nu_B / nu for unit field
  float depth_ = 0;          ///< n e^2 L / (m_e c nu) for unit density
  float photon_energy_ = 0;  ///< h nu / m_e c^2
};

}  // namespace slowlight
