#include "kernels/emission/synchrotron_tables.hpp"

#include <algorithm>
#include <numbers>

#include "kernels/emission/radiation.hpp"
#include "kernels/emission/single_electron.hpp"

namespace slowlight {
namespace {

using Response = SingleElectron::Response;
constexpr int kEmitted = SingleElectron::kEmitted;

/// j_I, j_Q, j_V, alpha_I, alpha_Q, alpha_V, rho_Q and rho_V, in the units of Response.
using Coefficients = std::array<double, kEmitted + std::tuple_size_v<Response>>;
static_assert(std::tuple_size_v<Coefficients> == TabulatedSynchrotron::kColumns &&
              std::tuple_size_v<Coefficients> == KappaSynchrotron::kColumns);

/// The electrons at one node of a quadrature.
struct Weight {
  double share;    ///< of all electrons
  double falling;  ///< that times -d ln(f) / d gamma
};

void add(const Response& response, const Weight& weight, Coefficients& sums) {
  for (int which = 0; which < kEmitted; ++which) {
    sums[which] += weight.share * response[which];
  }
  for (std::size_t which = 0; which < response.size(); ++which) {
    sums[kEmitted + which] += weight.falling * response[which];
  }
}

SingleElectron electron_at(double gamma) { return SingleElectron(std::sqrt(square(gamma) - 1)); }

/// Even in the logarithm of the momentum, where the trapezoidal rule converges exponentially. They reach from far
/// below the bulk to far above those that radiate at the table's highest frequency.
std::vector<SingleElectron> kappa_nodes(double y) {
  constexpr double kRatio = 1.4;
  constexpr SplineAxis kAxis = KappaSynchrotron::log2_u_axis();
  const double last = 1e3 * (1 + y) * std::exp2(kAxis.value_at(kAxis.nodes() - 1) / 2);
  std::vector nodes{SingleElectron(0.01 * std::sqrt(y))};
  while (nodes.back().momentum() < last) {
    nodes.emplace_back(nodes.back().momentum() * kRatio);
  }
  return nodes;
}

std::vector<Weight> kappa_weights(const std::vector<SingleElectron>& nodes, double kappa, double y) {
  std::vector<Weight> weights;
  double total = 0;
  for (const SingleElectron& node : nodes) {
    const double p = node.momentum();
    const double energy = y + p * p / (node.gamma() + 1);
    const double count = p * p * p * std::pow(energy / y, -kappa - 1);
    weights.push_back({count, count * (kappa + 1) / energy});
    total += count;
  }
  for (Weight& weight : weights) {
    weight = {weight.share / total, weight.falling / total};
  }
  return weights;
}

/// As KappaSynchrotron::Column has them.
Coefficients kappa_columns(const Coefficients& c, double g, double u) {
  return {std::log2(c[0]),     c[1] / c[0], std::log2(g * c[2] / c[0]),  //
          std::log2(g * c[3]), c[4] / c[3], std::log2(g * c[5] / c[3]),  //
          c[6] * g * (1 + u),  c[7] * g * g};
}

/// From values to the coefficients of a B-spline that has them, to third order, along one axis.
void sharpen(std::vector<float>& table, std::size_t stride, std::size_t nodes) {
  const std::vector<float> values = table;
  for (std::size_t block = 0; block < table.size(); block += stride * nodes) {
    for (std::size_t at = block + stride; at < block + stride * (nodes - 1); ++at) {
      table[at] += ((values[at] - values[at - stride]) + (values[at] - values[at + stride])) / 8;
    }
  }
}

}  // namespace

std::vector<float> synchrotron_table(const std::function<double(double)>& number, double gamma_min, double gamma_max) {
  constexpr int kNodes = 400;
  const double step = std::log(gamma_max / gamma_min) / kNodes;
  std::vector<std::pair<SingleElectron, Weight>> nodes;
  double total = 0;
  for (int node = 0; node < kNodes; ++node) {
    const double gamma = gamma_min * std::exp((node + 0.5) * step);
    const double count = number(gamma) * gamma;
    total += count;
    // By parts, an electron absorbs d(p gamma j) / dgamma / (p gamma), which holds at sharp ends too. Two close
    // energies give that derivative.
    for (const double offset : {-1e-4 * gamma, 1e-4 * gamma}) {
      const SingleElectron electron = electron_at(gamma + offset);
      const double states = electron.momentum() * electron.gamma() / (electron_at(gamma).momentum() * gamma);
      nodes.emplace_back(electron, Weight{count / 2, count * states / (2 * offset)});
    }
  }
  std::vector<float> table;
  for (int row = 0; row < TabulatedSynchrotron::kRows; ++row) {
    const double log_z = row * std::numbers::ln2 / TabulatedSynchrotron::kRowsPerOctave;
    const double z = std::exp(log_z);
    Coefficients sums{};
    for (const auto& [electron, weight] : nodes) {
      add(electron.response(z, log_z), weight, sums);
    }
    std::ranges::transform(sums, std::back_inserter(table),
                           [&](double sum) { return static_cast<float>(sum / total); });
  }
  return table;
}

std::vector<float> kappa_table(double kappa) {
  using Kappa = KappaSynchrotron;
  std::vector<double> kappas{kappa};
  if (kappa == 0) {
    kappas.resize(Kappa::kappa_axis().nodes());
    for (int node = 0; node < std::ssize(kappas); ++node) {
      kappas[node] = Kappa::kKappaOrigin + square(Kappa::kappa_axis().value_at(node));
    }
  }
  constexpr int kWidths = Kappa::log2_y_axis().nodes();
  constexpr int kRows = Kappa::log2_u_axis().nodes();
  constexpr std::size_t kLine = std::size_t{kRows} * Kappa::kColumns;
  std::vector<float> table(kappas.size() * kWidths * kLine);
  for (int width = 0; width < kWidths; ++width) {
    const double y = std::exp2(Kappa::log2_y_axis().value_at(width));
    const std::vector<SingleElectron> nodes = kappa_nodes(y);
    std::vector<std::vector<Weight>> weights(kappas.size());
    std::ranges::transform(kappas, weights.begin(), [&](double each) { return kappa_weights(nodes, each, y); });
    std::vector<Response> responses(nodes.size());
    for (int row = 0; row < kRows; ++row) {
      const double u = std::exp2(Kappa::log2_u_axis().value_at(row));
      const double z = u * square(1 + y);
      const double log_z = std::log(z);
      std::ranges::transform(nodes, responses.begin(), [&](const auto& node) { return node.response(z, log_z); });
      for (std::size_t plane = 0; plane < kappas.size(); ++plane) {
        Coefficients sums{};
        for (std::size_t node = 0; node < nodes.size(); ++node) {
          add(responses[node], weights[plane][node], sums);
        }
        std::ranges::transform(kappa_columns(sums, 1 + y, u),
                               &table[(plane * kWidths + width) * kLine + row * std::size_t{Kappa::kColumns}],
                               [](double value) { return static_cast<float>(value); });
      }
    }
  }
  sharpen(table, Kappa::kColumns, kRows);
  sharpen(table, kLine, kWidths);
  sharpen(table, kWidths * kLine, kappas.size());
  return table;
}

}  // namespace slowlight
