#pragma once

#include <deque>
#include <optional>

#include "fluid/blocks/block_grid.hpp"
#include "fluid/fluid_source.hpp"
#include "grrt/render/camera/tile_set.hpp"
#include "kernels/platform/device_array.hpp"

namespace slowlight {

/// In code units: the flux of mass into the hole, and ipole's advected luminosity.
struct Accretion {
  double mass_rate = 0, luminosity = 0;
};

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
  /// Those that `accretion` needs.
  const TileSet& horizon_tiles() const { return horizon_tiles_; }
  /// Adds the tiles that one leg of the rays reads, for each bin of time.
  void mark(const RaysView& rays, const GridMap& map, Leg leg, TimeBins bins, std::span<TileSet> tiles_by_bin) const;

  /// Completes a window whose stored tiles have been derived. `kernel` lacks only its blends.
  void blend(BlendCells kernel) const;
  Accretion accretion(const WindowView& window, const Moment<float>& when);

 private:
  /// A table of the mesh. The CPU needs no copy.
  template <class T>
  const T* share(const std::vector<T>& table);

  Device& device_;
  Simulation simulation_;
  Tiling tiling_;
  std::optional<BlockGrid> blocks_;
  std::vector<SurfacePoint> surface_;
  std::deque<DeviceArray<std::uint8_t>> copies_;
  DeviceArray<float> geometry_values_;
  DeviceArray<RadialFluxes> sums_;
  CellGeometry geometry_{};
  WindowView window_{};
  std::vector<BlendCells> blends_;
  const SurfacePoint* surface_on_device_ = nullptr;
  TileSet horizon_tiles_;
};

}  // namespace slowlight
