#pragma once

#include "codec/kernels/rules.hpp"
#include "kernels/grid/tiling.hpp"

namespace slowlight {

/// Some tiles through the states of one group, as [tile][state][channel][cell].
///
/// While coding, the cells of the inner states hold codes, except that one whose bit in `exact` is set holds its value.
struct GroupBuffer {
  float* values;
  std::uint8_t* exact;       ///< one bit for each value
  std::uint8_t* step_codes;  ///< [tile][channel]
  int states, channels, cells;

  /// Padded by a cache line, or all the states of a cell would compete for one set of the cache.
  SLOWLIGHT_INLINE int state_stride() const { return channels * cells + 16; }
  SLOWLIGHT_INLINE std::size_t tile_stride() const { return static_cast<std::size_t>(states) * state_stride(); }
  SLOWLIGHT_INLINE std::size_t plane(std::size_t slot, int state, int channel) const {
    return (slot * states + state) * state_stride() + channel * cells;
  }
};

/// The regions that share one of the paper's scales. A cell's region is the sum of one term for each axis.
struct ScaleMap {
  const float* scales;  ///< [state][region], of one channel
  const int* terms;     ///< for the cells of the three axes in turn, with the tiles' overhang
  int regions;

  /// `first` is the tile's first cell.
  SLOWLIGHT_INLINE int region_of(const Tiling& tiling, const Index3& first, int cell) const {
    const int* rows = terms + tiling.tiles_along(0) * kRowCells;
    const int* sheets = rows + tiling.tiles_along(1) * kRowsPerSheet;
    const int row = cell / kRowCells;
    return terms[first[0] + cell % kRowCells] + rows[first[1] + row % kRowsPerSheet] +
           sheets[first[2] + row / kRowsPerSheet];
  }
};

/// How one channel, or one vector, of a part is coded through a group.
struct ChannelCoding {
  Rule rule;
  int channel;
  Tiling tiling;
  const PredictionStep* steps;  ///< one for each inner state
  float largest_step;
  const float* weights;  ///< kVector: sqrt(g_ii) as [layer][component][tile row][tile column][cell of one sheet]
  int weight_layers;     ///< one for each block, or one for all
  ScaleMap scale_map;    ///< the paper's rules
};

template <class Real>
SLOWLIGHT_INLINE std::array<Real, 3> metric_weights(const ChannelCoding& coding, int tile, int cell) {
  const int sheets = coding.tiling.tiles_along(0) * coding.tiling.tiles_along(1);
  std::size_t layer = 0;
  if (coding.weight_layers > 1) {
    const int depth = coding.tiling.cells[2];
    layer = std::min(tile / sheets * coding.tiling.tile_size[2] + cell / kSheetCells, depth - 1) /
            (depth / coding.weight_layers);
  }
  const float* first = coding.weights + (layer * 3 * sheets + tile % sheets) * kSheetCells + cell % kSheetCells;
  return {load<Real>(first), load<Real>(first + sheets * kSheetCells), load<Real>(first + 2 * sheets * kSheetCells)};
}

/// The quantizers of some neighbouring cells of one tile.
template <Rule TheRule, class Real>
class CellQuantizers {
 public:
  static constexpr int kCount = channels_of(TheRule);
  using Values = std::array<Real, kCount>;

  SLOWLIGHT_INLINE CellQuantizers(const ChannelCoding& coding, int tile, int cell, const std::uint8_t* step_codes)
      : coding_(coding) {
    for (int component = 0; component < kCount; ++component) {
      shares_[component] = step_share(step_codes[coding.channel + component]);
    }
    const Tiling& tiling = coding.tiling;
    if constexpr (TheRule == Rule::kVector) {
      weights_ = metric_weights<Real>(coding, tile, cell);
      for (int component = 0; component < 3; ++component) {
        per_weights_[component] = 1.F / weights_[component];
      }
    } else if constexpr (is_paper(TheRule)) {
      const Index3 first = tiling.first_cell(tile);
      for (int lane = 0; lane < kLanes<Real>; ++lane) {
        regions_[lane] = coding.scale_map.region_of(tiling, first, cell + lane);
      }
    }
  }

  SLOWLIGHT_INLINE const Values& weights() const { return weights_; }

  /// `first` and `last` are the anchors' working values.
  SLOWLIGHT_INLINE std::array<Quantizer<Real>, kCount> at(const PredictionStep& step, const Values& prediction,
                                                          const Values& first, const Values& last) const {
    std::array<Quantizer<Real>, kCount> result{};
    if constexpr (TheRule == Rule::kVector) {
      const Real length = weighted_length(prediction, weights_);
      for (int component = 0; component < 3; ++component) {
        result[component].step =
            relative_step(coding_.largest_step, shares_[component], step) * length * per_weights_[component];
      }
    } else if constexpr (TheRule == Rule::kLog) {
      result[0].step = relative_step(coding_.largest_step, shares_[0], step);
    } else if constexpr (is_paper(TheRule)) {
      const float* scales =
          coding_.scale_map.scales + static_cast<std::size_t>(step.target) * coding_.scale_map.regions;
      result[0].step = from_lanes<Real>([&](int lane) { return scales[regions_[lane]]; });
      result[0].line = straight_line(first[0], last[0], step.line_weight);
    } else {
      result[0].lattice_step = coding_.largest_step;
    }
    return result;
  }

 private:
  const ChannelCoding& coding_;
  std::array<float, kCount> shares_;
  Values weights_{}, per_weights_{};
  PerLane<int, Real> regions_{};
};

/// Calls `body.template operator()<rule>()`.
template <class Body>
SLOWLIGHT_INLINE void with_rule(Rule rule, const Body& body) {
  switch (rule) {
    case Rule::kLog:
      return body.template operator()<Rule::kLog>();
    case Rule::kVector:
      return body.template operator()<Rule::kVector>();
    case Rule::kSigned:
      return body.template operator()<Rule::kSigned>();
    case Rule::kWhole:
      return body.template operator()<Rule::kWhole>();
    case Rule::kPaperLog:
      return body.template operator()<Rule::kPaperLog>();
    case Rule::kPaperLinear:
      return body.template operator()<Rule::kPaperLinear>();
  }
}

}  // namespace slowlight
