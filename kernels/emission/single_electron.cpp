#include "kernels/emission/single_electron.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include "kernels/platform/lanes.hpp"

// Emission is that of ultra-relativistic electrons (Westfold 1959; Legg & Westfold 1968). Dispersion needs more, since
// slow electrons carry it. Their response is an integral along the orbit (Trubnikov 1958). Over an arc much shorter
// than a turn, its phase is (1 - beta) t + beta (t / (gamma z))^2 t / 24, with t in radians of the wave. Without the
// cubic term, the integral is elementary at any speed: that is the limit of a weak field. The cubic term matters only
// for fast electrons, and brings in Scorer's function Gi, as it brings Airy's into emission (Sazonov 1969).

namespace slowlight {
namespace {

/// Functions of x = nu / nu_c, kept at even steps of ln x.
template <std::size_t Count>
class Spectra {
 public:
  using Values = std::array<double, Count>;

  explicit Spectra(Values (*of_x)(double)) : values_(kRows) {
    for (int row = 0; row < kRows; ++row) {
      values_[row] = of_x(std::exp(kFirstLog + row * kStep));
    }
  }

  /// By Catmull and Rom's cubic, whose slope is continuous.
  Values at(double log_x) const {
    const double place = std::clamp((log_x - kFirstLog) * (1 / kStep), 1.0, kRows - 3.0);
    const auto row = static_cast<std::size_t>(place);
    const double t = place - static_cast<double>(row);
    const double s = 1 - t;
    const std::array weights{-0.5 * t * s * s, s * (1 + t * (1 - 1.5 * t)), t * (1 + s * (1 - 1.5 * s)),
                             -0.5 * s * t * t};
    Values result{};
    for (std::size_t tap = 0; tap < weights.size(); ++tap) {
      for (std::size_t which = 0; which < Count; ++which) {
        result[which] += weights[tap] * values_[row - 1 + tap][which];
      }
    }
    return result;
  }

 private:
  static constexpr double kFirstLog = -36, kStep = 0.05;
  static constexpr int kRows = 920;  ///< up to x = 2e4, where dispersion is that of a weak field to 1e-8

  std::vector<Values> values_;
};

/// exp(x) times the spectra of I, Q and V: x int K_5/3, x K_2/3 and x K_1/3 + int K_1/3, with integrals from x upwards.
/// K_n(x) is the integral of exp(-x cosh t) cosh(n t).
std::array<double, 3> emission_spectra(double x) {
  constexpr int kNodes = 128;
  const double step = std::acosh(1 + 40 / x) / kNodes;
  std::array<double, 3> sums{};
  for (int node = 0; node < kNodes; ++node) {
    const double one_third = std::cosh((node + 0.5) * step / 3);
    const double two_thirds = 2 * square(one_third) - 1;
    const double whole = one_third * (2 * two_thirds - 1);
    const double weight = step * std::exp(x * (1 - whole));
    sums[0] += weight * x * (2 * two_thirds - one_third / whole);
    sums[1] += weight * x * two_thirds;
    sums[2] += weight * one_third * (x + 1 / whole);
  }
  return sums;
}

/// The factor by which conversion differs from that in a weak field, and the term by which rotation does. With the
/// phase scaled to s t + t^3 / 3, they are -pi s^2 Gi'(s), and 2 (pi s Gi(s) - 1) / 3 plus the integral of
/// [cos(s t + t^3 / 3) - cos(s t)] / t.
std::array<double, 2> dispersion_spectra(double x) {
  constexpr int kNodes = 92;
  constexpr double kFirstLog = -14, kStep = 0.2;
  const double s = std::cbrt(square(1.5 * x));
  const std::complex<double> turn = std::polar(1.0, std::numbers::pi / 6);  // along which nothing oscillates for long
  double scorer = 0;
  double slope = 0;
  double logarithm = std::log(s / (1 + s));  // Frullani's integral, for exp(-(1 + s) t) in the place of cos(s t)
  for (int node = 0; node < kNodes; ++node) {
    const double scaled = std::exp(kFirstLog + node * kStep);
    const double length = scaled / (1 + s);
    const std::complex<double> t = length * turn;
    const std::complex<double> wave =
        std::polar(kStep * std::exp(-s * t.imag() - length * length * length / 3), s * t.real());
    scorer += (wave * t).imag();
    slope += (wave * t * t).real();
    logarithm += wave.real() - kStep * std::exp(-scaled);
  }
  return {-s * s * slope, logarithm + 2 * (s * scorer - 1) / 3};
}

}  // namespace

SingleElectron::SingleElectron(double momentum) : momentum_(momentum), gamma_(std::hypot(1.0, momentum)) {
  const double beta = momentum / gamma_;
  const double rapidity = std::asinh(momentum);
  log_critical_ = std::log(1.5 * square(gamma_));
  log_resonant_ = log_critical_ + 0.5 * std::log(beta) + 1.5 * std::log((1 + beta) / 2);
  // Those spectra would let an electron at rest shine. In truth harmonic n falls as exp(-2 n (atanh(1 / gamma) -
  // 1 / gamma)) (Trubnikov 1958). Of that exponent, the first correction is left out, as all others of its order are.
  const double per_gamma2 = 1 / square(gamma_);
  cutoff_ = gamma_ > 30 ? per_gamma2 * (2.0 / 3 + square(per_gamma2) * (2.0 / 7))
                        : 2 * (gamma_ * std::asinh(1 / momentum) - 1 - square(per_gamma2) / 5);
  weak_conversion_ = (rapidity / beta * per_gamma2 - 1 + 2 * square(momentum)) / 4;
  weak_rotation_ = 2 * (rapidity - beta) / momentum;
}

SingleElectron::Response SingleElectron::response(double z, double log_z) const {
  static const Spectra<3> emission(emission_spectra);
  static const Spectra<2> dispersion(dispersion_spectra);
  const auto [conversion_factor, rotation_term] = dispersion.at(log_z - log_resonant_);
  const double per_gamma = 1 / gamma_;
  Response result{0, 0, 0, weak_conversion_ * conversion_factor / z,
                  weak_rotation_ + square(momentum_ * per_gamma) * per_gamma * rotation_term};
  if (z * cutoff_ < 200) {
    const auto [total, linear, circular] = emission.at(log_z - log_critical_);
    const double scale = std::numbers::sqrt3 / 4 * std::exp(-z * cutoff_);
    result[0] = scale * total;
    result[1] = scale * linear;
    result[2] = scale * circular * per_gamma * (4.0 / 3);
  }
  return result;
}

}  // namespace slowlight
