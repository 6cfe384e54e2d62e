#include "bench/synthetic_flow.hpp"

#include <numbers>

#include "base/parallel_for.hpp"
#include "kernels/grid/primitives.hpp"
#include "kernels/platform/lane_math.hpp"

namespace slowlight {
namespace {

using std::numbers::pi;

/// A fixed number in [-1, 1) for each key, from a multiply-and-shift hash.
float noise(std::uint32_t key) {
  key = (key ^ key >> 16) * 0x45D9F3BU;
  key = (key ^ key >> 15) * 0x2C1B3C6DU;
  return static_cast<float>(static_cast<std::int32_t>(key ^ key >> 16)) * 0x1p-31F;
}

/// Trailing spiral waves, from the size of the disc down to a few cells, with unit variance.
float turbulence(int seed, const Index3& cells, double x1, double x2, double x3) {
  constexpr int kWaves = 10;
  double sum = 0;
  double variance = 0;
  double order = 1;
  for (int wave = 0; wave < kWaves && order < cells[2] / 5.0 + 1; ++wave, order = std::ceil(order * 1.3)) {
    const auto random = [&](int index) { return noise(4 * (seed * kWaves + wave) + index + 1); };
    const double phase = order * (x3 + (1.5 + random(0)) * x1 + 6 * random(1) * x2) + pi * random(2);
    sum += fast_cos(static_cast<float>(phase)) / std::sqrt(order);
    variance += 0.5 / order;
  }
  return static_cast<float>(sum / std::sqrt(variance));
}

std::array<double, kChannels> steady_cell(const Simulation& simulation, const Index3& cell) {
  const double x1 = simulation.centre(0, cell[0]);
  const double x2 = simulation.centre(1, cell[1]);
  const auto wiggle = [&](int seed) {
    return turbulence(seed, simulation.cells, x1, x2, simulation.centre(2, cell[2]));
  };
  const Coordinates::Theta theta = simulation.coordinates.theta(x1, x2);
  const double r = std::exp(x1);
  const double height = std::cos(theta.value);
  const double disc = std::exp(-square(height / std::sin(theta.value)) / 0.5);
  const double density = (disc + 1e-5) * std::pow(r, -1.2) * std::exp(0.6 * wiggle(0));
  const double energy = density * (0.5 + 0.5 * (1 - disc)) * std::pow(r, -0.8) * std::exp(0.3 * wiggle(1));
  const double orbit = 1 / (r * std::sqrt(r) + 2);
  const double field = 0.7 / r;
  return {density,
          energy,
          (0.3 / r + (0.5 * (1 - disc) - 0.1 + 0.08 * wiggle(2)) / std::sqrt(r)) / r,
          0.08 * wiggle(3) * orbit / theta.by_x2,
          (0.7 + 0.1 * wiggle(4)) * orbit,
          field * (2 * std::tanh(4 * height) / r + 0.3 * disc * wiggle(5)) / r,
          0.3 * field * disc * wiggle(6) / (r * theta.by_x2),
          field * (-0.5 * std::tanh(4 * height) + 0.6 * disc * wiggle(7)) / r};
}

}  // namespace

SyntheticFlow::SyntheticFlow(const Index3& cells, int threads) : threads_(threads), steady_(kChannels * volume(cells)) {
  const double inner = std::log(1.5);
  simulation_ = {.coordinates = {CoordinateSystem::kFmks, 0.5, 0.3, 0.5, 0.82, 14, inner},
                 .cells = cells,
                 .start = {inner, 0, 0},
                 .step = {(std::log(1000.0) - inner) / cells[0], 1.0 / cells[1], 2 * pi / cells[2]},
                 .gamma = 13.0 / 9};
  parallel_for(static_cast<std::size_t>(cells[1]) * cells[2], threads, [&](std::size_t row) {
    for (int i = 0; i < cells[0]; ++i) {
      const auto values =
          steady_cell(simulation_, {i, static_cast<int>(row % cells[1]), static_cast<int>(row / cells[1])});
      for (std::size_t channel = 0; channel < kChannels; ++channel) {
        steady_[channel * volume(cells) + row * cells[0] + i] = static_cast<float>(values[channel]);
      }
    }
  });
}

std::vector<float> SyntheticFlow::state(int index) const {
  index %= kPeriodStates;
  const Index3& cells = simulation_.cells;
  std::vector<float> values(steady_.size());
  std::vector<float> amplitudes(cells[0]);
  for (int i = 0; i < cells[0]; ++i) {
    amplitudes[i] = static_cast<float>(0.3 * std::exp(-simulation_.centre(0, i)));
  }
  parallel_for(values.size() / cells[0], threads_, [&](std::size_t row) {
    const auto phase = static_cast<float>(3 * simulation_.centre(2, static_cast<double>(row / cells[1] % cells[2])) -
                                          2 * pi * index / kPeriodStates);
    // As in a real run, the disc is smooth in time and the gas towards the poles flickers.
    const double latitude = std::abs(simulation_.centre(1, static_cast<double>(row % cells[1])) - 0.5);
    const float variability = latitude > 0.22 ? 0.005F : 0;
    for (int i = 0; i < cells[0]; ++i) {
      const std::size_t at = row * cells[0] + i;
      const float wave = amplitudes[i] * fast_cos(phase + 0.1F * static_cast<float>(i));
      values[at] =
          steady_[at] * (1 + wave + variability * noise(static_cast<std::uint32_t>(at * kPeriodStates + index)));
    }
  });
  return values;
}

}  // namespace slowlight
