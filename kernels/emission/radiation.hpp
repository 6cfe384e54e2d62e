#pragma once

#include "kernels/emission/kappa_synchrotron.hpp"
#include "kernels/polarization/uniform_slab.hpp"

namespace slowlight {

/// Synchrotron light of ultra-relativistic electrons with any one distribution, from a table in nu / (nu_B sin(theta)).
struct TabulatedSynchrotron {
  static constexpr int kRows = 801;
  static constexpr float kRowsPerOctave = 16;
  enum Column : std::uint8_t { kEmission, kAbsorption = 3, kConversion = 6, kRotation, kColumns };

  const float* table;  ///< the means of methods.md, eq. 44; the V columns are for cot(theta) = 1

  template <class Real>
  SLOWLIGHT_INLINE FieldRates<Real> rates(const RayScales<Real>& scales) const {
    const auto c =
        interpolate_rows<Real, kColumns>(table, kRows, fast_log2(max(scales.across, 1e-20F)) * -kRowsPerOctave);
    const auto stokes = [&](int first) {
      return limited<Real>({c[first] * scales.across, c[first + 1] * scales.across, c[first + 2] * scales.along});
    };
    return {stokes(kEmission) * (scales.depth * scales.redshift), stokes(kAbsorption) * scales.depth,
            c[kConversion] * scales.across * scales.depth, c[kRotation] * scales.along * scales.depth};
  }
};

/// Electron-ion and electron-electron cooling by Svensson (1982, ApJ 258, 335), with a thermal spectrum in the Born
/// approximation. The square of `scale` is n n_thermal alpha_f c h sigma_T L / (8 pi m_e nu^2) for unit density.
/// See methods.md, eqs. 47 and 48, and the table of constants below them.
template <class Real>
SLOWLIGHT_INLINE FieldRates<Real> bremsstrahlung(const LocalPlasma<Real>& plasma, float scale, float photon_energy) {
  const Real t = plasma.electron_temperature;
  const Real root = sqrt(t);
  const Real log_t = fast_log2(t);
  const Real ions = select(t < 1.F, 1.0158982F * root * (1.F + 1.781F * fast_exp2(1.34F * log_t)),
                           1.4323945F * t * (kLn2 * fast_log2(1.123F * t + 0.48F) + 1.5F));
  const Real pairs = select(t < 1.F, 18.043016F * t * root * polynomial(t, 1.F, 1.1F, 1.F - 1.25F * root),
                            24.F * t * (kLn2 * log_t + 1.3961818F));
  // exp(y / 2) K_0(y / 2) = acosh(1 + c / y) to 1%, where c runs between its values in the two limits.
  const Real y = clamp(photon_energy * plasma.blueshift / t, 1e-18F, 1e6F);
  const Real excess = (1.1229F + 0.4479F * y / (y + 0.55F)) / y;
  // Half of that is the Gaunt factor over its mean of 2 sqrt(3) / pi, which the cooling rates have already.
  const Real gaunt = 0.5F * kLn2 * fast_log2(1.F + excess + sqrt(excess * (excess + 2.F)));
  const Real source = square(scale * plasma.density) * (ions + 0.1193662F * pairs) * gaunt * plasma.path_rate /
                      (t * square(plasma.blueshift));
  const Attenuation<Real> tail = attenuation(y);
  return {{source * tail.transmitted / plasma.blueshift, 0.F, 0.F}, {source * tail.escaping / t, 0.F, 0.F}, 0.F, 0.F};
}

/// Any model of how the plasma radiates, at one frequency.
struct Radiation {
  enum class Kind : std::uint8_t { kThermal, kKappa, kTabulated, kGold };

  ThermalSynchrotron thermal;
  Kind kind = Kind::kThermal;
  float nonthermal_share = 0;
  float bremsstrahlung_scale = 0;
  KappaSynchrotron kappa{};
  TabulatedSynchrotron tabulated{};
  /// The unpolarized power laws of Gold et al. (2020, ApJ 897, 148), at the camera's frequency and unit density.
  float gold_emission = 0, gold_absorption = 0, gold_index = 0;

  /// Whether thermal synchrotron is the only process.
  bool is_plain() const { return kind == Kind::kThermal && bremsstrahlung_scale == 0; }

  template <class Real>
  SLOWLIGHT_INLINE FieldRates<Real> rates(const LocalPlasma<Real>& plasma) const {
    FieldRates<Real> result{{0.F, 0.F, 0.F}, {0.F, 0.F, 0.F}, 0.F, 0.F};
    if (kind == Kind::kGold) {
      const Real column =
          plasma.density * plasma.path_rate * fast_exp2(fast_log2(plasma.blueshift) * -(gold_index + 2.5F));
      result.emission.x = gold_emission * column / sqrt(plasma.blueshift);
      result.absorption.x = gold_absorption * column;
      return result;
    }
    if (nonthermal_share < 1 || (kind == Kind::kKappa && kappa.is_variable())) {
      result = thermal.rates(plasma);
    }
    if (kind != Kind::kThermal) {
      const RayScales<Real> scales = thermal.scales.at(plasma);
      const FieldRates<Real> fast =
          kind == Kind::kKappa ? kappa.rates(plasma, scales, result) : tabulated.rates(scales);
      result = result * Real(1 - nonthermal_share) + fast * Real(nonthermal_share);
    }
    if (bremsstrahlung_scale > 0) {
      result = result + bremsstrahlung(plasma, bremsstrahlung_scale, thermal.scales.photon_energy);
    }
    return result;
  }
};

}  // namespace slowlight
