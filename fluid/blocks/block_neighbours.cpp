// Which records a block's ghost cells and excised cells take, and so which tiles need which.

#include <algorithm>
#include <numbers>
#include <set>

#include "base/parallel_for.hpp"
#include "fluid/blocks/block_grid.hpp"
#include "fluid/grid/spherical_grid.hpp"

namespace slowlight {
namespace {

constexpr int kUnknownMean = -1;

template <class Use>
void for_each_cell(const Index3& low, const Index3& high, const Use& use) {
  for (int k = low[2]; k <= high[2]; ++k) {
    for (int j = low[1]; j <= high[1]; ++j) {
      for (int i = low[0]; i <= high[0]; ++i) {
        use(Index3{i, j, k});
      }
    }
  }
}

/// In the order of their numbers.
template <class Use>
void for_each_ghost(const Index3& size, const Use& use) {
  Index3 low{-1, -1, -1};
  Index3 high = size;
  for (int axis = 0; axis < 3; ++axis) {
    for (const int side : {-1, size[axis]}) {
      low[axis] = high[axis] = side;
      for_each_cell(low, high, use);
    }
    low[axis] = 0;
    high[axis] = size[axis] - 1;
  }
}

}  // namespace

int BlockGrid::code_of(const BlockCell& cell) const {
  return view_.stacked.code({cell.cell[0], cell.cell[1], cell.block * view_.size[2] + cell.cell[2]});
}

int BlockGrid::tile_count() const {
  return tiling_.tile_count() +
         (static_cast<int>(tables_.means.blends.size()) + tiling_.tile_cells() - 1) / tiling_.tile_cells();
}

/// Among the cells of the block's level. Beyond an edge it is the last cell, except across a pole and the ends of phi.
Index3 BlockGrid::cell_of_ghost(int block, const Index3& ghost) const {
  const int level = mesh_.leaves()[block].level;
  Index3 cell{};
  Index3 result{};
  for (int axis = 0; axis < 3; ++axis) {
    cell[axis] = mesh_.first_cell(block, axis) + ghost[axis];
    result[axis] = std::clamp(cell[axis], 0, mesh_.cells_along(axis, level) - 1);
  }
  if (!view_.is_cartesian && result != cell) {
    const int around = mesh_.cells_along(2, level);
    const int turn = result[1] != cell[1] ? SphericalGrid(simulation_).half_turn(around / simulation_.cells[2]) : 0;
    result[2] = (cell[2] + turn + around) % around;
  }
  return result;
}

void BlockGrid::find_ghosts(int threads) {
  const std::size_t count = view_.ghost_count();
  std::vector<int>& codes = tables_.ghost_codes;
  codes.resize(count * mesh_.block_count());
  std::vector<std::uint8_t> has_means(mesh_.block_count());
  parallel_for(has_means.size(), threads, [&](std::size_t index) {
    const auto block = static_cast<int>(index);
    const int level = mesh_.leaves()[block].level;
    int* code = &codes[index * count];
    BlockCell leaf{block, {}};
    for_each_ghost(view_.size, [&](const Index3& ghost) {
      leaf = mesh_.leaf_cell(level, cell_of_ghost(block, ghost), leaf.block);
      const bool is_finer = mesh_.leaves()[leaf.block].level > level;
      *code++ = is_finer ? kUnknownMean : code_of(leaf);
      if (is_finer) {
        has_means[block] = 1;
      }
    });
  });
  for (int block = 0; block < mesh_.block_count(); ++block) {
    if (int* code = &codes[block * count]; has_means[block] != 0) {
      for_each_ghost(view_.size, [&](const Index3& ghost) {
        *code = *code == kUnknownMean ? add_mean(mesh_.leaves()[block].level, cell_of_ghost(block, ghost)) : *code;
        ++code;
      });
    }
  }
  view_.ghost_codes = codes.data();
}

/// Returns its code.
int BlockGrid::add_mean(int level, const Index3& cell) {
  Blends& means = tables_.means;
  const std::size_t code = static_cast<std::size_t>(tiling_.tile_count()) * tiling_.tile_cells() + means.blends.size();
  if (code > kMostCells + kMostCells / 2 || means.sources.size() > kMostCells) {
    throw InputError("cannot render the mesh: its blocks are too many and too thin. Regrid it with larger blocks.");
  }
  Blend& blend = means.blends.emplace_back(Blend{static_cast<int>(code), static_cast<int>(means.sources.size()), 0});
  Index3 low{};
  Index3 high{};
  for (int axis = 0; axis < 3; ++axis) {
    low[axis] = cell[axis] << mesh_.halvings(axis, 1);
    high[axis] = low[axis] + mesh_.halvings(axis, 1);
  }
  BlockCell leaf{};
  for_each_cell(low, high, [&](const Index3& child) {
    leaf = mesh_.leaf_cell(level + 1, child, leaf.block);
    means.sources.push_back(code_of(leaf));
    ++blend.source_count;
  });
  return blend.target;
}

/// The excised region is convex, so a point outside it has a cell that is not excised among its eight.
void BlockGrid::fill_excised_cells() {
  // A little more than DeriveCells excises, whatever its rounding.
  const double radius = simulation_.excised_radius_rg * (1 + 1e-5);
  const double spin = simulation_.coordinates.spin;
  const auto is_excised = [&](const BlockCell& cell) {
    return kerr_schild_radius(spin, cartesian_centre(cell)) <= radius;
  };
  Blends& excised = tables_.excised;
  const auto add = [&](int block, const Index3& cell) {
    Blend blend{code_of({block, cell}), static_cast<int>(excised.sources.size()), 0};
    for_each_cell(
        {cell[0] - 1, cell[1] - 1, cell[2] - 1}, {cell[0] + 1, cell[1] + 1, cell[2] + 1}, [&](const Index3& near) {
          if (const BlockCell leaf = mesh_.leaf_cell(mesh_.leaves()[block].level, cell_of_ghost(block, near), block);
              !is_excised(leaf)) {
            excised.sources.push_back(code_of(leaf));
            ++blend.source_count;
          }
        });
    if (blend.source_count > 0) {
      excised.blends.push_back(blend);
    }
  };
  const double reach = std::hypot(radius, spin);
  for (int block = 0; block < mesh_.block_count() && radius > 0; ++block) {
    const BlockPlace& place = tables_.places[block];
    Index3 low{};
    Index3 high{};
    for (int axis = 0; axis < 3; ++axis) {
      const auto index = [&](double at) { return (at - place.origin[axis]) * place.scale[axis]; };
      low[axis] = static_cast<int>(std::clamp<double>(std::floor(index(-reach)), 0, view_.size[axis]));
      high[axis] = static_cast<int>(std::clamp<double>(std::ceil(index(reach)), -1, view_.size[axis] - 1));
    }
    for_each_cell(low, high, [&](const Index3& cell) {
      const Vec3<double> at = cartesian_centre({block, cell});
      const auto farthest = [&](int axis, double along) { return std::abs(along) + 2 / place.scale[axis]; };
      const bool lies_deep =
          kerr_schild_radius<double>(spin, {farthest(0, at.x), farthest(1, at.y), farthest(2, at.z)}) < radius;
      if (!lies_deep && kerr_schild_radius(spin, at) <= radius) {
        add(block, cell);
      }
    });
  }
}

void BlockGrid::find_dependencies() {
  const int tile_cells = tiling_.tile_cells();
  for (const Blends* list : {&tables_.means, &tables_.excised}) {
    std::set<std::pair<int, int>> pairs;
    for (std::pair last{-1, -1}; const Blend& blend : list->blends) {
      for (const int source : std::span(list->sources).subspan(blend.first_source, blend.source_count)) {
        if (const std::pair pair{blend.target / tile_cells, source / tile_cells}; std::exchange(last, pair) != pair) {
          pairs.insert(pair);
        }
      }
    }
    dependencies_.insert(dependencies_.end(), pairs.begin(), pairs.end());
  }
}

void BlockGrid::add_sources(std::span<std::uint8_t> flags) const {
  for (const auto& [tile, source] : dependencies_) {
    flags[source] |= flags[tile];
  }
}

std::vector<std::uint8_t> BlockGrid::tiles_within(double radius_rg) const {
  MeshBox box{{-kBeyondMesh, -kBeyondMesh, -kBeyondMesh}, {kBeyondMesh, kBeyondMesh, kBeyondMesh}};
  if (const auto reach = static_cast<float>(1.01 * std::hypot(radius_rg, simulation_.coordinates.spin));
      view_.is_cartesian) {
    box = {{-reach, -reach, -reach}, {reach, reach, reach}};
  } else {
    box.high[0] = static_cast<float>((std::log(1.01 * radius_rg) - simulation_.start[0]) / simulation_.step[0]);
  }
  std::vector<std::uint8_t> flags(tile_count());
  const int shift = std::countr_zero(static_cast<unsigned>(tiling_.tile_cells()));
  for (int block = 0; block < mesh_.block_count(); ++block) {
    const BlockPlace& place = tables_.places[block];
    const auto overlaps = [&](int axis) {
      return place.low[axis] <= box.high[axis] && place.high[axis] >= box.low[axis];
    };
    if (overlaps(0) && overlaps(1) && overlaps(2)) {
      visit_block(view_, block, box, [&](int code) { flags[code >> shift] = 1; });
    }
  }
  add_sources(flags);
  return flags;
}

std::vector<std::uint8_t> BlockGrid::tiles_at(std::span<const SurfacePoint> points) const {
  std::vector<std::uint8_t> flags(tile_count());
  for (const SurfacePoint& point : points) {
    for (const auto& [code] : view_.stencil(point.block, point.index).codes) {
      flags[code / tiling_.tile_cells()] = 1;
    }
  }
  add_sources(flags);
  return flags;
}

}  // namespace slowlight
