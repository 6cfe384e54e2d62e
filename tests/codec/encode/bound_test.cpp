#include <random>

#include "codec/decode/tile_decoder.hpp"
#include "codec/verify/verify.hpp"
#include "tests/support/support.hpp"

namespace slowlight {
namespace {

using std::numbers::pi;
using Limits = std::numeric_limits<float>;

/// Smooth fields over many decades, with noise, zero regions, and values that no simulation should write.
struct HostileRun {
  Simulation simulation;
  std::vector<double> times;
  std::vector<std::vector<float>> states;

  explicit HostileRun(unsigned seed) {
    std::mt19937 random(seed);
    const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
    const Index3 cells{1 + static_cast<int>(random() % 20), 1 + static_cast<int>(random() % 12),
                       1 + static_cast<int>(random() % 7)};
    simulation = {.coordinates = {.spin = 0.6},
                  .cells = cells,
                  .start = {0.3, 0, 0},
                  .step = {5.0 / cells[0], pi / cells[1], 2 * pi / cells[2]},
                  .gamma = 1.5};
    const std::array hostile{
        Limits::quiet_NaN(), -Limits::signaling_NaN(), Limits::infinity(), -Limits::infinity(),  0.F,    -0.F, -1.F,
        Limits::max(),       Limits::lowest(),         Limits::min(),      Limits::denorm_min(), 1e-31F, 3e29F};
    std::vector<std::array<double, 3>> waves(kChannels * volume(cells));
    for (auto& wave : waves) {
      wave = {std::pow(10, between(-1, 1) * (seed % 3 == 0 ? 30 : 3)) * (random() % 20 == 0 ? 0 : 1), between(0, 2),
              between(0, 6)};
    }
    for (double time = between(0, 3e4); times.size() < 2 + seed % 17;
         time += random() % 4 == 0 ? 1e-4 : between(0.05, 0.3)) {
      times.push_back(time);
      std::vector<float>& state = states.emplace_back();
      for (const auto& [size, frequency, phase] : waves) {
        const double wave = std::sin(frequency * time + phase) + between(-0.01, 0.01);
        state.push_back(random() % 50 == 0
                            ? hostile[random() % hostile.size()]
                            : static_cast<float>(size * (state.size() < 2 * volume(cells) ? std::exp(wave) : wave)));
      }
    }
  }

  /// The error that the adaptive profile may make, from the metric itself.
  double allowed_error(const std::vector<float>& state, std::size_t at, double bound) const {
    const std::size_t cells = volume(simulation.cells);
    const std::size_t channel = at / cells;
    if (channel < 2 || state[at] == 0 || !std::isfinite(state[at])) {
      return state[at] > 0 && std::isfinite(state[at]) ? bound * state[at] : 0;
    }
    const double r = std::exp(simulation.centre(0, static_cast<double>(at % simulation.cells[0])));
    const double theta = simulation.centre(1, static_cast<double>(at / simulation.cells[0] % simulation.cells[1]));
    const double sigma = r * r + square(0.6 * std::cos(theta));
    const std::array metric{r * r * (1 + 2 * r / sigma), sigma,
                            square(std::sin(theta)) * (sigma + square(0.6 * std::sin(theta)) * (1 + 2 * r / sigma))};
    const std::size_t first = channel < 5 ? 2 : 5;
    double length2 = 0;
    for (std::size_t component = 0; component < 3; ++component) {
      length2 += metric[component] * square<double>(state[(first + component) * cells + at % cells]);
    }
    return std::isfinite(length2) ? bound * std::sqrt(length2 / metric[channel - first]) : 0;
  }
};

std::vector<float> primitives_of(const DumpValues& values) {
  std::vector<float> result;
  for (const ChannelPlace& place : values.layout.primitives) {
    const FieldLayout& field = values.layout.fields[place.field];
    const auto* first =
        reinterpret_cast<const float*>(values.fields[place.field].data()) + place.component * field.component_stride;
    result.insert(result.end(), first, first + volume(field.block_size));
  }
  return result;
}

class Bound : public OnEachBackend {};

TEST_P(Bound, HoldsForEveryValueOfHostileRuns) {
  Device device(GetParam());
  for (unsigned seed = 1; seed <= 40; ++seed) {
    const HostileRun run(seed);
    const TempFolder work;
    write_run(work / "dumps", run.simulation, run.times, [&](int state) { return run.states[state]; });
    const CodecSettings settings{.gop = 1 + static_cast<int>(seed % 11),
                                 .bound = std::array{3e-3, 2e-5, 0.2, 3e-3}[seed % 4],
                                 .cadence_share = seed % 5 == 0 ? 0 : 0.45};
    const Archive archive = encode(work / "dumps", work / "run.ddc", settings);
    ASSERT_EQ(archive.manifest().times_tg, run.times);
    StateCursor cursor(archive, device);
    for (int state = 0; state < std::ssize(run.times); ++state) {
      const std::vector<float>& truth = run.states[state];
      const std::vector<float> decoded = primitives_of(cursor.at(state).values);
      const double bound = archive.file_of(state).is_anchor ? 0 : settings.bound;
      for (std::size_t at = 0; at < truth.size(); ++at) {
        const double allowed = run.allowed_error(truth, at, bound);
        ASSERT_TRUE(std::bit_cast<std::uint32_t>(decoded[at]) == std::bit_cast<std::uint32_t>(truth[at]) ||
                    (allowed > 0 && std::abs(double{decoded[at]} - truth[at]) <= allowed))
            << "seed " << seed << ", state " << state << ", value " << at << ": " << truth[at] << " became "
            << decoded[at];
      }
    }
  }
}

TEST_P(Bound, OfThePapersProfilesHoldsForHostileRuns) {
  Device device(GetParam());
  Reporter silent;
  for (unsigned seed = 1; seed <= 24; ++seed) {
    const HostileRun run(seed);
    const TempFolder work;
    write_run(work / "dumps", run.simulation, run.times, [&](int state) { return run.states[state]; });
    CodecSettings settings = settings_of_profile(std::array{"paper", "q8", "q16"}[seed % 3]).value_or(CodecSettings());
    settings.gop = 7;
    settings.u_tile = {5, 3, 2};
    for (const DumpCheck& check : check_against(encode(work / "dumps", work / "run.ddc", settings),
                                                find_dumps(work / "dumps", silent).dumps, device, silent)) {
      ASSERT_EQ(check.fault, "") << "seed " << seed;
    }
  }
}

SLOWLIGHT_ON_EACH_BACKEND(Bound);

TEST(PaperProfile, FollowsThePapersArithmetic) {
  // One channel departs from the line by 0, 1, ..., 100 in its 101 cells. Four bits and the 70th percentile give a
  // scale of 70 / 7, so residuals round to tens, ties to even, and those above 70 are kept exactly.
  const TempFolder work;
  const Simulation simulation{.cells = {101, 1, 1}, .step = {0.01, 1, 1}, .gamma = 1.5};
  write_run(work / "dumps", simulation, {0, 1, 4}, [](int state) {
    std::vector<float> values(808, 1);
    for (int cell = 0; cell < 101; ++cell) {
      values[202 + cell] = std::array{1000.F, 1100.F + static_cast<float>(cell), 1400.F}[state];
    }
    return values;
  });
  CodecSettings settings{.profile = "q4"};
  settings.quantizers.fill({4, 70});
  Device device;
  const std::vector<float> decoded =
      primitives_of(restore_states(encode(work / "dumps", work / "run.ddc", settings), {1, 1}, device)[0].values);
  for (int cell = 0; cell <= 100; ++cell) {
    EXPECT_EQ(decoded[202 + cell], 1100 + (cell > 70 ? cell : 10 * std::nearbyint(cell / 10.0))) << cell;
  }
}

TEST(AdaptiveProfile, BadCellsDoNotCostTheirNeighboursAccuracyOrManyBits) {
  const TempFolder work;
  write_synthetic_run(work / "clean", {32, 16, 8}, 11, 1);
  Reporter silent;
  const DumpSeries clean = find_dumps(work / "clean", silent);
  write_run(work / "spoilt", clean.first.simulation, even_times(11, 0.1), [&](int state) {
    std::vector<float> values = primitives_of(read_values(clean.dumps[state].path));
    values[100 + 3000 * state] = state % 2 == 0 ? Limits::quiet_NaN() : Limits::infinity();
    return values;
  });
  const auto bytes = [&](const char* name) {
    return static_cast<double>(encode(work / name, work / (std::string(name) + ".ddc")).stored_bytes());
  };
  EXPECT_NEAR(bytes("spoilt") / bytes("clean"), 1, 0.02);
}

}  // namespace
}  // namespace slowlight
