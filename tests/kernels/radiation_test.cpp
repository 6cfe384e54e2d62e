#include <gtest/gtest.h>

#include "grrt/source/synchrotron_tables.hpp"
#include "tests/support/coefficients.hpp"

namespace slowlight {
namespace {

using cgs::kElectronCharge;
using cgs::kElectronMass;
using cgs::kLightSpeed;
using std::numbers::pi;

using Six = std::array<double, 6>;

Six six_of(const FieldRates<float>& r) {
  return {r.emission.x, r.emission.y, r.emission.z, r.absorption.x, r.absorption.y, r.absorption.z};
}

double gyration_hz(const Conditions& c) { return kElectronCharge * c.gauss / (2 * pi * kElectronMass * kLightSpeed); }

/// The integral of K_order from x to infinity.
double bessel_tail(double order, double x) {
  double sum = 0;
  for (int node = 0; node < 1500; ++node) {
    const double t = (node + 0.5) * 0.02;
    sum += 0.02 * std::exp(-x * std::cosh(t)) * std::cosh(order * t) / std::cosh(t);
  }
  return sum;
}

/// j and alpha of I, Q and V, summed over ultra-relativistic electrons (Rybicki & Lightman 1979, chapter 6).
Six integrate_directly(const std::function<double(double)>& number, const Conditions& c) {
  const double angle = c.degrees * pi / 180;
  const double across_hz = gyration_hz(c) * std::sin(angle);
  Six sums{};
  double total = 0;
  for (int node = 0; node < 1600; ++node) {
    const double gamma = std::exp((node + 0.5) * 0.01);
    total += number(gamma) * gamma;
    const double x = c.hertz / (1.5 * across_hz * gamma * gamma);
    if (x > 100) {
      continue;
    }
    const auto occupancy = [&](double at) { return number(at) / (at * at); };
    const double falling = gamma * (occupancy(gamma * 0.9999) - occupancy(gamma * 1.0001)) / 2e-4;
    const std::array spectra{
        x * bessel_tail(5.0 / 3, x), x * std::cyl_bessel_k(2.0 / 3, x),
        4 / (3 * gamma * std::tan(angle)) * (bessel_tail(1.0 / 3, x) + x * std::cyl_bessel_k(1.0 / 3, x))};
    for (std::size_t stokes = 0; stokes < 3; ++stokes) {
      const double emission =
          std::sqrt(3) / 2 * square(kElectronCharge) * across_hz / kLightSpeed * spectra[stokes] * gamma;
      sums[stokes] += number(gamma) * emission;
      sums[3 + stokes] += falling * emission / (2 * kElectronMass * square(c.hertz));
    }
  }
  std::ranges::for_each(sums, [&](double& sum) { sum *= c.electrons_per_cm3 / total; });
  return sums;
}

TEST(Kappa, IsWithinTheErrorsOfItsFitsFromDirectIntegration) {
  constexpr Six kFitErrors{0.11, 0.11, 0.22, 0.11, 0.15, 0.11};  // docs/plasma.md says what they are at other kappas
  for (const double kappa : {3.5, 4.0, 5.0}) {
    for (const double hertz : {86e9, 690e9, 1e14}) {
      const double width = 10;
      const Conditions c{1e5, static_cast<float>(width * kappa / (kappa - 3)), 10, hertz, 60};
      const auto number = [&](double gamma) {
        return gamma * std::sqrt(gamma * gamma - 1) * std::pow(1 + (gamma - 1) / (kappa * width), -kappa - 1);
      };
      const Six expected = integrate_directly(number, c);
      const Six found = six_of(cgs_rates({.distribution = Distribution::kKappa, .kappa = kappa}, c));
      for (std::size_t index = 0; index < found.size(); ++index) {
        EXPECT_NEAR(found[index] / expected[index], 1, kFitErrors[index]) << index << " at " << kappa << ", " << hertz;
      }
    }
  }
}

TEST(Kappa, FaradayTermsAreNearThoseOfDirectIntegration) {
  for (const double kappa : {3.5, 4.2, 5.0}) {
    const Conditions c{1e5, static_cast<float>(5 * kappa / (kappa - 3)), 10, 230e9, 50};
    const std::vector<float> table = synchrotron_table(
        [&](double gamma) {
          return gamma * std::sqrt(gamma * gamma - 1) * std::pow(1 + (gamma - 1) / (kappa * 5), -kappa - 1);
        },
        1, 1e6);
    const FieldRates<float> expected =
        cgs_rates_of({{{{kTestLengthCm, 1, 1}, c.hertz}}, Radiation::Kind::kTabulated, 1, 0, {}, {table.data()}}, c);
    const FieldRates<float> found = cgs_rates({.distribution = Distribution::kKappa, .kappa = kappa}, c);
    EXPECT_NEAR(found.conversion / expected.conversion, 1, 0.05) << kappa;
    EXPECT_NEAR(found.rotation / expected.rotation, 1, 0.05) << kappa;
  }
}

TEST(Kappa, VariesAsBallFoundAndBecomesThermal) {
  const PlasmaConfig variable{.distribution = Distribution::kKappa, .kappa = 0};
  const double kappa =
      2.8 + 0.7 / std::sqrt(0.8) + 3.7 * std::pow(0.8, -0.19) * std::tanh(23.4 * std::pow(0.8, 0.26) * 0.01);
  const Conditions magnetized{1e5, 30, 10, 230e9, 120, 0.8F, 0.01F};
  const Six expected = six_of(cgs_rates({.distribution = Distribution::kKappa, .kappa = kappa}, magnetized));
  const Six found = six_of(cgs_rates(variable, magnetized));
  for (std::size_t index = 0; index < found.size(); ++index) {
    EXPECT_NEAR(found[index] / expected[index], 1, 0.01) << index;
  }
  EXPECT_LT(found[2], 0) << "V has the sign of the field along the ray";
  const Conditions weak{1e5, 30, 10, 230e9, 120, 0.01F, 10};
  EXPECT_EQ(six_of(cgs_rates(variable, weak)), six_of(cgs_rates({}, weak)));
  EXPECT_EQ(cgs_rates(variable, weak).rotation, cgs_rates({}, weak).rotation);
}

TEST(PowerLaw, MatchesTheClosedFormsBetweenItsCutoffs) {
  for (const double p : {2.5, 3.25}) {
    const Conditions c{1e3, 1, 1, 1e12, 70};
    const double across_hz = gyration_hz(c) * std::sin(70 * pi / 180);
    const double z = c.hertz / across_hz;
    const double charge = c.electrons_per_cm3 * square(kElectronCharge) / kLightSpeed * (p - 1) * std::pow(10, p - 1);
    const double j = charge * across_hz * std::pow(3, p / 2) * std::tgamma((3 * p - 1) / 12) *
                     std::tgamma((3 * p + 19) / 12) * std::pow(z, (1 - p) / 2) / (2 * (p + 1));
    const double alpha = charge / (kElectronMass * c.hertz) * std::pow(3, (p + 1) / 2) * std::tgamma((3 * p + 2) / 12) *
                         std::tgamma((3 * p + 22) / 12) * std::pow(z, -(p + 2) / 2) / 4;
    const FieldRates<float> r =
        cgs_rates({.distribution = Distribution::kPowerLaw, .power_index = p, .gamma_min = 10, .gamma_max = 1e6}, c);
    EXPECT_NEAR(r.emission.x / j, 1, 2e-3);
    EXPECT_NEAR(r.absorption.x / alpha, 1, 2e-3);
    EXPECT_NEAR(r.emission.y / r.emission.x, (p + 1) / (p + 7.0 / 3), 1e-3);
    EXPECT_NEAR(r.absorption.y / r.absorption.x, (p + 2) / (p + 10.0 / 3), 1e-3);
  }
}

TEST(PowerLaw, MatchesDirectIntegrationBelowAndAboveItsCutoffs) {
  const auto number = [](double gamma) {  // the same, with ends that are sharp but have a slope
    return std::pow(gamma, -3.25) / (1 + std::pow(100 / gamma, 100)) / (1 + std::pow(gamma / 1000, 100));
  };
  for (const double hertz : {1e10, 230e9, 3e12, 4e13}) {
    const Conditions c{1e3, 1, 10, hertz, 130};
    const Six expected = integrate_directly(number, c);
    const Six found = six_of(cgs_rates({.distribution = Distribution::kPowerLaw, .gamma_max = 1000}, c));
    for (std::size_t index = 0; index < found.size(); ++index) {
      EXPECT_NEAR(found[index] / expected[index], 1, 0.01) << index << " at " << hertz;
    }
  }
}

TEST(SynchrotronTable, OfHotThermalElectronsGivesTheFitsOfIpole) {
  const std::vector<float> table =
      synchrotron_table([](double gamma) { return gamma * gamma * std::exp(-gamma / 100); }, 1, 1e5);
  for (const double hertz : {2e9, 3e14}) {  // conversion has either sign
    const Conditions c{1e5, 100, 30, hertz, 135};
    const FieldRates<float> found =
        cgs_rates_of({{{{kTestLengthCm, 1, 1}, hertz}}, Radiation::Kind::kTabulated, 1, 0, {}, {table.data()}}, c);
    const FieldRates<float> fits = cgs_rates({}, c);
    for (std::size_t index = 0; index < 6; ++index) {
      EXPECT_NEAR(six_of(found)[index] / six_of(fits)[index], 1, 0.05) << index << " at " << hertz;
    }
    EXPECT_NEAR(found.conversion / fits.conversion, 1, 0.1) << hertz;
  }
}

TEST(Radiation, MixesElectronsByNumber) {
  const Conditions c{1e5, 10, 10, 230e9, 60};
  const auto emission = [&](double share) {
    return cgs_rates({.distribution = Distribution::kPowerLaw, .nonthermal_share = share}, c).emission.x;
  };
  EXPECT_NEAR(emission(0.01) / (0.99 * 1.086703e-18 + 0.01 * emission(1)), 1, 1e-4);
}

TEST(Bremsstrahlung, MatchesTheTextbookInCoolGasAndKirchhoffsLaw) {
  // Rybicki & Lightman (1979), equation 5.14b, with the Gaunt factor of the Born approximation.
  constexpr double kKelvin = 1e7;
  const auto temperature = static_cast<float>(cgs::kBoltzmann * kKelvin / (kElectronMass * square(kLightSpeed)));
  for (const double hertz : {1e11, 1e16, 2e17, 1e18}) {
    const double y = cgs::kPlanck * hertz / (cgs::kBoltzmann * kKelvin);
    const double gaunt = std::sqrt(3) / pi * std::exp(y / 2) * std::cyl_bessel_k(0, y / 2);
    const FieldRates<float> r = cgs_rates({.bremsstrahlung = true}, {1e9, temperature, 0, hertz, 60});

    EXPECT_NEAR(r.emission.x / (6.842e-38 / (4 * pi) * 1e18 / std::sqrt(kKelvin) * std::exp(-y) * gaunt), 1, 0.02)
        << hertz;
    EXPECT_NEAR(
        r.emission.x / r.absorption.x / (2 * cgs::kPlanck * std::pow(hertz, 3) / square(kLightSpeed) / std::expm1(y)),
        1, 1e-4);
  }
}

}  // namespace
}  // namespace slowlight
