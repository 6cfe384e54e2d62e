#pragma once

#include "kernels/grid/primitives.hpp"
#include "kernels/platform/lanes.hpp"

namespace slowlight {

/// Copies some channels from one set of tiles to another, through all their states.
struct GatherCells {
  static constexpr const char* kName = "gather cells";
  static constexpr bool kVectorized = false;
  using Scalar = float;

  PrimitiveTiles source;
  const int* origins;  ///< for each cell of the target, its tile and cell in the source; null if they are the same
  float* target;
  std::size_t tile_stride, state_stride;  ///< of the target
  std::size_t tile_count;
  int channels;
  int source_cells, target_cells;  ///< of a tile

  std::size_t size() const { return tile_count * target_cells; }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t item) const {
    const std::size_t origin = origins != nullptr ? origins[item] : item;
    const float* from = source.values + origin / source_cells * source.tile_stride + origin % source_cells;
    float* to = target + item / target_cells * tile_stride + item % target_cells;
    for (int state = 0; state < source.state_count; ++state) {
      for (int channel = 0; channel < channels; ++channel) {
        to[state * state_stride + channel * target_cells] = from[state * source.state_stride + channel * source_cells];
      }
    }
  }
};

}  // namespace slowlight
