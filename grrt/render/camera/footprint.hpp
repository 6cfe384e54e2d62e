#pragma once

#include "grrt/render/camera/tile_set.hpp"
#include "kernels/grid/mark_footprint.hpp"
#include "kernels/platform/device.hpp"

namespace slowlight {

/// The tiles that one leg of some rays reads, by ray time.
class Footprint {
 public:
  /// One bin covers all times.
  static constexpr TimeBins kTimeless{0, 1, 1};

  Footprint(const Tiling& tiling, Leg leg, TimeBins bins);

  void add(Device& device, const RaysView& rays, const GridMap& grid);
  std::size_t scratch_bytes() const { return tiles_by_bin_.size() * tiling_.tile_count(); }

  const TimeBins& bins() const { return bins_; }
  const TileSet& tiles(int bin) const { return tiles_by_bin_[bin]; }

 private:
  Tiling tiling_;
  Leg leg_;
  TimeBins bins_;
  std::vector<TileSet> tiles_by_bin_;
};

/// The tiles that hold the radial cells from `first` to `last`.
TileSet tiles_in_shell(const Tiling& tiling, int first, int last);

}  // namespace slowlight
