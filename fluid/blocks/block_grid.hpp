#pragma once

#include <span>

#include "fluid/grid/simulation.hpp"
#include "kernels/grid/mark_block_footprint.hpp"
#include "kernels/plasma/blend_cells.hpp"
#include "kernels/plasma/measure_accretion.hpp"

namespace slowlight {

/// The tables through which kernels see a block mesh (methods.md, "Block meshes").
///
/// The window holds the stored tiles as they are. A ghost cell is only the code of the cell that it lies in. Where it
/// has several cells in it, their mean gets a record, in further tiles after the stored ones.
class BlockGrid {
 public:
  /// Keeps the reference. `tiling` is of the stored blocks.
  BlockGrid(const Simulation& simulation, const Tiling& tiling, int threads);
  BlockGrid(const BlockGrid&) = delete;
  BlockGrid& operator=(const BlockGrid&) = delete;

  struct Blends {
    std::vector<Blend> blends;
    std::vector<int> sources;
  };
  struct Tables {
    std::vector<BlockPlace> places;
    std::vector<BlockNode> nodes;
    std::vector<StretchBin> bins;
    std::vector<int> ghost_codes;
    Blends excised;  ///< an excised cell takes the mean of its neighbours that are not
    Blends means;    ///< they may include excised cells, and so are filled after those
  };
  const Tables& tables() const { return tables_; }
  /// It points to those tables, on the host.
  const BlockView& view() const { return view_; }
  /// With those of the means.
  int tile_count() const;
  /// What a footprint adds to a piece of a ray.
  const std::array<float, 3>& margin() const { return margin_; }

  /// Fills `values`, and leaves the pointers to the caller.
  CellGeometry tabulate_geometry(std::vector<float>& values) const;
  /// Of a sphere about the hole, at or near that radius.
  std::vector<SurfacePoint> sphere_points(double radius_rg) const;

  /// A flag for each tile that interpolation can read within this radius, or at these points.
  std::vector<std::uint8_t> tiles_within(double radius_rg) const;
  std::vector<std::uint8_t> tiles_at(std::span<const SurfacePoint> points) const;
  /// Flags the tiles that the blends in the flagged ones are made of.
  void add_sources(std::span<std::uint8_t> flags) const;

 private:
  /// From cells of the root grid to the coordinates that kernels use.
  double coordinate(int axis, double position) const;
  Vec3<double> cartesian_centre(const BlockCell& cell) const;
  int code_of(const BlockCell& cell) const;

  void place_blocks();
  void stretch(int axis);
  void place_nodes();
  void bound_mesh();
  Index3 cell_of_ghost(int block, const Index3& ghost) const;
  void find_ghosts(int threads);
  int add_mean(int level, const Index3& cell);
  void fill_excised_cells();
  void find_dependencies();
  std::vector<SurfacePoint> cartesian_surface(double radius_rg) const;
  std::vector<SurfacePoint> spherical_surface(double radius_rg) const;

  const Simulation& simulation_;
  const BlockMesh& mesh_;
  Tiling tiling_;
  Tables tables_;
  BlockView view_;
  std::array<float, 3> margin_{};
  std::vector<int> column_blocks_;                 ///< one block of each column
  std::vector<std::pair<int, int>> dependencies_;  ///< a tile, and one that it needs
};

/// Why rays cannot be followed through a Cartesian grid, if they cannot.
std::optional<std::string> find_cartesian_fault(const Simulation& simulation);

}  // namespace slowlight
