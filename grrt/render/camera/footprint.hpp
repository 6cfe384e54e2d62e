#pragma once

#include "grrt/render/camera/device_grid.hpp"

namespace slowlight {

/// The tiles that one leg of some rays reads, by ray time.
class Footprint {
 public:
  /// One bin covers all times.
  static constexpr TimeBins kTimeless{0, 1, 1};

  Footprint(const DeviceGrid& grid, Leg leg, TimeBins bins)
      : grid_(&grid), leg_(leg), bins_(bins), tiles_by_bin_(bins.count, TileSet(grid.tile_count())) {}

  void add(const RaysView& rays, const GridMap& map) { grid_->mark(rays, map, leg_, bins_, tiles_by_bin_); }
  std::size_t scratch_bytes() const { return tiles_by_bin_.size() * grid_->tile_count(); }

  const TimeBins& bins() const { return bins_; }
  const TileSet& tiles(int bin) const { return tiles_by_bin_[bin]; }

 private:
  const DeviceGrid* grid_;
  Leg leg_;
  TimeBins bins_;
  std::vector<TileSet> tiles_by_bin_;
};

}  // namespace slowlight
