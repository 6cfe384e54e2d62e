#include "grrt/source/synchrotron_tables.hpp"

#include <algorithm>
#include <complex>
#include <numbers>

#include "kernels/plasma/radiation.hpp"

namespace slowlight {
namespace {

/// What one electron gives at x = nu / nu_c (Westfold 1959; Legg & Westfold 1968; Sazonov 1969): the functions F, G
/// and H of I, Q and V, and G's partner in dispersion, in which Scorer's function takes the place of Airy's.
class SingleElectron {
 public:
  using Values = std::array<double, 4>;

  SingleElectron() : values_(kCount) {
    double tail_5_3 = 0;
    double tail_1_3 = 0;
    for (int index = kCount - 1; index >= 0; --index) {
      const double x = std::exp(kFirstLog + index * kStep);
      const double between = x * std::exp(kStep / 2);
      tail_5_3 += bessel(5.0 / 3, between) * between * kStep;
      tail_1_3 += bessel(1.0 / 3, between) * between * kStep;
      values_[index] = {x * tail_5_3, x * bessel(2.0 / 3, x), tail_1_3 + x * bessel(1.0 / 3, x), conversion(x)};
    }
  }

  /// The functions, and their derivatives by ln x.
  std::array<Values, 2> at(double log_x) const {
    const double place = std::clamp((log_x - kFirstLog) / kStep, 1.0, kCount - 2.0);
    const auto index = static_cast<std::size_t>(std::lround(place));
    const double offset = place - static_cast<double>(index);
    std::array<Values, 2> result{};
    for (std::size_t which = 0; which < 4; ++which) {
      const double slope = (values_[index + 1][which] - values_[index - 1][which]) / 2;
      const double bend = values_[index + 1][which] + values_[index - 1][which] - 2 * values_[index][which];
      result[0][which] = values_[index][which] + offset * (slope + offset * bend / 2);
      result[1][which] = (slope + offset * bend) / kStep;
    }
    return result;
  }

 private:
  static constexpr double kFirstLog = -34, kStep = 0.04;
  static constexpr int kCount = 1700;

  static double bessel(double order, double x) { return x < 200 ? std::cyl_bessel_k(order, x) : 0; }

  /// -sqrt(3) pi x Gi'(z) / z, where pi Gi'(z) is the real part of the integral of t exp(i z t + i t^3 / 3).
  static double conversion(double x) {
    const double z = std::cbrt(square(1.5 * x));
    const std::complex<double> turn = std::polar(1.0, std::numbers::pi / 6);  // along which it does not oscillate
    std::complex<double> integral = 0;
    for (int node = 0; node < 110; ++node) {
      const double t = std::exp(0.12 * node - 9) / (1 + z);
      integral += 0.12 * t * t * std::exp(std::complex(0.0, z * t) * turn - t * t * t / 3);
    }
    return -std::numbers::sqrt3 * x / z * (integral * turn * turn).real();
  }

  std::vector<Values> values_;
};

KappaTerms<float> kappa_terms(double k) {
  using std::pow;
  using std::tgamma;
  using std::numbers::pi;
  const double norm = (k - 2) * (k - 1) * k;
  const std::array factors{
      4 * pi * tgamma(k - 4.0 / 3) / (pow(3, 7.0 / 3) * tgamma(k - 2)),
      pow(3, (k - 1) / 2) * (k - 2) * (k - 1) * tgamma(k / 4 - 1.0 / 3) * tgamma(k / 4 + 4.0 / 3) / 4,
      16.0 / 25 + k / 50,
      9.0 / 16 * pow(k, -0.528),
      49.0 / 64 * pow(k, -0.44),
      pow(3, 1.0 / 6) * 10 / 41 * 2 * pi * norm * tgamma(5.0 / 3) / (3 * k - 1),
      pow(pi, 1.5) / 3 * norm * (2 * tgamma(2 + k / 2) / (2 + k) - 1),
      pow(3 / k, 4.75) + 0.6,
      441 * pow(k, -5.76) + 0.55,
      0.77 * pow(k, -0.7),
      14.3 * (169 * pow(k, -8) + 0.0052 * k - 0.0526 + 0.235 / k)};
  const std::array rest{3 * pow(k, -1.5),
                        3.7 * pow(k, -1.6),
                        pow(1.6 * k - 1.75, -0.86),
                        1.4 * pow(k, -1.15),
                        1.22 * pow(k, -1.136) + 0.007,
                        (k - 1.0 / 3) / (k + 2.0 / 3),
                        1 - pow(tgamma(k + 2.0 / 3) * tgamma(4.0 / 3) / tgamma(k + 1), 3)};
  std::array<float, KappaTerms<float>::kCount> values{static_cast<float>(k)};
  for (std::size_t index = 0; index < factors.size() + rest.size(); ++index) {
    values[1 + index] =
        static_cast<float>(index < factors.size() ? std::log2(factors[index]) : rest[index - factors.size()]);
  }
  return std::bit_cast<KappaTerms<float>>(values);
}

constexpr std::array<KappaFaradayTerms, KappaFaradayTerms::kRows> kKappaFaraday{{
    {{17, 3, 7, 30, 0.1F, 1.5F, 0.471F, 0.447F}, {1, 2, 1}, {1, 4, 25.F / 8}},
    {{46.F / 3, 5.F / 3, 17.F / 3, 18, 1.F / 6, 1.75F, 0.5F, 0.391F}, {50, 54, 1}, {50, 134, 30.F / 11}},
    {{14, 13.F / 8, 4.5F, 12, 0.25F, 2, 0.525F, 0.348F}, {38, 43, 1}, {38, 92.5F, 7.F / 3}},
    {{12.5F, 1, 5, 8, 0.375F, 2.25F, 0.541F, 0.313F}, {13.F / 14, 1}, {13.F / 14, 2}},
}};

template <class Row>
void append_floats(const Row& row, std::vector<float>& table) {
  const auto values = std::bit_cast<std::array<float, sizeof(Row) / sizeof(float)>>(row);
  std::ranges::copy(values, std::back_inserter(table));
}

}  // namespace

std::vector<float> synchrotron_table(const std::function<double(double)>& number, double gamma_min, double gamma_max) {
  static const SingleElectron electron;
  constexpr int kNodes = 400;
  std::vector<std::pair<double, double>> nodes;  // gamma, and its share of the electrons
  double total = 0;
  for (int node = 0; node < kNodes; ++node) {
    const double gamma = gamma_min * std::pow(gamma_max / gamma_min, (node + 0.5) / kNodes);
    total += nodes.emplace_back(gamma, number(gamma) * gamma).second;
  }
  std::vector<float> table;
  std::vector<std::array<double, TabulatedSynchrotron::kColumns>> sums(TabulatedSynchrotron::kRows);
  for (const auto& [gamma, count] : nodes) {
    const double log_critical = std::log(1.5 * gamma * gamma);
    const double rotation = 2 * std::log(2 * gamma) / (gamma * gamma);
    for (std::size_t row = 0; row < sums.size(); ++row) {
      const auto [f, slope] = electron.at(
          static_cast<double>(row) * std::numbers::ln2 / TabulatedSynchrotron::kRowsPerOctave - log_critical);
      // An electron absorbs d(gamma^2 j) / dgamma / gamma^2, which holds at the sharp ends of a distribution too.
      const double circular = 4 / (3 * gamma);
      const std::array terms{f[0],
                             f[1],
                             circular * f[2],
                             2 * (f[0] - slope[0]) / gamma,
                             2 * (f[1] - slope[1]) / gamma,
                             circular * (f[2] - 2 * slope[2]) / gamma,
                             2 * (f[3] - slope[3]) / gamma};
      for (std::size_t column = 0; column < terms.size(); ++column) {
        sums[row][column] += count / total * std::numbers::sqrt3 / 4 * terms[column];
      }
      sums[row][TabulatedSynchrotron::kRotation] += count / total * rotation;
    }
  }
  for (const auto& row : sums) {
    table.insert(table.end(), row.begin(), row.end());
  }
  return table;
}

std::vector<float> kappa_table(double kappa) {
  using Fit = KappaSynchrotron;
  std::vector<float> table;
  append_floats(kKappaFaraday, table);
  for (int row = 0; row < (kappa > 0 ? 1 : Fit::kVariableRows); ++row) {
    append_floats(kappa_terms(kappa > 0 ? kappa
                                        : std::lerp(double{Fit::kLeastKappa}, double{Fit::kThermalKappa},
                                                    row / (Fit::kVariableRows - 1.0))),
                  table);
  }
  return table;
}

}  // namespace slowlight
