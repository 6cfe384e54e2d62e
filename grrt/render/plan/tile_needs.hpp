#pragma once

#include <map>

#include "grrt/render/camera/footprint.hpp"
#include "grrt/render/plan/schedule.hpp"

namespace slowlight {

/// Knows from the rays which tiles each stage must have resident.
class TileNeeds {
 public:
  /// Starts with the needs of the preview's few rays, and of those that look around it once.
  TileNeeds(const Timeline& timeline, const FluidCatalog& catalog, const DeviceGrid& grid, const GridMap& map,
            std::span<const RaysView> preview_rays, std::span<const RaysView> outer_rays);

  /// False if the needs are the same for any rays.
  bool follows_rays() const { return !footprints_.empty(); }
  void add(const GridMap& map, const RaysView& rays);
  TileSet tiles(const Schedule& schedule, const Stage& stage) const;
  /// Divides the frames of each slow stage that has more tiles than this, down to single frames.
  std::vector<Stage> divided(const Schedule& schedule, const std::vector<Stage>& stages, std::size_t most_tiles) const;
  const TileSet& preview_tiles(bool looks_around) const { return looks_around ? wide_preview_tiles_ : preview_tiles_; }
  std::size_t scratch_bytes() const;

 private:
  std::map<Leg, Footprint> footprints_;
  int tile_count_;
  TileSet preview_tiles_, wide_preview_tiles_, sphere_tiles_;
};

}  // namespace slowlight
