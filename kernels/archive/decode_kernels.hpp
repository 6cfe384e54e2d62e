#pragma once

#include "kernels/archive/group_view.hpp"
#include "kernels/archive/plane_reader.hpp"

namespace slowlight {

/// Compressed units on the device.
struct StreamsView {
  const DecodingTables* tables;
  const std::uint16_t* words;
  const StreamSpan* spans;
  int* failed;  ///< set if a stream does not end as it must
};

/// Fills one state of each tile from an anchor's stream.
struct DecodeAnchors {
  static constexpr const char* kName = "decode anchors";
  static constexpr bool kVectorized = false;
  using Scalar = float;

  StreamsView streams;
  GroupBuffer buffer;
  int state;
  std::size_t tiles;

  std::size_t size() const { return tiles; }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t slot) const {
    PlaneReader reader(*streams.tables, streams.words, streams.spans[slot]);
    const int rows = buffer.cells / kRowCells;
    for (int channel = 0; channel < buffer.channels; ++channel) {
      std::array<int, 3> filters{};
      for (int& filter : filters) {
        filter = static_cast<int>(reader.bits(kFilterBits));
      }
      float* plane = buffer.values + buffer.plane(slot, state, channel);
      // Each cell holds its distance until it is replaced by its value.
      const auto keep = [&](int cell, auto distance) { plane[cell] = std::bit_cast<float>(distance); };
      const bool any_distance = reader.read_plane(rows, keep, keep);
      walk_anchor_plane(filters, plane, rows, [&](int cell, float prediction) {
        const std::uint32_t distance = any_distance ? std::bit_cast<std::uint32_t>(plane[cell]) : 0;
        plane[cell] = std::bit_cast<float>(reflect_negatives(float_rank(prediction) + distance));
      });
    }
    if (!reader.ended_cleanly()) {
      raise_flag(*streams.failed);
    }
  }
};

/// Fills the inner states of each tile and channel with the codes of its stream.
struct DecodeCodes {
  static constexpr const char* kName = "decode codes";
  static constexpr bool kVectorized = false;
  using Scalar = float;

  StreamsView streams;
  GroupBuffer buffer;
  const PredictionStep* steps;
  std::size_t tiles;

  std::size_t size() const { return tiles * buffer.channels; }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t item) const {
    // Neighbouring threads take the same channel, whose streams are alike in length.
    const std::size_t slot = item % tiles;
    const auto channel = static_cast<int>(item / tiles);
    const std::size_t stream = slot * buffer.channels + channel;
    const int rows = buffer.cells / kRowCells;
    PlaneReader reader(*streams.tables, streams.words, streams.spans[stream]);
    buffer.step_codes[stream] = static_cast<std::uint8_t>(reader.bits(kStepCodeBits));
    for (int step = 0; step < buffer.states - 2; ++step) {
      const std::size_t first = buffer.plane(slot, steps[step].target, channel);
      float* plane = buffer.values + first;
      std::uint8_t* exact = buffer.exact + first / kRowCells;
      for (int row = 0; row < rows; ++row) {
        exact[row] = 0;
      }
      const auto keep_code = [&](int cell, std::int32_t code) { plane[cell] = static_cast<float>(code); };
      const auto keep_value = [&](int cell, std::uint32_t bits) {
        plane[cell] = std::bit_cast<float>(bits);
        exact[cell / kRowCells] |= 1U << (cell % kRowCells);
      };
      if (!reader.read_plane(rows, keep_code, keep_value)) {
        for (int cell = 0; cell < rows * kRowCells; ++cell) {
          plane[cell] = 0;
        }
      }
    }
    if (!reader.ended_cleanly()) {
      raise_flag(*streams.failed);
    }
  }
};

/// Turns the codes of one channel, or one vector, into values.
struct ApplyCodes {
  static constexpr const char* kName = "apply codes";
  static constexpr bool kVectorized = true;
  using Scalar = float;

  GroupBuffer buffer;
  ChannelCoding coding;
  const int* tiles;
  std::size_t tile_count;

  std::size_t size() const { return tile_count * buffer.cells; }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t first) const {
    with_rule(coding.rule, [&]<Rule TheRule>() {
      apply<TheRule, Real>(first / buffer.cells, static_cast<int>(first % buffer.cells));
    });
  }

 private:
  template <Rule TheRule, class Real>
  SLOWLIGHT_INLINE void apply(std::size_t slot, int cell) const {
    static_assert(kLanes<Real> <= kRowCells);
    using Quantizers = CellQuantizers<TheRule, Real>;
    constexpr int kCount = Quantizers::kCount;
    const Quantizers quantizers(coding, tiles[slot], cell, buffer.step_codes + slot * buffer.channels);
    const int last_state = buffer.states - 1;
    const std::size_t origin = buffer.plane(slot, 0, coding.channel) + cell;
    const int state_stride = buffer.channels * buffer.cells;
    float* values = buffer.values + origin;
    const std::uint8_t* exact = buffer.exact + origin / kRowCells;
    const auto offset = [&](int state, int component) {
      return static_cast<unsigned>(state * state_stride + component * buffer.cells);
    };
    // Gives `as_exact` in the lanes that hold a value, and `as_coded` in the others.
    const auto choose = [&](unsigned at, const auto& as_exact, Real as_coded) {
      const unsigned bits = exact[at / kRowCells] >> (cell % kRowCells) & ((1U << kLanes<Real>)-1);
      if (bits == 0) [[likely]] {
        return as_coded;
      }
      const Real is_exact = from_lanes<Real>([&](int lane) { return static_cast<float>(bits >> lane & 1); });
      return select(is_exact > 0.F, as_exact(), as_coded);
    };

    typename Quantizers::Values first;
    typename Quantizers::Values last;
    for (int component = 0; component < kCount; ++component) {
      first[component] = to_working<TheRule>(load<Real>(values + offset(0, component)));
      last[component] = to_working<TheRule>(load<Real>(values + offset(last_state, component)));
    }
    for (int index = 0; index < last_state - 1; ++index) {
      const PredictionStep& step = coding.steps[index];
      typename Quantizers::Values prediction;
      for (int component = 0; component < kCount; ++component) {
        prediction[component] = predict<Real>(step, [&](int state) {
          if (state == 0 || state == last_state) {
            return state == 0 ? first[component] : last[component];
          }
          const Real held = load<Real>(values + offset(state, component));
          return choose(
              offset(state, component), [&] { return to_working<TheRule>(held); }, held);
        });
      }
      const auto quantizer = quantizers.at(step, prediction, first, last);
      for (int component = 0; component < kCount; ++component) {
        const unsigned at = offset(step.target, component);
        const Real held = load<Real>(values + at);
        store(values + at,
              choose(
                  at, [&] { return held; }, apply_code<TheRule>(prediction[component], held, quantizer[component])));
      }
    }
    for (int state = 1; is_logarithmic(TheRule) && state < last_state; ++state) {
      const Real held = load<Real>(values + offset(state, 0));
      store(values + offset(state, 0), choose(
                                           offset(state, 0), [&] { return held; }, to_value<TheRule>(held)));
    }
  }
};

}  // namespace slowlight
