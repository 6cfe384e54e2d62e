// Where the blocks and their cells lie.

#include "fluid/blocks/block_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numbers>

#include "fluid/grid/spherical_grid.hpp"

namespace slowlight {

BlockGrid::BlockGrid(const Simulation& simulation, const Tiling& tiling, int threads)
    : simulation_(simulation),
      mesh_(*simulation.mesh),
      tiling_(tiling),
      view_{.stacked = cell_codes(tiling),
            .size = mesh_.block_size(),
            .is_cartesian = simulation.coordinates.is_cartesian()} {
  place_blocks();
  for (int axis = 0; axis < 3; ++axis) {
    if (mesh_.is_stretched(axis)) {
      stretch(axis);
    }
  }
  place_nodes();
  bound_mesh();
  view_.places = tables_.places.data();
  view_.nodes = tables_.nodes.data();
  view_.bins = tables_.bins.data();
  find_ghosts(threads);
  fill_excised_cells();
  find_dependencies();
}

double BlockGrid::coordinate(int axis, double position) const {
  return view_.is_cartesian ? simulation_.centre(axis, position - 0.5) : position;
}

Vec3<double> BlockGrid::cartesian_centre(const BlockCell& cell) const {
  const auto along = [&](int axis) {
    return coordinate(axis, mesh_.centre_in_block(axis, cell.block, cell.cell[axis]));
  };
  return {along(0), along(1), along(2)};
}

void BlockGrid::place_blocks() {
  std::map<Index3, int> columns;
  margin_.fill(kBeyondMesh);
  for (int block = 0; block < mesh_.block_count(); ++block) {
    const auto& [level, location] = mesh_.leaves()[block];
    BlockPlace& place = tables_.places.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      const int first = mesh_.first_cell(block, axis);
      const int end = first + view_.size[axis];
      const auto face = [&](int cell) { return coordinate(axis, mesh_.face(axis, level, cell)); };
      const double width = (face(end) - face(first)) / view_.size[axis];
      place.low[axis] = first == 0 ? -kBeyondMesh : static_cast<float>(face(first));
      place.high[axis] = end == mesh_.cells_along(axis, level) ? kBeyondMesh : static_cast<float>(face(end));
      place.origin[axis] = static_cast<float>(face(first) + width / 2);
      place.scale[axis] = static_cast<float>(1 / width);
      margin_[axis] = std::min(margin_[axis], static_cast<float>(width / 10));
    }
    const auto [column, is_new] = columns.try_emplace({level, location[0], location[1]}, columns.size());
    place.column = static_cast<float>(column->second);
    if (is_new) {
      column_blocks_.push_back(block);
    }
  }
}

/// Bins are no wider than the distance between two centres, so that each has at most one kink.
void BlockGrid::stretch(int axis) {
  const int size = view_.size[axis];
  std::map<std::pair<int, int>, int> rows;  // blocks with the same level and location share their bins
  std::vector<std::vector<double>> centres;
  std::vector<std::pair<double, double>> spans;
  for (int block = 0; block < mesh_.block_count(); ++block) {
    const int level = mesh_.leaves()[block].level;
    const int first = mesh_.first_cell(block, axis);
    if (!rows.try_emplace({level, first}, rows.size()).second) {
      continue;
    }
    const auto [low, high] = spans.emplace_back(mesh_.face(axis, level, first), mesh_.face(axis, level, first + size));
    std::vector<double>& row = centres.emplace_back(1, mesh_.centre_in_block(axis, block, -1));
    for (int cell = 0; cell <= size; ++cell) {
      row.push_back(mesh_.centre_in_block(axis, block, cell));
      const int needed = static_cast<int>(std::min((high - low) / (row[cell + 1] - row[cell]), 1e6)) + 1;
      view_.bin_counts[axis] = std::max(view_.bin_counts[axis], needed);
    }
  }
  const int count = view_.bin_counts[axis];
  const std::size_t first_bin = tables_.bins.size();
  if (first_bin + rows.size() * count >= 1 << 24) {
    throw InputError(
        fmt::format("cannot render the mesh: its cells along x{} differ too much in width. Regrid it.", axis + 1));
  }
  for (std::size_t row = 0; row < centres.size(); ++row) {
    const std::vector<double>& at = centres[row];
    for (int bin = 0, nearest = 1; bin < count; ++bin) {
      const double middle = std::lerp(spans[row].first, spans[row].second, (bin + 0.5) / count);
      while (nearest < size && at[nearest] + at[nearest + 1] < 2 * middle) {
        ++nearest;
      }
      tables_.bins.push_back({static_cast<float>(at[nearest]), static_cast<float>(nearest - 1),
                              static_cast<float>(1 / (at[nearest] - at[nearest - 1])),
                              static_cast<float>(1 / (at[nearest + 1] - at[nearest]))});
    }
  }
  for (int block = 0; block < mesh_.block_count(); ++block) {
    const std::size_t row = rows.at({mesh_.leaves()[block].level, mesh_.first_cell(block, axis)});
    BlockPlace& place = tables_.places[block];
    place.origin[axis] = static_cast<float>(spans[row].first);
    place.scale[axis] = static_cast<float>(count / (spans[row].second - spans[row].first));
    place.first_bin[axis] = static_cast<float>(first_bin + row * count);
  }
}

void BlockGrid::place_nodes() {
  const int finest = mesh_.finest_level();
  for (const BlockMesh::Node& node : mesh_.nodes()) {
    BlockNode& placed = tables_.nodes.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_in_grid = node.split[axis] < mesh_.cells_along(axis, finest) / view_.size[axis];
      placed.split[axis] =
          is_in_grid
              ? static_cast<float>(coordinate(axis, mesh_.face(axis, finest, node.split[axis] * view_.size[axis])))
              : kBeyondMesh;
    }
    std::ranges::replace_copy(node.children, placed.children.begin(), 0, ~0);
  }
}

void BlockGrid::bound_mesh() {
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_cut = view_.is_cartesian || (axis == 1 && !SphericalGrid(simulation_).reaches_poles());
    view_.low[axis] = is_cut ? static_cast<float>(coordinate(axis, 0)) : -kBeyondMesh;
    view_.high[axis] = is_cut ? static_cast<float>(coordinate(axis, simulation_.cells[axis])) : kBeyondMesh;
  }
  view_.clearance_scale =
      static_cast<float>(view_.is_cartesian ? 0.5 / simulation_.outer_radius() : 0.2 / simulation_.cells[1]);
}

CellGeometry BlockGrid::tabulate_geometry(std::vector<float>& values) const {
  const CellGeometry geometry{.columns = static_cast<int>(column_blocks_.size()),
                              .tiles_per_sheet = tiling_.tiles_along(0) * tiling_.tiles_along(1),
                              .sheet_cells = tiling_.tile_size[0] * tiling_.tile_size[1],
                              .spacetime = simulation_.spacetime().in_float(),
                              .tile_sheets = tiling_.tile_size[2],
                              .block_sheets = view_.size[2],
                              .sheets = tiling_.cells[2],
                              .is_cartesian = view_.is_cartesian};
  const std::size_t count = column_blocks_.size() * geometry.tiles_per_sheet * geometry.sheet_cells;
  const std::size_t quantities = view_.is_cartesian ? 2 : CellGeometry::kQuantities;
  const SphericalGrid spherical(simulation_);
  values.resize(quantities * count);
  for (std::size_t place = 0; const int block : column_blocks_) {
    std::array<std::vector<double>, 2> centres;
    for (int axis = 0; axis < 2; ++axis) {
      for (int cell = 0; cell < view_.size[axis]; ++cell) {
        centres[axis].push_back(coordinate(axis, mesh_.centre_in_block(axis, block, cell)));
      }
    }
    for (int at = 0; at < geometry.tiles_per_sheet * geometry.sheet_cells; ++at, ++place) {
      const Index3 cell = tiling_.cell_at(at / geometry.sheet_cells, at % geometry.sheet_cells);
      const std::array<double, CellGeometry::kQuantities> centre{centres[0][cell[0]], centres[1][cell[1]]};
      const auto found =
          view_.is_cartesian ? centre : spherical.geometry_of(spherical.ring(centre[0] - 0.5, centre[1] - 0.5));
      for (std::size_t quantity = 0; quantity < quantities; ++quantity) {
        values[quantity * count + place] = static_cast<float>(found[quantity]);
      }
    }
  }
  return geometry;
}

std::optional<std::string> find_cartesian_fault(const Simulation& simulation) {
  constexpr double kLeastReachRg = 2;
  for (int axis = 0; axis < 3; ++axis) {
    if (simulation.cells[axis] == 1 || simulation.start[axis] > -kLeastReachRg ||
        simulation.end(axis) < kLeastReachRg) {
      return fmt::format(
          "its grid has {} cells from {} = {:g} to {:g} M, and so does not surround the hole. Use a whole "
          "dump of a run in three dimensions.",
          simulation.cells[axis], "xyz"[axis], simulation.start[axis], simulation.end(axis));
    }
  }
  return std::nullopt;
}

}  // namespace slowlight
