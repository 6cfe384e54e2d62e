#pragma once

#include "kernels/plasma/thermal_synchrotron.hpp"

namespace slowlight {

/// The parts of the fits of Pandya et al. (2016, ApJ 822, 34) that depend on kappa alone. Each coefficient joins a
/// limit at low frequency to one at high frequency; their factors are given as log2.
template <class Real>
struct KappaTerms {
  static constexpr int kCount = 20;

  Real kappa;
  Real emission_low, emission_high, emission_q_high, emission_v_low, emission_v_high;
  Real absorption_low, absorption_high, absorption_i_high, absorption_q_high, absorption_v_low, absorption_v_high;
  Real emission_joint, emission_q_joint, absorption_joint, absorption_q_joint, absorption_v_joint;
  Real beta_slope, beta_end;  ///< of the incomplete beta function that stands in for the hypergeometric one
  Real padding;
};

/// One row of the Faraday fits of Marszewski et al. (2021, ApJ 921, 17).
struct KappaFaradayTerms {
  static constexpr int kRows = 4;  ///< kappa = 3.5, 4, 4.5 and 5
  std::array<float, 8> c;
  std::array<float, 4> above, below;  ///< the rising powers of w in the fraction W
};

class KappaSynchrotron {
 public:
  static constexpr float kLeastKappa = 3.1F;
  static constexpr float kThermalKappa = 7;  ///< a variable kappa from here up radiates as thermal electrons do
  static constexpr int kVariableRows = 40;

  const KappaTerms<float>* terms;  ///< one row, or kVariableRows from kLeastKappa to kThermalKappa
  const KappaFaradayTerms* faraday_terms;
  bool is_variable;
  float gamma;

  /// Whether `rates` looks at those of thermal electrons.
  SLOWLIGHT_INLINE bool needs_thermal() const { return is_variable || terms->kappa > 5; }

  template <class Real>
  SLOWLIGHT_INLINE FieldRates<Real> rates(const LocalPlasma<Real>& plasma, const RayScales<Real>& scales,
                                          const FieldRates<Real>& thermal) const {
    const Real field2 = max(square(plasma.field_across) + square(plasma.field_along), 1e-30F);
    const Real kappa = is_variable ? ball_kappa(plasma.magnetization, 2 * (gamma - 1) * plasma.internal_energy / field2)
                                   : Real(terms->kappa);
    const KappaTerms<Real> k = terms_at(kappa);
    const Real width = plasma.electron_temperature * (kappa - 3.F) / kappa;
    const Real log_y = fast_log2(width * kappa);
    const Real log_z = -fast_log2(max(scales.across, 1e-20F)) - 2.F * log_y;
    const Real log_sine = 0.5F * fast_log2(clamp(square(plasma.field_across) / field2, 1e-8F, 1.F));
    const auto tilt = [&](float power) { return fast_log2(max(fast_exp2(log_sine * -power) - 1.F, 1e-12F)); };
    const Real log_width = fast_log2(width);
    const Real v_low = -0.35F * log_z - log_width;
    const Real sign = select(scales.along < 0.F, Real(-1.F), Real(1.F));

    const Real j_low = k.emission_low + log_z * (1.F / 3);
    const Real j_high = k.emission_high + (1.F - 0.5F * kappa) * log_z;
    const Real emission = 0.5F * scales.depth * scales.redshift * scales.across;
    FieldRates<Real> result;
    result.emission =
        limited<Real>({joined(j_low, j_high, k.emission_joint),
                       joined(j_low - 1.F, j_high + k.emission_q_high, k.emission_q_joint),
                       sign * joined(j_low + k.emission_v_low + 0.48F * tilt(2.4F) + v_low,
                                     j_high + k.emission_v_high + 0.44F * tilt(2.5F) - 0.5F * log_z - log_width,
                                     k.emission_joint)}) *
        emission;

    // 2F1(a, kappa + 1; a + 1; -y) = (1 + y)^-a (1 - c u)^(1/3) to 0.5%, with a = kappa - 1/3 and u = y / (1 + y).
    const Real u = width * kappa / (1.F + width * kappa);
    const Real shape =
        (kappa - 1.F / 3) * fast_log2(u) +
        fast_log2(1.F - u * (k.beta_slope + (k.beta_end - k.beta_slope) * square(square(u)))) * (1.F / 3);
    const Real a_low = k.absorption_low + shape - (2.F / 3) * log_z - 3.F * log_y;
    const Real a_high = k.absorption_high - 0.5F * (1.F + kappa) * log_z - 3.F * log_y;
    result.absorption =
        limited<Real>({joined(a_low, a_high + k.absorption_i_high, k.absorption_joint),
                       joined(a_low - 0.9411063F, a_high + k.absorption_q_high, k.absorption_q_joint),
                       sign * joined(a_low + k.absorption_v_low + 0.446F * tilt(2.28F) + v_low,
                                     a_high + k.absorption_v_high + 0.5F * (tilt(2.05F) - log_z) - 0.928F * log_width,
                                     k.absorption_v_joint)}) *
        scales.depth;
    const Mask<Real> is_thermal = kappa >= (is_variable ? kThermalKappa : 1e30F);
    result.emission = select(is_thermal, thermal.emission, result.emission);
    result.absorption = select(is_thermal, thermal.absorption, result.absorption);
    add_faraday(kappa, width, log_z, scales, thermal, result);
    return result;
  }

 private:
  /// Ball, Sironi & Ozel (2018, ApJ 862, 80).
  template <class Real>
  static SLOWLIGHT_INLINE Real ball_kappa(Real sigma, Real beta) {
    const Real log_sigma = fast_log2(max(sigma, 1e-12F));
    const Real fading = fast_exp(-46.8F * fast_exp2(0.26F * log_sigma) * beta);
    return clamp(2.8F + 0.7F * fast_exp2(-0.5F * log_sigma) +
                     3.7F * fast_exp2(-0.19F * log_sigma) * (1.F - fading) / (1.F + fading),
                 kLeastKappa, 8.F);
  }

  template <class Real>
  SLOWLIGHT_INLINE KappaTerms<Real> terms_at(Real kappa) const {
    constexpr int kCount = KappaTerms<float>::kCount;
    std::array<Real, kCount> values;
    if (is_variable) {
      constexpr float kRowsPerKappa = (kVariableRows - 1) / (kThermalKappa - kLeastKappa);
      values = interpolate_rows<Real, kCount>(&terms->kappa, kVariableRows, (kappa - kLeastKappa) * kRowsPerKappa);
    } else {
      for (int index = 0; index < kCount; ++index) {
        values[index] = (&terms->kappa)[index];
      }
    }
    return std::bit_cast<KappaTerms<Real>>(values);
  }

  /// (low^-x + high^-x)^(-1/x), from the logarithms.
  template <class Real>
  static SLOWLIGHT_INLINE Real joined(Real low, Real high, Real x) {
    return fast_exp2(min(low, high) - fast_log2(1.F + fast_exp2(-x * abs(low - high))) / x);
  }

  /// Linear in kappa between the rows, and from the last to the thermal terms at kappa = 8.
  template <class Real>
  SLOWLIGHT_INLINE void add_faraday(Real kappa, Real width, Real log_z, const RayScales<Real>& scales,
                                    const FieldRates<Real>& thermal, FieldRates<Real>& result) const {
    const Real place = clamp(2.F * (kappa - 3.5F), 0.F, KappaFaradayTerms::kRows - 1.F);
    const Real row = floor(place);
    const Real root = sqrt(width);
    const Real z = fast_exp2(min(log_z, 20.F));
    Real conversion = 0.F;
    Real rotation = 0.F;
    for (int next = 0; next < (any(place > row) ? 2 : 1); ++next) {
      const auto rows = to_ints(min(row + static_cast<float>(next), KappaFaradayTerms::kRows - 1.F));
      const auto c = gather<Real, 16>([&](int lane) { return faraday_terms[rows[lane]].c.data(); });
      const Real weight = next == 0 ? 1.F - (place - row) : place - row;
      const Real ripple = fast_cos(c[4] * z - 0.5F * kPi) * fast_exp(-c[5] * fast_exp2(c[6] * log_z));
      conversion = conversion + weight * (c[0] * width + root * (c[2] * fast_exp(-5.F * width) - c[1])) *
                                    (1.F - fast_exp(-fast_exp2(0.84F * log_z) / c[3]) - ripple);
      rotation = rotation + weight * polynomial(width, c[8], c[9], c[10]) / polynomial(width, c[12], c[13], c[14]) *
                                (1.F - 0.17F * kLn2 * fast_log2(1.F + c[7] * fast_exp2(-0.5F * log_z)));
    }
    const Real k0_by_k1 = bessel_k0_by_k1(width);
    const Real thermal_share = clamp((kappa - 5.F) * (1.F / 3), 0.F, 1.F);
    const Real scale = (1.F - thermal_share) * scales.depth;
    result.conversion = thermal_share * thermal.conversion + scale * square(scales.across) * conversion;
    result.rotation =
        thermal_share * thermal.rotation + 2.F * scale * scales.along * rotation * k0_by_k1 / (k0_by_k1 + 2.F * width);
  }
};

}  // namespace slowlight
