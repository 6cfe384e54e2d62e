#include "codec/encode/choose_steps.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/parallel_for.hpp"
#include "codec/verify/field_quantities.hpp"
#include "kernels/platform/simd_lanes.hpp"

namespace slowlight {
namespace {

using Real = Simd<float>;
using Primitives = std::array<Real, kChannels>;
using PerQuantity = std::array<double, kQuantities>;

constexpr int kFinestStepCode = 72;  ///< 1/128 of the largest step

/// A tile's error is held to the larger of these shares.
struct LocalLimit {
  double of_sparse_error, of_bound;
};
constexpr LocalLimit kVectorLimit{0.5, 0.1};
/// Density and energy set the Faraday rotation in cold and quiet plasma, which acts on all light that crosses it.
constexpr LocalLimit kScalarLimit{0.2, 0.02};

template <std::size_t Count>
std::array<double, Count> totals(const std::array<Real, Count>& sums) {
  std::array<double, Count> result{};
  for (std::size_t index = 0; index < Count; ++index) {
    const auto lanes = per_lane(sums[index]);
    result[index] = std::accumulate(lanes.begin(), lanes.end(), 0.0);
  }
  return result;
}

Primitives load_primitives(const float* state, int cells, int cell) {
  Primitives primitives;
  for (int channel = 0; channel < kChannels; ++channel) {
    primitives[channel] = load<Real>(state + channel * cells + cell);
  }
  return primitives;
}

/// Cells that are not physical would swamp the sums, and are left out of them.
Mask<Real> is_ordinary(const Primitives& p) {
  Real size = 0.F;
  for (const Real& value : p) {
    size = size + abs(value);
  }
  return size < 1e8F && p[0] > 0.F && p[1] > 0.F;
}

SLOWLIGHT_INLINE void add_errors(const Primitives& truth, const Primitives& other, Mask<Real> counts,
                                 std::array<Real, kQuantities>& sums) {
  const auto logarithm = [](Real value) __attribute__((always_inline)) { return kLn2 * portable_log2(value); };
  const auto expected = field_quantities(truth, logarithm);
  const auto found = field_quantities(other, logarithm);
  for (int quantity = 0; quantity < kQuantities; ++quantity) {
    sums[quantity] = sums[quantity] + select(counts, square(found[quantity] - expected[quantity]), Real(0.F));
  }
}

/// Sums over a tile's cells and inner states.
struct TileSurvey {
  PerQuantity sparse_error;
  /// The squared errors that a unit relative error in a channel makes: in itself, and in the quantity derived from it.
  std::array<double, kChannels> own, derived;
  std::array<double, kChannels> local_error;  ///< the mean square of the sparse error, relative as the bound is

  template <class Use>
  void for_each_effect(int channel, const Use& use) const {
    use(channel, own[channel]);
    if (channel >= 2) {
      use(channel < 5 ? kSpeedSquared : kLogPressure, derived[channel]);
    }
    if (channel == 0 || channel >= 5) {
      use(kLogSigma, derived[channel]);
    }
    if (channel == 1 || channel >= 5) {
      use(kLogBeta, derived[channel]);
    }
  }
};

__attribute__((flatten)) TileSurvey survey_tile(const PartGroup& group, const ChannelCoding& vector_coding, int tile) {
  const GroupBuffer& buffer = group.buffer;
  const auto owned = group.owned_cells(tile);
  std::array<Real, kQuantities> sparse_error;
  sparse_error.fill(0.F);
  Primitives own;
  own.fill(0.F);
  Primitives derived = own;
  Primitives local_error = own;
  for (int state = 1; state + 1 < buffer.states; ++state) {
    const int before = state / kSparseStride * kSparseStride;
    const int after = std::min(before + kSparseStride, buffer.states - 1);
    const auto weight = static_cast<float>((group.times_tg[state] - group.times_tg[before]) /
                                           (group.times_tg[after] - group.times_tg[before]));
    for (int cell = 0; cell < buffer.cells; cell += kLanes<Real>) {
      const auto at = [&](int index) {
        return load_primitives(buffer.values + buffer.plane(tile, index, 0), buffer.cells, cell);
      };
      const Primitives truth = at(state);
      Primitives sparse = at(before);
      std::ranges::transform(sparse, at(after), sparse.begin(), [&](Real a, Real b) { return a + weight * (b - a); });
      const Mask<Real> counts = is_ordinary(truth) && is_ordinary(sparse) && load<Real>(&owned[cell]) > 0.F;
      add_errors(truth, sparse, counts, sparse_error);

      const auto weights = metric_weights<Real>(vector_coding, tile, cell);
      const std::array lengths{weighted_length<Real>({truth[2], truth[3], truth[4]}, weights),
                               weighted_length<Real>({truth[5], truth[6], truth[7]}, weights)};
      const Real field2 = square(truth[5]) + square(truth[6]) + square(truth[7]);
      const Real per_field2 = select(field2 > 1e-30F, 1.F / field2, Real(0.F));
      const auto add = [&](Real& sum, Real value) { sum = sum + select(counts, square(value), Real(0.F)); };
      SLOWLIGHT_UNROLL
      for (int channel = 0; channel < kChannels; ++channel) {
        const Real unit = channel < 2 ? truth[channel] : lengths[channel / 5] / weights[(channel - 2) % 3];
        add(own[channel], unit);
        add(derived[channel],
            channel < 2 ? Real(1.F) : 2.F * truth[channel] * unit * (channel < 5 ? Real(1.F) : per_field2));
        add(local_error[channel], min(abs(sparse[channel] - truth[channel]) / max(unit, 1e-37F), 1.F));
      }
    }
  }
  TileSurvey survey{totals(sparse_error), totals(own), totals(derived), totals(local_error)};
  for (double& error : survey.local_error) {
    error /= (buffer.states - 2) * std::accumulate(owned.begin(), owned.end(), 0.0);
  }
  return survey;
}

/// The squared errors in the rows that have been quantized.
__attribute__((flatten)) PerQuantity measure_tile(const PartGroup& group, const TileQuantizer& quantizer, int tile) {
  const GroupBuffer& buffer = group.buffer;
  const auto owned = group.owned_cells(tile);
  std::array<Real, kQuantities> sums;
  sums.fill(0.F);
  for (int state = 1; state + 1 < buffer.states; ++state) {
    for (const int cell : quantizer.first_cells()) {
      const Primitives truth = load_primitives(buffer.values + buffer.plane(tile, state, 0), buffer.cells, cell);
      add_errors(truth, load_primitives(quantizer.decoded() + buffer.plane(0, state, 0), buffer.cells, cell),
                 is_ordinary(truth) && load<Real>(&owned[cell]) > 0.F, sums);
    }
  }
  return totals(sums);
}

class StepChooser {
 public:
  StepChooser(const PartGroup& group, const PartCoding& coding, const DeviceCoding& device_coding)
      : group_(group), surveys_(group.tiles()) {
    parallel_for(surveys_.size(), group.threads, [&](std::size_t tile) {
      surveys_[tile] = survey_tile(group, device_coding.channels().back(), static_cast<int>(tile));
    });
    for (int channel = 0; channel < kChannels; ++channel) {
      largest_steps_[channel] = coding.largest_steps[channel] * (channel < 2 ? std::numbers::ln2 : 1);
    }
    for (const TileSurvey& survey : surveys_) {
      for (int quantity = 0; quantity < kQuantities; ++quantity) {
        allowed_[quantity] += square(group.manifest.settings.cadence_share) * survey.sparse_error[quantity];
      }
    }
    calibration_.fill(0.6);
  }

  /// The model of the errors is rough, so trials correct it.
  void choose(const StepTrial& run_trial) {
    constexpr int kMostTrials = 5;
    for (int trial = 0; trial < kMostTrials; ++trial) {
      const PerQuantity prices = find_prices();
      const bool has_changed = set_step_codes(prices);
      if (trial > 1 && !has_changed) {
        return;  // the steps that matter are already the finest
      }
      const PerQuantity modelled = modelled_errors(prices);
      // A sample is enough for a first look.
      const PerQuantity measured = measure(run_trial, trial == 0 && surveys_.size() >= 20 ? 5 : 1);
      bool is_within = trial > 0;
      for (int quantity = 0; quantity < kQuantities; ++quantity) {
        is_within = is_within && measured[quantity] <= square(1.07) * allowed_[quantity];
        if (modelled[quantity] > 0 && measured[quantity] > 0) {
          calibration_[quantity] = measured[quantity] / modelled[quantity] * (1 + 0.03 * trial);
        }
      }
      if (is_within) {
        return;
      }
    }
  }

 private:
  /// The relative step of each channel of a tile, given a Lagrange multiplier (price) for each quantity's error.
  std::array<double, kChannels> steps_at(const TileSurvey& survey, const PerQuantity& prices) const {
    std::array<double, kChannels> steps{};
    for (int channel = 0; channel < kChannels; ++channel) {
      double price = 1e-300;
      survey.for_each_effect(channel, [&](int quantity, double effect) { price += prices[quantity] * effect; });
      const double largest = largest_steps_[channel];
      const LocalLimit limit = channel < 2 ? kScalarLimit : kVectorLimit;
      const double local =
          std::max(limit.of_sparse_error * std::sqrt(12 * survey.local_error[channel]), limit.of_bound * largest);
      steps[channel] =
          clamp(std::min(local, 1 / std::sqrt(price)), step_share(kFinestStepCode) * largest, step_share(0) * largest);
    }
    return steps;
  }

  PerQuantity modelled_errors(const PerQuantity& prices) const {
    PerQuantity errors{};
    for (const TileSurvey& survey : surveys_) {
      const auto steps = steps_at(survey, prices);
      for (int channel = 0; channel < kChannels; ++channel) {
        const double variance = square(std::min(steps[channel], 1.3 * largest_steps_[channel])) / 12;
        survey.for_each_effect(channel, [&](int quantity, double effect) { errors[quantity] += effect * variance; });
      }
    }
    return errors;
  }

  /// Reverse water-filling: iterates the multipliers until each quantity's modelled error meets its allowance.
  PerQuantity find_prices() const {
    PerQuantity prices{};
    for (int quantity = 0; quantity < kQuantities; ++quantity) {
      prices[quantity] =
          allowed_[quantity] > 1e-200 ? static_cast<double>(surveys_.size()) / allowed_[quantity] / 100 : 0;
    }
    for (int round = 0; round < 30; ++round) {
      const PerQuantity errors = modelled_errors(prices);
      for (int quantity = 0; quantity < kQuantities; ++quantity) {
        prices[quantity] *=
            clamp(std::pow(calibration_[quantity] * errors[quantity] / allowed_[quantity], 1.3), 0.1, 10);
      }
    }
    return prices;
  }

  /// Returns whether any has changed.
  bool set_step_codes(const PerQuantity& prices) const {
    bool has_changed = false;
    std::uint8_t* code = group_.buffer.step_codes;
    for (const TileSurvey& survey : surveys_) {
      const auto steps = steps_at(survey, prices);
      for (int channel = 0; channel < kChannels; ++channel, ++code) {
        const auto chosen = static_cast<std::uint8_t>(
            std::lround(8 * std::log2(step_share(0) * largest_steps_[channel] / steps[channel])));
        has_changed = std::exchange(*code, chosen) != chosen || has_changed;
      }
    }
    return has_changed;
  }

  PerQuantity measure(const StepTrial& run_trial, int row_stride) const {
    std::vector<PerQuantity> by_tile(surveys_.size());
    run_trial(row_stride,
              [&](int tile, const TileQuantizer& quantizer) { by_tile[tile] = measure_tile(group_, quantizer, tile); });
    PerQuantity errors{};
    for (const PerQuantity& tile : by_tile) {
      std::ranges::transform(errors, tile, errors.begin(),
                             [&](double sum, double error) { return sum + row_stride * error; });
    }
    return errors;
  }

  const PartGroup& group_;
  std::vector<TileSurvey> surveys_;
  std::array<double, kChannels> largest_steps_{};
  PerQuantity allowed_{}, calibration_{};
};

}  // namespace

void choose_steps(const PartGroup& group, const PartCoding& coding, const DeviceCoding& device_coding,
                  const StepTrial& run_trial) {
  constexpr std::uint8_t kLargestStepCode = 16;
  std::fill_n(group.buffer.step_codes, static_cast<std::size_t>(group.tiles()) * group.buffer.channels,
              kLargestStepCode);
  if (coding.rules.back() == Rule::kVector && group.manifest.settings.cadence_share > 0) {
    StepChooser(group, coding, device_coding).choose(run_trial);
  } else {
    run_trial(1, [](int, const TileQuantizer&) {});
  }
}

}  // namespace slowlight
