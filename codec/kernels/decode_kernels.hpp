#pragma once

#include "codec/kernels/group_view.hpp"
#include "codec/kernels/plane_reader.hpp"

namespace slowlight {

/// Compressed units on the device.
struct StreamsView {
  const DecodingTables* tables;
  const std::uint16_t* words;
  const StreamSpan* spans;
  int* failed;  ///< set if a stream does not end as it must
};

/// One state of each tile of a buffer.
struct AnchorPlanes {
  GroupBuffer buffer;
  int state;
  std::size_t tiles;
  AxisFilters* filters;  ///< [tile][channel]
};

/// Fills the planes with the distances in an anchor's streams.
struct DecodeDistances {
  static constexpr const char* kName = "decode distances";
  static constexpr bool kVectorized = false;
  using Scalar = float;

  StreamsView streams;
  AnchorPlanes planes;

  std::size_t size() const { return planes.tiles; }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t slot) const {
    const GroupBuffer& buffer = planes.buffer;
    PlaneReader reader(*streams.tables, streams.words, streams.spans[slot]);
    for (int channel = 0; channel < buffer.channels; ++channel) {
      for (std::uint8_t& filter : planes.filters[slot * buffer.channels + channel]) {
        filter = static_cast<std::uint8_t>(reader.bits(kFilterBits));
      }
      float* plane = buffer.values + buffer.plane(slot, planes.state, channel);
      const auto keep = [&](int cell, auto distance) { plane[cell] = std::bit_cast<float>(distance); };
      reader.read_plane(buffer.cells / kRowCells, keep, keep);
    }
    if (!reader.ended_cleanly()) {
      raise_flag(*streams.failed);
    }
  }
};

/// Turns those distances into values, one plane in each lane.
struct ApplyDistances {
  static constexpr const char* kName = "apply distances";
  static constexpr bool kVectorized = true;
  using Scalar = float;

  AnchorPlanes planes;

  SLOWLIGHT_INLINE std::size_t count() const { return planes.tiles * planes.buffer.channels; }
  std::size_t size() const { return (count() + kLaneAlignment - 1) / kLaneAlignment * kLaneAlignment; }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t first) const {
    if (first >= count()) {
      return;
    }
    const GroupBuffer& buffer = planes.buffer;
    PerLane<AxisFilters, Real> filters;
    PerLane<const float*, Real> inputs;
    PerLane<float*, Real> outputs;
    for (int lane = 0; lane < kLanes<Real>; ++lane) {
      const std::size_t plane = std::min(first + lane, count() - 1);  // spare lanes repeat the last, to the same effect
      filters[lane] = planes.filters[plane];
      inputs[lane] = outputs[lane] = buffer.values + buffer.plane(plane / buffer.channels, planes.state,
                                                                  static_cast<int>(plane % buffer.channels));
    }
    walk_anchor_planes<Real>(filters, inputs, outputs, buffer.cells / kRowCells, [](Real distance, Real prediction) {
      const Real value = value_at_distance(prediction, distance);
      return AnchorCell<Real>{value, value};
    });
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
      reader.read_plane(rows, keep_code, keep_value);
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
    static_assert(kLanes<Real> <= kRowCells);
    const std::size_t slot = first / buffer.cells;
    const auto cell = static_cast<int>(first % buffer.cells);
    with_rule(coding.rule, [&]<Rule TheRule>() {
      const std::uint8_t* exact = buffer.exact + (buffer.plane(slot, 0, coding.channel) + cell) / kRowCells;
      unsigned any_exact = 0;
      for (int state = 1; state < buffer.states - 1; ++state) {
        for (int component = 0; component < channels_of(TheRule); ++component) {
          any_exact |= exact[offset(state, component) / kRowCells];
          prefetch(buffer.values + buffer.plane(slot, state, coding.channel + component) + cell + 16);
        }
      }
      if (any_exact != 0) {
        apply<TheRule, true, Real>(slot, cell);
      } else {
        apply<TheRule, false, Real>(slot, cell);
      }
    });
  }

 private:
  SLOWLIGHT_INLINE unsigned offset(int state, int component) const {
    return state * buffer.state_stride() + component * buffer.cells;
  }

  /// Works in place: the cells hold working values until the end.
  template <Rule TheRule, bool AnyExact, class Real>
  SLOWLIGHT_INLINE void apply(std::size_t slot, int cell) const {
    using Quantizers = CellQuantizers<TheRule, Real>;
    using Values = typename Quantizers::Values;
    constexpr int kCount = Quantizers::kCount;
    const Quantizers quantizers(coding, tiles[slot], cell, buffer.step_codes + slot * buffer.channels);
    const int last_state = buffer.states - 1;
    const std::size_t origin = buffer.plane(slot, 0, coding.channel) + cell;
    float* values = buffer.values + origin;
    const std::uint8_t* exact = buffer.exact + origin / kRowCells;
    // Gives `as_exact()` in the lanes that hold a value, and `as_coded` in the others.
    const auto choose = [&](int state, int component, const auto& as_exact, Real as_coded) {
      const bool may_be_exact = AnyExact && state != 0 && state != last_state;
      const unsigned bits = may_be_exact ? exact[offset(state, component) / kRowCells] >> (cell % kRowCells) : 0;
      return bits == 0 ? as_coded
                       : select(from_lanes<Real>([&](int lane) { return static_cast<float>(bits >> lane & 1); }) > 0.F,
                                as_exact(), as_coded);
    };

    std::array<Values, 2> anchors;
    std::array<Values, 2> ends;
    for (int end = 0; end < 2; ++end) {
      for (int component = 0; component < kCount; ++component) {
        anchors[end][component] = load<Real>(values + offset(end * last_state, component));
        ends[end][component] = to_working<TheRule>(anchors[end][component]);
        store(values + offset(end * last_state, component), ends[end][component]);
      }
    }
    for (int index = 0; index < last_state - 1; ++index) {
      const PredictionStep step = coding.steps[index];
      Values prediction;
      SLOWLIGHT_UNROLL
      for (int component = 0; component < kCount; ++component) {
        prediction[component] = predict<Real>(step, [&](int state) {
          const Real held = load<Real>(values + offset(state, component));
          return choose(state, component, [&] { return to_working<TheRule>(held); }, held);
        });
      }
      const auto quantizer = quantizers.at(step, prediction, ends[0], ends[1]);
      SLOWLIGHT_UNROLL
      for (int component = 0; component < kCount; ++component) {
        float* target = values + offset(step.target, component);
        const Real held = load<Real>(target);
        store(target, choose(
                          step.target, component, [&] { return held; },
                          apply_code<TheRule>(prediction[component], held, quantizer[component])));
      }
    }
    for (int state = 1; is_logarithmic(TheRule) && state < last_state; ++state) {
      const Real held = load<Real>(values + offset(state, 0));
      store(values + offset(state, 0), choose(state, 0, [&] { return held; }, to_value<TheRule>(held)));
    }
    for (int component = 0; component < kCount; ++component) {
      store(values + offset(0, component), anchors[0][component]);
      store(values + offset(last_state, component), anchors[1][component]);
    }
  }
};

}  // namespace slowlight
