#pragma once

#include "codec/encode/part_group.hpp"

namespace slowlight {

/// Finds the codes of one tile in closed loop, and checks every value that they decode to. Those that would miss their
/// bound are kept exactly.
class TileQuantizer {
 public:
  TileQuantizer(const PartGroup& group, const DeviceCoding& coding);

  void quantize(int tile);
  /// What the inner states will decode to, as [state][channel][cell].
  const float* decoded() const { return decoded_.data(); }
  /// Replaces the tile's values in the group's buffer with its codes.
  void commit(int tile) const;

 private:
  template <Rule TheRule>
  void quantize_cells(const ChannelCoding& coding, int tile, int cell, const float* owned);

  const PartGroup& group_;
  const DeviceCoding& coding_;
  std::vector<float> decoded_, codes_, working_;
  std::vector<std::uint8_t> exact_;
};

}  // namespace slowlight
