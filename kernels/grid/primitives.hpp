#pragma once

#include <cstddef>

namespace slowlight {

/// rho, u, three velocities and three field components, in that order.
inline constexpr int kChannels = 8;

/// Primitives on a device, as [tile][state][channel][cell].
struct PrimitiveTiles {
  const float* values;
  std::size_t tile_stride, state_stride;
  int tile_count;
  int state_count;
};

}  // namespace slowlight
