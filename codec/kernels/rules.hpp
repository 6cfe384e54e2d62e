#pragma once

// How a value follows from its prediction and an integer code. Encoder and decoder share these functions, and every
// machine must get the same bits from them.

#include "codec/kernels/anchor_prediction.hpp"
#include "kernels/platform/lane_math.hpp"

namespace slowlight {

enum class Rule : std::uint8_t {
  kLog,          ///< even steps in the logarithm
  kVector,       ///< three channels, in steps that scale with the predicted length
  kSigned,       ///< a lattice in the logarithm of the magnitude, for any sign
  kWhole,        ///< whole numbers, exactly
  kPaperLog,     ///< the paper's quantizer about the straight line between anchors, in the logarithm
  kPaperLinear,  ///< the same in the value
};
inline constexpr int kRules = 6;

SLOWLIGHT_INLINE constexpr int channels_of(Rule rule) { return rule == Rule::kVector ? 3 : 1; }
SLOWLIGHT_INLINE constexpr bool is_logarithmic(Rule rule) { return rule == Rule::kLog || rule == Rule::kPaperLog; }
SLOWLIGHT_INLINE constexpr bool is_paper(Rule rule) { return rule == Rule::kPaperLog || rule == Rule::kPaperLinear; }

/// Codes are held in floats, where all whole numbers up to here are exact.
inline constexpr float kLargestCode = 4194304;
inline constexpr int kStepCodeBits = 7;

/// The coding of one state from up to four that are already known.
struct PredictionStep {
  std::int32_t target;
  std::array<std::int32_t, 4> sources;
  std::array<float, 4> weights;
  float step_factor;  ///< states that others are predicted from get finer steps
  float line_weight;  ///< of the last anchor, in the straight line through both
};

template <class Real>
SLOWLIGHT_INLINE Real nearest_whole(Real value) {
  return floor(value + 0.5F);
}

template <Rule TheRule, class Real>
SLOWLIGHT_INLINE Mask<Real> has_working_value(Real value) {
  return is_logarithmic(TheRule) ? value > 1e-37F && value < 1e37F : abs(value) < 1e30F;
}

/// Predictions are made in this domain. It is finite for any value.
template <Rule TheRule, class Real>
SLOWLIGHT_INLINE Real to_working(Real value) {
  if constexpr (is_logarithmic(TheRule)) {
    return portable_log2(select(has_working_value<TheRule>(value), value, Real(1e-30F)));
  } else {
    return tamed(value);
  }
}

template <Rule TheRule, class Real>
SLOWLIGHT_INLINE Real to_value(Real working) {
  if constexpr (is_logarithmic(TheRule)) {
    return portable_exp2(working);
  } else {
    return working;
  }
}

template <class Real, class WorkingAt>
SLOWLIGHT_INLINE Real predict(const PredictionStep& step, const WorkingAt& working_at) {
  // Counted from the first source, so that a constant is predicted exactly.
  const Real first = working_at(step.sources[0]);
  return first + (step.weights[1] * (working_at(step.sources[1]) - first) +
                  step.weights[2] * (working_at(step.sources[2]) - first) +
                  step.weights[3] * (working_at(step.sources[3]) - first));
}

/// A tile's step for one channel, as a share of the largest that the bound allows.
SLOWLIGHT_INLINE float step_share(int step_code) { return portable_exp2(2 - static_cast<float>(step_code) / 8); }

SLOWLIGHT_INLINE float relative_step(float largest, float share, const PredictionStep& step) {
  return largest * min(share * step.step_factor, 1.F);
}

/// The length of a vector with weighted components, safe from underflow.
template <class Real>
SLOWLIGHT_INLINE Real weighted_length(const std::array<Real, 3>& vector, const std::array<Real, 3>& weights) {
  const std::array<Real, 3> parts{abs(vector[0] * weights[0]), abs(vector[1] * weights[1]),
                                  abs(vector[2] * weights[2])};
  const Real largest = clamp(max(max(parts[0], parts[1]), parts[2]), 1e-30F, 1e30F);
  const Real scale = power_of_two(-binary_exponent(largest));
  return sqrt(square(parts[0] * scale) + square(parts[1] * scale) + square(parts[2] * scale)) *
         power_of_two(binary_exponent(largest));
}

/// The place of a value on kSigned's lattice. Zero is a place of its own.
template <class Real>
SLOWLIGHT_INLINE Real signed_place(Real value, float step) {
  const Real place = nearest_whole((portable_log2(clamp(abs(value), 1e-37F, 1e37F)) + 128.F) / step);
  return select(value > 0.F, place, select(value < 0.F, -place, Real(0.F)));
}

template <class Real>
SLOWLIGHT_INLINE Real value_at_signed_place(Real place, float step) {
  const Real magnitude = portable_exp2(abs(place) * step - 128.F);
  return select(place > 0.F, magnitude, select(place < 0.F, -magnitude, Real(0.F)));
}

template <class Real>
SLOWLIGHT_INLINE Real straight_line(Real first, Real last, float weight) {
  return (1 - weight) * first + weight * last;
}

/// The paper's code that a prediction suggests. What is stored is the true code's distance from it.
template <class Real>
SLOWLIGHT_INLINE Real expected_paper_code(Real prediction, Real line, Real scale) {
  return nearest_whole(clamp((prediction - line) / scale, -32768.F, 32768.F));
}

/// What a rule needs in one cell besides its prediction and code.
template <class Real>
struct Quantizer {
  Real step;  ///< in the working domain
  Real line;  ///< for the paper's rules
  float lattice_step;
};

/// The working value that a code stands for.
template <Rule TheRule, class Real>
SLOWLIGHT_INLINE Real apply_code(Real prediction, Real code, const Quantizer<Real>& quantizer) {
  if constexpr (TheRule == Rule::kWhole) {
    return code;
  } else if constexpr (TheRule == Rule::kSigned) {
    return tamed(
        value_at_signed_place(signed_place(prediction, quantizer.lattice_step) + code, quantizer.lattice_step));
  } else if constexpr (is_paper(TheRule)) {
    return tamed(quantizer.line +
                 quantizer.step * (expected_paper_code(prediction, quantizer.line, quantizer.step) + code));
  } else {
    return tamed(prediction + quantizer.step * code);
  }
}

}  // namespace slowlight
