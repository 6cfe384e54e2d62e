#pragma once

#include <limits>

#include "codec/kernels/group_view.hpp"
#include "codec/kernels/plane_reader.hpp"

namespace slowlight {

/// The files of a request. An anchor that is wanted alone counts as the first.
enum RequestFile : std::uint8_t { kFirstAnchor, kLastAnchor, kGroupFile, kRequestFiles };

struct ChannelRange {
  int first = 0, end = std::numeric_limits<int>::max();

  SLOWLIGHT_INLINE bool contains(int channel) const { return channel >= first && channel < end; }
  bool operator==(const ChannelRange&) const = default;
};

/// A tile's planes in the first or the last state of a buffer.
struct AnchorPlace {
  int slot, state;
};

struct AnchorPlanes {
  GroupBuffer buffer;
  const AnchorPlace* places;
  std::size_t count;
  AxisFilters* filters;  ///< [place][channel]
};

/// Fills the anchors' planes with the distances in their streams, and the inner states with the codes in theirs. One
/// launch does both, since on a GPU it lasts as long as its longest stream.
struct DecodeStreams {
  static constexpr const char* kName = "decode streams";
  static constexpr bool kVectorized = false;
  using Scalar = float;

  std::array<const DecodingTables*, kRequestFiles> tables;
  const std::uint16_t* words;
  const StreamSpan* spans;  ///< [coded tile][channel], then one for each of the anchors' places
  const PredictionStep* steps;
  std::size_t coded_tiles;  ///< zero if there are no inner states
  ChannelRange channels;    ///< of the inner states
  AnchorPlanes anchors;
  int* failed;  ///< for each file, set if a stream does not end as it must
  /// One thread in so many takes a stream. Those of a warp wait for each other's branches, and a GPU has warps to
  /// spare.
  unsigned spacing;

  SLOWLIGHT_INLINE std::size_t code_streams() const { return coded_tiles * anchors.buffer.channels; }
  std::size_t size() const { return (code_streams() + anchors.count) * spacing; }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t thread) const {
    const std::size_t item = thread / spacing;
    if (item * spacing != thread) {
      return;
    }
    // Neighbouring threads take the same channel, whose streams are alike in length.
    if (item >= code_streams()) {
      decode_distances(item - code_streams());
    } else if (const auto channel = static_cast<int>(item / coded_tiles); channels.contains(channel)) {
      decode_codes(item % coded_tiles, channel);
    }
  }

 private:
  SLOWLIGHT_INLINE void decode_distances(std::size_t index) const {
    const GroupBuffer& buffer = anchors.buffer;
    const AnchorPlace place = anchors.places[index];
    const RequestFile file = place.state == 0 ? kFirstAnchor : kLastAnchor;
    PlaneReader reader(*tables[file], words, spans[code_streams() + index]);
    for (int channel = 0; channel < buffer.channels; ++channel) {
      for (std::uint8_t& filter : anchors.filters[index * buffer.channels + channel]) {
        filter = static_cast<std::uint8_t>(reader.bits(kFilterBits));
      }
      float* plane = buffer.values + buffer.plane(place.slot, place.state, channel);
      reader.read_plane<Held::kAsBits>(buffer.cells / kRowCells, plane, nullptr);
    }
    if (!reader.ended_cleanly()) {
      raise_flag(failed[file]);
    }
  }

  SLOWLIGHT_INLINE void decode_codes(std::size_t slot, int channel) const {
    const GroupBuffer& buffer = anchors.buffer;
    const std::size_t stream = slot * buffer.channels + channel;
    const int rows = buffer.cells / kRowCells;
    PlaneReader reader(*tables[kGroupFile], words, spans[stream]);
    buffer.step_codes[stream] = static_cast<std::uint8_t>(reader.bits(kStepCodeBits));
    for (int step = 0; step < buffer.states - 2; ++step) {
      const std::size_t first = buffer.plane(slot, steps[step].target, channel);
      reader.read_plane<Held::kAsValues>(rows, buffer.values + first, buffer.exact + first / kRowCells);
    }
    if (!reader.ended_cleanly()) {
      raise_flag(failed[kGroupFile]);
    }
  }
};

/// Turns those distances into values, one plane in each lane.
struct ApplyDistances {
  static constexpr const char* kName = "apply distances";
  static constexpr bool kVectorized = true;
  using Scalar = float;

  AnchorPlanes planes;

  SLOWLIGHT_INLINE std::size_t count() const { return planes.count * planes.buffer.channels; }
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
      const AnchorPlace place = planes.places[plane / buffer.channels];
      inputs[lane] = outputs[lane] =
          buffer.values + buffer.plane(place.slot, place.state, static_cast<int>(plane % buffer.channels));
    }
    walk_anchor_planes<Real>(filters, inputs, outputs, buffer.cells / kRowCells, [](Real distance, Real prediction) {
      const Real value = value_at_distance(prediction, distance);
      return AnchorCell<Real>{value, value};
    });
  }
};

/// A sweep needs one group's last anchor again as the next one's first. This hands it on, as [slot][channel][cell].
struct RelayAnchors {
  static constexpr const char* kName = "relay anchors";
  static constexpr bool kVectorized = true;
  using Scalar = float;

  GroupBuffer buffer;
  std::size_t tile_count;
  const int* earlier_slots;  ///< of each tile in `earlier`, or -1
  const float* earlier;
  float* later;  ///< null if no group follows

  SLOWLIGHT_INLINE std::size_t tile_values() const { return static_cast<std::size_t>(buffer.channels) * buffer.cells; }
  std::size_t size() const { return tile_count * tile_values(); }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t first) const {
    const std::size_t slot = first / tile_values();
    const std::size_t within = first - slot * tile_values();
    if (earlier_slots[slot] >= 0) {
      store(buffer.values + buffer.plane(slot, 0, 0) + within,
            load<Real>(earlier + earlier_slots[slot] * tile_values() + within));
    }
    if (later != nullptr) {
      store(later + first, load<Real>(buffer.values + buffer.plane(slot, buffer.states - 1, 0) + within));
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
