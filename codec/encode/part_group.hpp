#pragma once

#include "codec/format/device_coding.hpp"

namespace slowlight {

/// One part's values through one group, on the host, while it is being encoded.
struct PartGroup {
  const Manifest& manifest;
  const MeshPart& part;
  GroupBuffer buffer;
  std::span<const double> times_tg;
  const std::vector<PredictionStep>& steps;
  std::vector<bool> is_present;  ///< for each state; some dumps lack some fields
  int threads;

  int tiles() const { return part.tiling.tile_count(); }
  /// For each cell, 1 if it will be read back and 0 if not.
  std::array<float, kMostTileCells> owned_cells(int tile) const {
    const TileCells cells(manifest.layout.blocks, part, tile);
    std::array<float, kMostTileCells> owned{};
    for (int cell = 0; cell < buffer.cells; ++cell) {
      owned[cell] = cells.is_plain() || cells.owns(cell) ? 1 : 0;
    }
    return owned;
  }
};

}  // namespace slowlight
