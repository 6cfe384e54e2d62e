#pragma once

#include <map>
#include <vector>

#include "base/errors.hpp"
#include "kernels/grid/tiling.hpp"

namespace slowlight {

inline constexpr std::size_t kMostCells = std::size_t{1} << 30;
inline constexpr std::size_t kMostBlocks = std::size_t{1} << 20;

struct LeafBlock {
  int level;
  Index3 location;  ///< in blocks of its own level

  bool operator==(const LeafBlock&) const = default;
};

struct BlockCell {
  int block;
  Index3 cell;
};

struct MeshOverlap : FileFault {
  MeshOverlap() : FileFault("two of its blocks overlap") {}
};
struct MeshGap : FileFault {
  MeshGap() : FileFault("its blocks leave a gap in its grid") {}
};

/// Blocks of equal numbers of cells, which fill a root grid once. Each level halves every axis that has more than one
/// cell. Positions are in cells of the root grid, counted from its corner.
class BlockMesh {
 public:
  /// For each axis that is stretched, [block][face].
  using Faces = std::array<std::vector<double>, 3>;
  /// As BlockNode, with splits in blocks of the finest level. A child beyond the grid is zero.
  struct Node {
    Index3 split;
    std::array<int, 8> children{};
  };

  /// Throws a FileFault unless the blocks fill the grid exactly once, within the limits.
  BlockMesh(const Index3& root_cells, const Index3& block_size, std::vector<LeafBlock> leaves, const Faces& faces = {});

  const Index3& block_size() const { return block_size_; }
  const std::vector<LeafBlock>& leaves() const { return leaves_; }
  const std::vector<Node>& nodes() const { return nodes_; }
  int block_count() const { return static_cast<int>(leaves_.size()); }
  int finest_level() const { return finest_level_; }
  /// log2 of the cells into which that many levels cut one.
  int halvings(int axis, int levels) const { return root_cells_[axis] > 1 ? levels : 0; }
  int cells_along(int axis, int level) const { return root_cells_[axis] << halvings(axis, level); }
  /// Among all the cells of the block's level.
  int first_cell(int block, int axis) const { return leaves_[block].location[axis] * block_size_[axis]; }
  bool is_stretched(int axis) const { return !faces_[axis].empty(); }

  /// The leaf cell that holds the low corner of a cell of some level. It is quicker if `guess` is its block.
  BlockCell leaf_cell(int level, const Index3& cell, int guess = 0) const;
  /// The low face of a cell of some level, which may lie one beyond the grid.
  double face(int axis, int level, int cell) const;
  double centre(int axis, int level, int cell) const {
    return (face(axis, level, cell) + face(axis, level, cell + 1)) / 2;
  }
  double centre_in_block(int axis, int block, int cell) const {
    return centre(axis, leaves_[block].level, first_cell(block, axis) + cell);
  }

  bool operator==(const BlockMesh& other) const {
    return leaves_ == other.leaves_ && block_size_ == other.block_size_ && faces_ == other.faces_;
  }

 private:
  void check_limits() const;
  void insert(int block, int depth);
  void require_no_gap() const;
  void keep_faces(int axis, const std::vector<double>& faces);
  double face_within_grid(int axis, int finest_cell) const;

  Index3 root_cells_, block_size_;
  std::vector<LeafBlock> leaves_;
  int finest_level_ = 0;
  std::vector<Node> nodes_;
  std::array<std::map<int, double>, 3> faces_;  ///< by their numbers at the finest level
};

}  // namespace slowlight
