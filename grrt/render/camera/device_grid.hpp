#pragma once

#include <deque>
#include <optional>

#include "fluid/blocks/block_grid.hpp"
#include "fluid/fluid_source.hpp"
#include "grrt/model/accretion.hpp"
#include "grrt/render/camera/tile_set.hpp"
#include "kernels/platform/device_array.hpp"

namespace slowlight {

/// A source's grid on a device. It does all that differs between a uniform grid and a block mesh.
class DeviceGrid {
 public:
  DeviceGrid(Device& device, const FluidCatalog& catalog);

  const Simulation& simulation() const { return simulation_; }
  const Tiling& tiling() const { return tiling_; }
  const CellGeometry& geometry() const { return geometry_; }
  /// Without its records and tiles.
  const WindowView& empty_window() const { return window_; }
  /// A window may hold more tiles than a source has. Those come last, and are made by `blend`.
  int tile_count() const { return blocks_ ? blocks_->tile_count() : tiling_.tile_count(); }
  /// Those of some rising tiles that a source has.
  std::vector<int> stored_among(const std::vector<int>& tiles) const;

  /// All that interpolation can read within this radius.
  TileSet tiles_within(double radius_rg) const;
  /// Chooses the spheres of `accretion`, within the plasma's edge.
  void place_spheres(double edge_radius_rg);
  /// Those that they pass through.
  const TileSet& sphere_tiles() const { return sphere_tiles_; }
  /// Adds the tiles that one leg of the rays reads, for each bin of time.
  void mark(const RaysView& rays, const GridMap& map, Leg leg, TimeBins bins, std::span<TileSet> tiles_by_bin) const;

  /// Completes a window whose stored tiles have been derived. `kernel` lacks only its blends.
  void blend(BlendCells kernel) const;
  Accretion accretion(const WindowView& window, const Moment<float>& when);

 private:
  struct Sphere {
    double radius_rg = 0;
    int shell = 0;                                    ///< of a uniform grid
    std::optional<DeviceArray<SurfacePoint>> points;  ///< in a block mesh
    std::size_t first_sum = 0, end_sum = 0;
  };

  /// A table of the mesh. The CPU needs no copy.
  template <class T>
  const T* share(const std::vector<T>& table);

  Device& device_;
  Simulation simulation_;
  Tiling tiling_;
  std::optional<BlockGrid> blocks_;
  std::deque<DeviceArray<std::uint8_t>> copies_;
  DeviceArray<float> geometry_values_;
  DeviceArray<RadialFluxes> sums_;
  CellGeometry geometry_{};
  WindowView window_{};
  std::vector<BlendCells> blends_;
  std::array<Sphere, 3> spheres_;  ///< at the horizon, at r = 5, and for the jet
  double edge_radius_rg_ = 0;
  TileSet sphere_tiles_;
};

}  // namespace slowlight
