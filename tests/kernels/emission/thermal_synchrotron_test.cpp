#include "kernels/emission/thermal_synchrotron.hpp"

#include <gtest/gtest.h>

#include "tests/support/coefficients.hpp"

namespace slowlight {
namespace {

TransferRates<float> rates_at(const Conditions& conditions) {
  return cgs_rates_of({.thermal = {{{kTestLengthCm, 1, 1}, conditions.hertz}}}, conditions).turned({1, 0});
}

TEST(ThermalSynchrotron, MatchesTheValuesOfIpole) {
  const std::array<std::pair<Conditions, std::array<double, 6>>, 3> table{
      {{{1e5, 10, 10, 230e9, 60}, {1.086703e-18, 8.901849e-19, 1.603309e-20, 1.127552e-15, 2.192978e-15, 5.362559e-15}},
       {{1e5, 100, 30, 86e9, 135},
        {2.043984e-17, 1.113357e-17, -4.237467e-19, 1.516916e-14, -3.833039e-15, -2.675798e-15}},
       {{1e6, 0.5, 50, 230e9, 30},
        {6.866989e-29, 6.559237e-29, 1.212334e-29, 1.425022e-24, 1.175407e-14, 1.735408e-11}}}};
  for (const auto& [conditions, expected] : table) {
    const TransferRates<float> r = rates_at(conditions);
    const std::array found{r.emission.intensity, r.emission.polarization.x, r.emission.polarization.z,
                           r.absorption,         r.mixing.rotation.x,       r.mixing.rotation.z};
    for (std::size_t index = 0; index < found.size(); ++index) {
      EXPECT_NEAR(found[index] / expected[index], 1, 5e-5)
          << "coefficient " << index << " at Theta_e = " << conditions.temperature;
    }
    EXPECT_NEAR(r.mixing.dichroism.x / r.absorption, expected[1] / expected[0], 1e-5);
  }
}

TEST(ThermalSynchrotron, FaradayRotationFollowsTheBesselRatioFromColdToHot) {
  // So weak a field leaves the cold-plasma rate, e^3 n B / (pi m^2 c^2 nu^2) for Q and U, times K_0 / K_2.
  const double cold = std::pow(cgs::kElectronCharge, 3) * 1e5 /
                      (std::numbers::pi * square(cgs::kElectronMass * cgs::kLightSpeed * 230e9));
  for (const float temperature : {0.002F, 0.03F, 0.4F, 2.F, 30.F, 1000.F}) {
    const double expected = cold * std::cyl_bessel_k(0, 1.0 / temperature) / std::cyl_bessel_k(2, 1.0 / temperature);
    EXPECT_NEAR(rates_at({1e5, temperature, 1, 230e9, 0}).mixing.rotation.z / expected, 1, 5e-5) << temperature;
  }
}

TEST(ThermalSynchrotron, NoFieldMeansNoLightAndNoNan) {
  const TransferRates<float> r = rates_at({1e5, 10, 0, 230e9, 60});
  EXPECT_EQ(sum_of_magnitudes(r.emission) + r.absorption + sum_of_magnitudes(r.mixing.rotation), 0);
}

}  // namespace
}  // namespace slowlight
