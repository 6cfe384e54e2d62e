#include "codec/encode/tile_quantizer.hpp"

#include <algorithm>

#include "codec/format/scale_regions.hpp"
#include "kernels/platform/simd_lanes.hpp"

namespace slowlight {
namespace {

using Real = Simd<float>;

/// Covers the rounding of the check itself, of doubles to floats, and of the stored weights.
constexpr float kBoundMargin = 0.995F;
/// Where the bound has room, residuals up to this many steps round towards zero: fewer bits for little more error.
constexpr float kDeadZone = 0.6F;

/// A code, and whether it may be used as far as its rule can tell.
struct Candidate {
  Real code;
  Mask<Real> is_allowed;
};

/// `limit` is the paper's largest code, or else the largest error in the working domain.
template <Rule TheRule>
Candidate find_code(Real value, Real prediction, const Quantizer<Real>& quantizer, Real limit) {
  Real code = value;
  Mask<Real> is_allowed = has_working_value<TheRule>(value);
  if constexpr (TheRule == Rule::kSigned) {
    code = signed_place(value, quantizer.lattice_step) - signed_place(prediction, quantizer.lattice_step);
  } else if constexpr (is_paper(TheRule)) {
    const Real steps = (to_working<TheRule>(value) - quantizer.line) / quantizer.step;
    is_allowed = is_allowed && abs(steps) <= limit;
    code = nearbyint(steps) - expected_paper_code(prediction, quantizer.line, quantizer.step);
  } else if constexpr (TheRule != Rule::kWhole) {
    const Real per_step = 1.F / max(quantizer.step, 1e-37F);
    const Real steps = (to_working<TheRule>(value) - prediction) * per_step;
    const Real size = floor(abs(steps) + (1.F - clamp(limit * per_step, 0.5F, kDeadZone)));
    code = select(steps < 0.F, -size, size);
  }
  is_allowed = is_allowed && abs(code) <= kLargestCode;
  // Adding zero turns -0 into the +0 that the decoder will see.
  return {select(is_allowed, floor(code) + 0.F, Real(0.F)), is_allowed};
}

}  // namespace

TileQuantizer::TileQuantizer(const PartGroup& group, const DeviceCoding& coding)
    : group_(group),
      coding_(coding),
      decoded_(group.buffer.tile_stride()),
      codes_(decoded_.size()),
      working_(std::size_t{3} * group.buffer.states * kLanes<Real>),
      exact_(decoded_.size() / kRowCells) {}

template <Rule TheRule>
void TileQuantizer::quantize_cells(const ChannelCoding& coding, int tile, int cell, const float* owned) {
  using Quantizers = CellQuantizers<TheRule, Real>;
  using Values = typename Quantizers::Values;
  constexpr int kCount = Quantizers::kCount;
  const GroupBuffer& buffer = group_.buffer;
  const CodecSettings& settings = group_.manifest.settings;
  const Quantizers quantizers(coding, tile, cell, buffer.step_codes + static_cast<std::size_t>(tile) * buffer.channels);
  const float* values = decoded_.data();
  const auto offset = [&](int state, int component) {
    return buffer.plane(0, state, coding.channel + component) + cell;
  };
  const auto working = [&](int state, int component) { return &working_[(state * kCount + component) * kLanes<Real>]; };
  const float bound = kBoundMargin * static_cast<float>(settings.bound);
  const auto largest_code = static_cast<float>(paper_quantizer(settings, group_.part, coding.channel).largest_code());

  Values first;
  Values last;
  for (int component = 0; component < kCount; ++component) {
    first[component] = to_working<TheRule>(load<Real>(values + offset(0, component)));
    last[component] = to_working<TheRule>(load<Real>(values + offset(buffer.states - 1, component)));
    store(working(0, component), first[component]);
    store(working(buffer.states - 1, component), last[component]);
  }
  for (const PredictionStep& step : group_.steps) {
    Values value;
    Values prediction;
    for (int component = 0; component < kCount; ++component) {
      value[component] = load<Real>(values + offset(step.target, component));
      prediction[component] = predict<Real>(step, [&](int state) { return load<Real>(working(state, component)); });
    }
    const Mask<Real> matters = load<Real>(owned) > (group_.is_present[step.target] ? 0.F : 1.F);
    const auto quantizer = quantizers.at(step, prediction, first, last);
    Real size = abs(value[0]);
    if constexpr (TheRule == Rule::kVector) {
      // A length that is not finite bounds nothing.
      const Mask<Real> is_finite = abs(value[0]) + abs(value[1]) + abs(value[2]) < 1e25F;
      size = select(is_finite, weighted_length(value, quantizers.weights()), Real(0.F));
    }
    for (int component = 0; component < kCount; ++component) {
      const Real allowed = TheRule == Rule::kVector ? bound * size / quantizers.weights()[component] : bound * size;
      const Real limit = is_paper(TheRule)       ? Real(largest_code)
                         : TheRule == Rule::kLog ? Real(0.5F * coding.largest_step)
                                                 : 0.99F * allowed;
      const Candidate candidate =
          find_code<TheRule>(value[component], prediction[component], quantizer[component], limit);
      const Real code = select(matters, candidate.code, Real(0.F));
      Real reached = apply_code<TheRule>(prediction[component], code, quantizer[component]);
      Real result = to_value<TheRule>(reached);
      const Mask<Real> is_close =
          is_paper(TheRule) ? result == result : abs(result - value[component]) <= allowed && allowed > 1e-36F;
      const Mask<Real> may_differ =
          candidate.is_allowed && is_close && abs(value[component]) > (TheRule == Rule::kWhole ? 1e38F : 0.F);
      const Mask<Real> is_exact = matters && !may_differ && !same_bits(result, value[component]);
      const std::size_t at = offset(step.target, component);
      if (any(is_exact)) {
        reached = select(is_exact, to_working<TheRule>(value[component]), reached);
        result = select(is_exact, value[component], result);
        const auto flags = per_lane_flags<Real>(is_exact);
        for (int lane = 0; lane < kLanes<Real>; ++lane) {
          exact_[at / kRowCells] |= (flags[lane] ? 1U : 0U) << (cell + lane) % kRowCells;
        }
      }
      store(working(step.target, component), reached);
      store(&decoded_[at], result);
      store(&codes_[at], select(is_exact, value[component], code));
    }
  }
}

__attribute__((flatten)) void TileQuantizer::quantize(int tile) {
  // Copied in one sweep, since reading the group state by state would miss the cache every time.
  std::copy_n(group_.buffer.values + group_.buffer.plane(tile, 0, 0), decoded_.size(), decoded_.begin());
  std::ranges::fill(exact_, 0);
  const auto owned = group_.owned_cells(tile);
  for (const ChannelCoding& coding : coding_.channels()) {
    with_rule(coding.rule, [&]<Rule TheRule>() {
      for (int cell = 0; cell < group_.buffer.cells; cell += kLanes<Real>) {
        quantize_cells<TheRule>(coding, tile, cell, &owned[cell]);
      }
    });
  }
}

void TileQuantizer::commit(int tile) const {
  const GroupBuffer& buffer = group_.buffer;
  const std::size_t begin = buffer.plane(0, 1, 0);
  const std::size_t count = buffer.plane(0, buffer.states - 1, 0) - begin;
  std::copy_n(&codes_[begin], count, buffer.values + buffer.plane(tile, 1, 0));
  std::copy_n(&exact_[begin / kRowCells], count / kRowCells, buffer.exact + buffer.plane(tile, 1, 0) / kRowCells);
}

}  // namespace slowlight
