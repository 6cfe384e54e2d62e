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

/// `working` is the value in the working domain. `limit` is the paper's largest code, or else the largest error there.
template <Rule TheRule>
Candidate find_code(Real value, Real working, Real prediction, const Quantizer<Real>& quantizer, Real limit) {
  Real code = value;
  Mask<Real> is_allowed = has_working_value<TheRule>(value);
  if constexpr (TheRule == Rule::kSigned) {
    code = signed_place(value, quantizer.lattice_step) - signed_place(prediction, quantizer.lattice_step);
  } else if constexpr (is_paper(TheRule)) {
    const Real steps = (working - quantizer.line) / quantizer.step;
    is_allowed = is_allowed && abs(steps) <= limit;
    code = nearbyint(steps) - expected_paper_code(prediction, quantizer.line, quantizer.step);
  } else if constexpr (TheRule != Rule::kWhole) {
    const Real per_step = 1.F / max(quantizer.step, 1e-37F);
    const Real steps = (working - prediction) * per_step;
    const Real size = floor(abs(steps) + (1.F - clamp(limit * per_step, 0.5F, kDeadZone)));
    code = select(steps < 0.F, -size, size);
  }
  is_allowed = is_allowed && abs(code) <= kLargestCode;
  // Adding zero turns -0 into the +0 that the decoder will see.
  return {select(is_allowed, floor(code) + 0.F, Real(0.F)), is_allowed};
}

/// What the stages of one step pass on about a run of cells.
template <int Count>
struct Run {
  std::array<Real, Count> working, prediction, allowed, code;
  std::array<Quantizer<Real>, Count> quantizer;
  std::array<Mask<Real>, Count> is_allowed;
};

/// As PlaneWriter takes it.
struct CodePlane {
  std::array<std::int32_t, kMostTileCells> cells;
  std::array<std::uint8_t, kMostTileCells / kRowCells> exact{};

  void keep_exactly(int first, Mask<Real> is_exact, Real value) {
    const auto flags = per_lane_flags<Real>(is_exact);
    const auto values = per_lane(value);
    for (int lane = 0; lane < kLanes<Real>; ++lane) {
      if (const int cell = first + lane; flags[lane]) {
        cells[cell] = std::bit_cast<std::int32_t>(values[lane]);
        exact[cell / kRowCells] |= 1U << cell % kRowCells;
      }
    }
  }
};

template <Rule TheRule>
void take_values(Run<channels_of(TheRule)>& run, const std::array<Real, channels_of(TheRule)>& value,
                 const std::array<Real, channels_of(TheRule)>& weights, float bound) {
  Real size = abs(value[0]);
  if constexpr (TheRule == Rule::kVector) {
    // A length that is not finite bounds nothing.
    const Mask<Real> is_finite = abs(value[0]) + abs(value[1]) + abs(value[2]) < 1e25F;
    size = select(is_finite, weighted_length(value, weights), Real(0.F));
  }
  for (int component = 0; component < channels_of(TheRule); ++component) {
    run.allowed[component] = TheRule == Rule::kVector ? bound * size / weights[component] : bound * size;
    run.working[component] = to_working<TheRule>(value[component]);
  }
}

/// Stores the code, or the value where the code misses its bound. Returns what the decoder will have, as a working
/// value and as a value.
template <Rule TheRule>
std::pair<Real, Real> check_code(const Run<channels_of(TheRule)>& run, int component, Real value, Mask<Real> matters,
                                 CodePlane& codes, int cell) {
  const Real allowed = run.allowed[component];
  const Real working = apply_code<TheRule>(run.prediction[component], run.code[component], run.quantizer[component]);
  const Real result = to_value<TheRule>(working);
  const Mask<Real> is_close = is_paper(TheRule) ? result == result : abs(result - value) <= allowed && allowed > 1e-36F;
  const Mask<Real> may_differ =
      run.is_allowed[component] && is_close && abs(value) > (TheRule == Rule::kWhole ? 1e38F : 0.F);
  const Mask<Real> is_exact = matters && !may_differ && !same_bits(result, value);
  truncated(run.code[component]).store_unaligned(&codes.cells[cell]);
  if (any(is_exact)) [[unlikely]] {
    codes.keep_exactly(cell, is_exact, value);
    return {select(is_exact, run.working[component], working), select(is_exact, value, result)};
  }
  return {working, result};
}

}  // namespace

TileQuantizer::TileQuantizer(const PartGroup& group, const DeviceCoding& coding)
    : group_(group),
      coding_(coding),
      decoded_(group.buffer.tile_stride()),
      working_(GroupBuffer{.states = group.buffer.states, .channels = 3, .cells = group.buffer.cells}.tile_stride()) {}

template <Rule TheRule>
__attribute__((flatten)) void TileQuantizer::quantize_channel(const ChannelCoding& coding, int tile, const float* owned,
                                                              std::span<PlaneWriter> streams) {
  using Quantizers = CellQuantizers<TheRule, Real>;
  constexpr int kCount = Quantizers::kCount;
  const GroupBuffer buffer = group_.buffer;
  const GroupBuffer working{
      .values = working_.data(), .states = buffer.states, .channels = kCount, .cells = buffer.cells};
  const CodecSettings& settings = group_.manifest.settings;
  const float bound = kBoundMargin * static_cast<float>(settings.bound);
  const auto largest_code = static_cast<float>(paper_quantizer(settings, group_.part, coding.channel).largest_code());
  const auto values_of = [&](int state) { return buffer.values + buffer.plane(tile, state, coding.channel); };
  const auto working_of = [&](int state) { return working.values + working.plane(0, state, 0); };
  const auto load_values = [&](const float* planes, int cell) {
    typename Quantizers::Values values;
    for (int component = 0; component < kCount; ++component) {
      values[component] = load<Real>(planes + component * buffer.cells + cell);
    }
    return values;
  };

  const std::span<const int> first_cells = first_cells_;
  std::vector<Quantizers> quantizers;
  quantizers.reserve(first_cells.size());
  for (const int cell : first_cells) {
    quantizers.emplace_back(coding, tile, cell, buffer.step_codes + static_cast<std::size_t>(tile) * buffer.channels);
    for (const int anchor : {0, buffer.states - 1}) {
      for (int at = cell; at < kCount * buffer.cells; at += buffer.cells) {
        store(working_of(anchor) + at, to_working<TheRule>(load<Real>(values_of(anchor) + at)));
      }
    }
  }

  // A cell's work is one long chain. It is cut into stages over the whole plane, so that the cells overlap.
  std::array<Run<kCount>, kMostTileCells / kLanes<Real>> runs;
  const auto for_each_run = [&](const auto& stage) {
    for (std::size_t index = 0; index < first_cells.size(); ++index) {
      stage(runs[index], first_cells[index], quantizers[index]);
    }
  };
  for (std::size_t index = 0; index < group_.steps.size(); ++index) {
    const PredictionStep step = group_.steps[index];
    const float* values = values_of(step.target);
    const float* next_values = values_of(group_.steps[std::min(index + 1, group_.steps.size() - 1)].target);
    float* reached = working_of(step.target);
    float* decoded = decoded_.data() + buffer.plane(0, step.target, coding.channel);
    const float least_owned = group_.is_present[step.target] ? 0.F : 1.F;
    const auto matters = [&](int cell) { return load<Real>(owned + cell) > least_owned; };

    for_each_run([&](Run<kCount>& run, int cell, const Quantizers& of_run) {
      for (int component = 0; component < kCount; ++component) {
        const int at = component * buffer.cells + cell;
        prefetch(next_values + at);
        run.prediction[component] = predict<Real>(step, [&](int state) { return load<Real>(working_of(state) + at); });
      }
      run.quantizer = of_run.at(step, run.prediction, load_values(working_of(0), cell),
                                load_values(working_of(buffer.states - 1), cell));
    });
    for_each_run([&](Run<kCount>& run, int cell, const Quantizers& of_run) {
      take_values<TheRule>(run, load_values(values, cell), of_run.weights(), bound);
    });
    for (int component = 0; component < kCount; ++component) {
      const int plane = component * buffer.cells;
      CodePlane codes;
      for_each_run([&](Run<kCount>& run, int cell, const Quantizers&) {
        const Real limit = is_paper(TheRule)       ? Real(largest_code)
                           : TheRule == Rule::kLog ? Real(0.5F * coding.largest_step)
                                                   : 0.99F * run.allowed[component];
        const Candidate candidate = find_code<TheRule>(load<Real>(values + plane + cell), run.working[component],
                                                       run.prediction[component], run.quantizer[component], limit);
        run.code[component] = select(matters(cell), candidate.code, Real(0.F));
        run.is_allowed[component] = candidate.is_allowed;
      });
      for_each_run([&](Run<kCount>& run, int cell, const Quantizers&) {
        const auto [working_result, result] =
            check_code<TheRule>(run, component, load<Real>(values + plane + cell), matters(cell), codes, cell);
        store(reached + plane + cell, working_result);
        store(decoded + plane + cell, result);
      });
      if (!streams.empty()) {
        streams[coding.channel + component].add_plane(codes.cells.data(), codes.exact.data(), buffer.cells / kRowCells);
      }
    }
  }
}

void TileQuantizer::quantize_rows(int tile, int row_stride, std::span<PlaneWriter> streams) {
  first_cells_.clear();
  for (int cell = 0; cell < group_.buffer.cells; cell += kLanes<Real>) {
    if ((cell / kRowCells + tile) % row_stride == 0) {
      first_cells_.push_back(cell);
    }
  }
  const auto owned = group_.owned_cells(tile);
  for (const ChannelCoding& coding : coding_.channels()) {
    with_rule(coding.rule, [&]<Rule TheRule>() { quantize_channel<TheRule>(coding, tile, owned.data(), streams); });
  }
}

void TileQuantizer::quantize(int tile, std::span<PlaneWriter> streams) {
  for (std::size_t channel = 0; channel < streams.size(); ++channel) {
    streams[channel].add_bits(group_.buffer.step_codes[tile * streams.size() + channel], kStepCodeBits);
  }
  quantize_rows(tile, 1, streams);
}

void TileQuantizer::sample(int tile, int row_stride) { quantize_rows(tile, row_stride, {}); }

}  // namespace slowlight
