#pragma once

#include <array>

namespace slowlight {

/// Isotropic electrons of one energy, at frequencies far above their gyrofrequency.
class SingleElectron {
 public:
  /// The emission in I, Q and V, then the terms of conversion and rotation. A distribution with the density f in
  /// momentum space emits the mean of the first three. The mean of all five times -d ln(f) / d gamma gives alpha_I,
  /// alpha_Q, alpha_V, rho_Q and rho_V. Each is for unit `depth` of RayScales, and for unit `along` in V, or else
  /// `across`.
  using Response = std::array<double, 5>;
  static constexpr int kEmitted = 3;

  /// `momentum` is in units of m_e c.
  explicit SingleElectron(double momentum);

  /// At z = nu / (nu_B sin(theta)), which is given with its natural logarithm (methods.md, eqs. 42 and 43).
  Response response(double z, double log_z) const;

  double momentum() const { return momentum_; }
  double gamma() const { return gamma_; }

 private:
  double momentum_, gamma_;
  double log_critical_, log_resonant_;  ///< of the z that is x = 1, in emission and in dispersion
  double cutoff_;                       ///< emission falls as exp(-z cutoff)
  double weak_conversion_, weak_rotation_;
};

}  // namespace slowlight
