#pragma once

#include "codec/encode/part_group.hpp"
#include "codec/encode/plane_writer.hpp"

namespace slowlight {

/// Finds the codes of one tile in closed loop, and checks every value that they decode to. Those that would miss their
/// bound are kept exactly.
class TileQuantizer {
 public:
  TileQuantizer(const PartGroup& group, const DeviceCoding& coding);

  /// Writes a stream for each channel.
  void quantize(int tile, std::span<PlaneWriter> streams);
  /// Only finds what one row in `row_stride` will decode to.
  void sample(int tile, int row_stride);

  /// The first of each run of lanes that was quantized.
  const std::vector<int>& first_cells() const { return first_cells_; }
  /// What those cells of the inner states will decode to, as [state][channel][cell].
  const float* decoded() const { return decoded_.data(); }

 private:
  void quantize_rows(int tile, int row_stride, std::span<PlaneWriter> streams);
  template <Rule TheRule>
  void quantize_channel(const ChannelCoding& coding, int tile, const float* owned, std::span<PlaneWriter> streams);

  const PartGroup& group_;
  const DeviceCoding& coding_;
  std::vector<int> first_cells_;
  std::vector<float> decoded_, working_;
};

}  // namespace slowlight
