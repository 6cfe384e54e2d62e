#include "fluid/grid/block_mesh.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace slowlight {
namespace {

int child_at(const BlockMesh::Node& node, const Index3& place) {
  return (place[0] >= node.split[0] ? 1 : 0) + (place[1] >= node.split[1] ? 2 : 0) +
         (place[2] >= node.split[2] ? 4 : 0);
}

}  // namespace

BlockMesh::BlockMesh(const Index3& root_cells, const Index3& block_size, std::vector<LeafBlock> leaves,
                     const Faces& faces)
    : root_cells_(root_cells), block_size_(block_size), leaves_(std::move(leaves)) {
  check_limits();
  finest_level_ = std::ranges::max(leaves_, {}, &LeafBlock::level).level;
  int most_root_blocks = 2;
  for (int axis = 0; axis < 3; ++axis) {
    most_root_blocks = std::max(most_root_blocks, root_cells_[axis] / block_size_[axis]);
  }
  const int depth = static_cast<int>(std::bit_width(static_cast<unsigned>(most_root_blocks - 1))) + finest_level_;
  const int half = 1 << (depth - 1);
  nodes_.push_back({{half, half, half}});
  for (int block = 0; block < block_count(); ++block) {
    insert(block, depth);
  }
  require_no_gap();
  for (int axis = 0; axis < 3; ++axis) {
    keep_faces(axis, faces[axis]);
  }
}

void BlockMesh::check_limits() const {
  for (int axis = 0; axis < 3; ++axis) {
    if (root_cells_[axis] < 1 || root_cells_[axis] > 1 << 16 || block_size_[axis] < 1 ||
        root_cells_[axis] % block_size_[axis] != 0) {
      throw FileFault(fmt::format("its blocks of {} cells do not divide a grid of {}", fmt::join(block_size_, " x "),
                                  fmt::join(root_cells_, " x ")));
    }
  }
  constexpr int kMostFaceCells = 1 << 21;  // so that single precision can number a block's ghost cells
  const auto padded = [&](int axis) { return (block_size_[axis] + 7) / 8 * 8; };
  const double stored_cells = 1.0 * padded(0) * padded(1) * block_size_[2] * static_cast<double>(leaves_.size());
  if (leaves_.empty() || leaves_.size() > kMostBlocks || stored_cells > kMostCells ||
      volume(block_size_) / std::ranges::min(block_size_) > kMostFaceCells) {
    throw FileFault(
        fmt::format("its {} blocks of {} cells are none, or beyond the limits of 2^20 blocks and 2^30 cells",
                    leaves_.size(), fmt::join(block_size_, " x ")));
  }
  constexpr int kMostLevels = 20;
  for (const LeafBlock& leaf : leaves_) {
    if (leaf.level < 0 || leaf.level > kMostLevels ||
        std::int64_t{std::ranges::max(root_cells_)} << leaf.level > 1 << 28) {
      throw FileFault(fmt::format(
          "one of its blocks has the level {}, and the limits are {} levels and 2^28 of the finest cells along an axis",
          leaf.level, kMostLevels));
    }
    for (int axis = 0; axis < 3; ++axis) {
      if (leaf.location[axis] < 0 || leaf.location[axis] >= cells_along(axis, leaf.level) / block_size_[axis]) {
        throw FileFault("one of its blocks lies outside its grid");
      }
    }
  }
}

void BlockMesh::insert(int block, int depth) {
  const int coarseness = finest_level_ - leaves_[block].level;
  Index3 place = leaves_[block].location;
  std::ranges::for_each(place, [&](int& along) { along <<= coarseness; });
  int node = 0;
  for (int bit = depth - 1; bit > coarseness; --bit) {
    const int child = child_at(nodes_[node], place);
    if (nodes_[node].children[child] == 0) {
      nodes_[node].children[child] = static_cast<int>(nodes_.size());
      const auto middle = [&](int axis) { return (place[axis] >> bit << bit) + (1 << (bit - 1)); };
      nodes_.push_back({{middle(0), middle(1), middle(2)}});
    }
    node = nodes_[node].children[child];
    if (node < 0) {
      break;
    }
  }
  if (node < 0 || std::exchange(nodes_[node].children[child_at(nodes_[node], place)], ~block) != 0) {
    throw MeshOverlap();
  }
}

void BlockMesh::require_no_gap() const {
  for (const Node& node : nodes_) {
    for (int child = 0; child < 8; ++child) {
      bool is_in_grid = true;
      for (int axis = 0; axis < 3; ++axis) {
        is_in_grid = is_in_grid && ((child >> axis & 1) == 0 ||
                                    node.split[axis] < cells_along(axis, finest_level_) / block_size_[axis]);
      }
      if (is_in_grid && node.children[child] == 0) {
        throw MeshGap();
      }
    }
  }
}

void BlockMesh::keep_faces(int axis, const std::vector<double>& faces) {
  const std::size_t count = block_size_[axis] + 1;
  for (std::size_t at = 0; at < faces.size(); ++at) {
    const auto block = static_cast<int>(at / count);
    const int cell = first_cell(block, axis) + static_cast<int>(at % count);
    faces_[axis].try_emplace(cell << halvings(axis, finest_level_ - leaves_[block].level), faces[at]);
  }
  // A kernel's table for a block has as many bins as the block has room for its narrowest cell.
  constexpr double kLeastWidth = 1e-4;
  const auto is_fault = [&](const auto& low, const auto& high) {
    const double even = std::ldexp(high.first - low.first, -halvings(axis, finest_level_));
    return !(high.second - low.second > kLeastWidth * even) || !std::isfinite(high.second + low.second);
  };
  if (std::ranges::adjacent_find(faces_[axis], is_fault) != faces_[axis].end()) {
    throw FileFault(fmt::format("its faces along x{} do not rise, or a cell is under {:g} of the mean width", axis + 1,
                                kLeastWidth));
  }
}

BlockCell BlockMesh::leaf_cell(int level, const Index3& cell, int guess) const {
  Index3 finest{};
  for (int axis = 0; axis < 3; ++axis) {
    finest[axis] = cell[axis] << halvings(axis, finest_level_ - level);
  }
  BlockCell found{};
  const auto lies_in = [&](int block) {
    bool is_inside = true;
    found.block = block;
    for (int axis = 0; axis < 3; ++axis) {
      found.cell[axis] = (finest[axis] >> (finest_level_ - leaves_[block].level)) - first_cell(block, axis);
      is_inside = is_inside && found.cell[axis] >= 0 && found.cell[axis] < block_size_[axis];
    }
    return is_inside;
  };
  if (!lies_in(guess)) {
    const Index3 place{finest[0] / block_size_[0], finest[1] / block_size_[1], finest[2] / block_size_[2]};
    int node = 0;
    do {
      node = nodes_[node].children[child_at(nodes_[node], place)];
    } while (node > 0);
    ensure(node < 0 && lies_in(~node), "a cell lies outside its mesh");
  }
  return found;
}

/// A face that no block has, as that of a ghost cell in a coarser neighbour, is on the parabola through three near it.
double BlockMesh::face_within_grid(int axis, int finest_cell) const {
  const std::map<int, double>& known = faces_[axis];
  const auto above = known.lower_bound(finest_cell);
  if (above->first == finest_cell) {
    return above->second;
  }
  const auto below = std::prev(above);
  const auto slope = [](auto a, auto b) { return (b->second - a->second) / (b->first - a->first); };
  const auto third = below != known.begin() ? std::prev(below) : std::next(above);
  const double bend =
      third == known.end() ? 0 : (slope(below, above) - slope(third, below)) / (above->first - third->first);
  const double mean_slope = slope(below, above) + bend * (finest_cell - above->first);
  return below->second +
         std::clamp(mean_slope / slope(below, above), 0.5, 1.5) * slope(below, above) * (finest_cell - below->first);
}

double BlockMesh::face(int axis, int level, int cell) const {
  if (!is_stretched(axis)) {
    return static_cast<double>(cell) / (1 << halvings(axis, level));
  }
  const int edge = std::clamp(cell, 0, cells_along(axis, level));
  const auto at = [&](int index) { return face_within_grid(axis, index << halvings(axis, finest_level_ - level)); };
  return cell == edge ? at(cell) : 2 * at(edge) - at(2 * edge - cell);
}

}  // namespace slowlight
