#pragma once

#include "fluid/readers/dump_header.hpp"

namespace slowlight {

/// Some channels of a dump, seen as one grid of tiles: its blocks side by side.
struct MeshPart {
  enum class Kind : std::uint8_t {
    kFluid,   ///< the eight primitives, without ghost zones
    kGhosts,  ///< their ghost zones
    kOther,   ///< one more field, as stored
  };

  Kind kind;
  std::vector<ChannelPlace> channels;
  Index3 block_size;  ///< in this grid
  Tiling tiling;

  int channel_count() const { return static_cast<int>(channels.size()); }
};

/// Between them, the parts hold every value of every field once. The fluid comes first.
std::vector<MeshPart> mesh_parts(const DumpLayout& layout);

/// Where the cells of one tile lie among a dump's blocks. Cells that overhang the grid repeat the last.
class TileCells {
 public:
  TileCells(const BlockLayout& blocks, const MeshPart& part, int tile);

  /// False for cells that overhang, or that belong to another part.
  bool owns(int cell) const;
  /// Of a cell's first component, in values.
  std::size_t offset(const FieldLayout& field, int cell) const;
  /// Whether the tile owns all its cells, and each row lies in one block.
  bool is_plain() const { return is_plain_; }
  /// For a plain tile.
  bool has_sheets_in_one_block() const { return places_[1].front().block == places_[1].back().block; }

 private:
  struct Place {
    int block, cell;
    bool in_grid, is_ghost;
  };
  std::array<const Place*, 3> places_of(int cell) const {
    return {&places_[0][cell % 8], &places_[1][cell / 8 % 8], &places_[2][cell / 64]};
  }

  const BlockLayout& blocks_;
  bool only_ghosts_;
  bool is_plain_;
  std::array<std::array<Place, 8>, 3> places_{};
};

inline std::size_t TileCells::offset(const FieldLayout& field, int cell) const {
  const auto [i, j, k] = places_of(cell);
  return blocks_.block_at[(k->block * blocks_.counts[1] + j->block) * blocks_.counts[0] + i->block] *
             field.block_stride +
         i->cell * field.cell_strides[0] + j->cell * field.cell_strides[1] + k->cell * field.cell_strides[2];
}

}  // namespace slowlight
