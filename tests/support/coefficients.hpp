#pragma once

#include <numbers>

#include "kernels/emission/radiation.hpp"

namespace slowlight {

struct Conditions {
  float electrons_per_cm3, temperature, gauss;
  double hertz, degrees;
  float sigma = 0, beta = 0;
};

inline constexpr double kTestLengthCm = 1e15;

/// Per centimetre, for plasma at rest.
inline FieldRates<float> cgs_rates_of(const Radiation& radiation, const Conditions& c) {
  const double angle = c.degrees * std::numbers::pi / 180;
  const auto rates = radiation.rates<float>({c.electrons_per_cm3,
                                             c.temperature,
                                             c.gauss * static_cast<float>(std::sin(angle)),
                                             c.gauss * static_cast<float>(std::cos(angle)),
                                             1,
                                             1,
                                             {1, 0},
                                             c.sigma,
                                             c.beta * square(c.gauss) * 1.5F});
  FieldRates<float> result = rates * static_cast<float>(1 / kTestLengthCm);
  result.emission = rates.emission * static_cast<float>(intensity_unit(c.hertz) / kTestLengthCm);
  return result;
}

}  // namespace slowlight
