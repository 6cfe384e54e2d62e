#include "fluid/dumps/mesh_part.hpp"

#include <algorithm>

namespace slowlight {

std::vector<MeshPart> mesh_parts(const DumpLayout& layout) {
  const BlockLayout& blocks = layout.blocks;
  std::vector<MeshPart> parts;
  const auto add = [&](MeshPart::Kind kind, std::vector<ChannelPlace> channels, const Index3& size) {
    parts.push_back(
        {kind, std::move(channels), size,
         default_tiling({size[0] * blocks.counts[0], size[1] * blocks.counts[1], size[2] * blocks.counts[2]})});
  };
  const std::vector primitives(layout.primitives.begin(), layout.primitives.end());
  const Index3& stored = layout.fields[primitives[0].field].block_size;
  add(MeshPart::Kind::kFluid, primitives,
      {stored[0] - 2 * blocks.ghosts[0], stored[1] - 2 * blocks.ghosts[1], stored[2] - 2 * blocks.ghosts[2]});
  if (blocks.ghosts != Index3{}) {
    add(MeshPart::Kind::kGhosts, primitives, stored);
  }
  for (int field = 0; field < std::ssize(layout.fields); ++field) {
    std::vector<ChannelPlace> channels;
    for (int component = 0; component < layout.fields[field].components; ++component) {
      if (std::ranges::find(primitives, ChannelPlace{field, component}) == primitives.end()) {
        channels.push_back({field, component});
      }
    }
    if (!channels.empty()) {
      add(MeshPart::Kind::kOther, std::move(channels), layout.fields[field].block_size);
    }
  }
  return parts;
}

TileCells::TileCells(const BlockLayout& blocks, const MeshPart& part, int tile)
    : blocks_(blocks), only_ghosts_(part.kind == MeshPart::Kind::kGhosts), is_plain_(!only_ghosts_) {
  const Index3 first = part.tiling.first_cell(tile);
  for (int axis = 0; axis < 3; ++axis) {
    const int size = part.block_size[axis];
    const int ghosts = blocks.ghosts[axis];
    for (int n = 0; n < part.tiling.tile_size[axis]; ++n) {
      const int cell = std::min(first[axis] + n, part.tiling.cells[axis] - 1);
      const int within = cell % size;
      places_[axis][n] = {cell / size, within + (part.kind == MeshPart::Kind::kFluid ? ghosts : 0),
                          cell == first[axis] + n, within < ghosts || within >= size - ghosts};
      is_plain_ = is_plain_ && places_[axis][n].in_grid;
    }
  }
  is_plain_ = is_plain_ && places_[0].front().block == places_[0].back().block;
}

bool TileCells::owns(int cell) const {
  const auto [i, j, k] = places_of(cell);
  return i->in_grid && j->in_grid && k->in_grid && (!only_ghosts_ || i->is_ghost || j->is_ghost || k->is_ghost);
}

}  // namespace slowlight
