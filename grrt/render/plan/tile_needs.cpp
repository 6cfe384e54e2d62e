#include "grrt/render/plan/tile_needs.hpp"

#include <algorithm>
#include <ranges>

namespace slowlight {

TileNeeds::TileNeeds(const Timeline& timeline, const FluidCatalog& catalog, const DeviceGrid& grid, const GridMap& map,
                     std::span<const RaysView> preview_rays, std::span<const RaysView> outer_rays)
    : tile_count_(grid.tile_count()), sphere_tiles_(grid.sphere_tiles()) {
  if (!catalog.has_cells()) {
    return;
  }
  if (timeline.light == Light::kFast && !catalog.decodes_whole_groups) {
    // Deriving every cell inside the edge is quicker than finding out which are needed, unless the mesh is large.
    constexpr std::size_t kMostBlockCells = std::size_t{1} << 22;
    preview_tiles_ = wide_preview_tiles_ = grid.tiles_within(timeline.edge_radius_rg);
    if (!catalog.simulation.mesh || preview_tiles_.size() * catalog.tiling.tile_cells() <= kMostBlockCells) {
      return;
    }
  }
  Footprint preview(grid, Leg::kWhole, Footprint::kTimeless);
  for (const RaysView& rays : preview_rays) {
    preview.add(rays, map);
  }
  preview_tiles_ = preview.tiles(0);
  for (const RaysView& rays : outer_rays) {
    preview.add(rays, map);
  }
  wide_preview_tiles_ = preview.tiles(0);

  const auto follow = [&](Leg leg, TimeBins bins) { footprints_.try_emplace(leg, grid, leg, bins); };
  if (timeline.light == Light::kFast) {
    follow(Leg::kWhole, Footprint::kTimeless);
    return;
  }
  // Rays that linger by the photon orbit aside, nothing happens long before light can have come from the far edge.
  const double begin = -std::min(timeline.max_delay_tg, timeline.edge_radius_rg + 200);
  const double span = timeline.max_lead_tg - begin;
  constexpr double kBinsPerTg = 2;  // more would save few tiles, and take longer to mark
  const int count = std::clamp(static_cast<int>(kBinsPerTg * span), 1, 1024);
  follow(Leg::kSlow, {static_cast<float>(begin), static_cast<float>(std::max(span, 1.0) / count), count});
  if (timeline.slow_radius_rg) {
    follow(Leg::kFar, Footprint::kTimeless);
    follow(Leg::kNear, Footprint::kTimeless);
  }
}

void TileNeeds::add(const GridMap& map, const RaysView& rays) {
  for (auto& [leg, footprint] : footprints_) {
    footprint.add(rays, map);
  }
}

TileSet TileNeeds::tiles(const Schedule& schedule, const Stage& stage) const {
  TileSet tiles(tile_count_);
  if (stage.leg == Leg::kWhole) {
    tiles |= preview_tiles(stage.frames.first == 0);
  }
  const auto footprint = footprints_.find(stage.leg);
  // Later frames are at earlier ray times, so each bin is added once.
  int next_bin = 0;
  bool measures_accretion = false;
  for (int frame = stage.frames.last; frame >= stage.frames.first; --frame) {
    measures_accretion = measures_accretion || schedule.holds_frame_time(stage, frame);
    if (footprint != footprints_.end()) {
      const TimeBins& bins = footprint->second.bins();
      const TimeSpan<float> span = schedule.span_tg(stage, frame);
      for (next_bin = std::max(next_bin, bins.bin(span.begin)); next_bin <= bins.bin(span.end); ++next_bin) {
        tiles |= footprint->second.tiles(next_bin);
      }
    }
  }
  if (measures_accretion) {
    tiles |= sphere_tiles_;
  }
  return tiles;
}

std::vector<Stage> TileNeeds::divided(const Schedule& schedule, const std::vector<Stage>& stages,
                                      std::size_t most_tiles) const {
  std::vector<Stage> result;
  for (const Stage& stage : stages) {
    const auto fits = [&](FrameRange frames) {
      return stage.leg != Leg::kSlow || most_tiles == SIZE_MAX ||
             tiles(schedule, {stage.leg, stage.states, frames}).size() <= most_tiles;
    };
    for (FrameRange part = stage.frames; part.count() > 0; part = {part.last + 1, stage.frames.last}) {
      if (!fits(part)) {
        const auto ends = std::views::iota(part.first + 1, part.last + 1);
        part.last = part.first + static_cast<int>(std::ranges::partition_point(
                                                      ends, [&](int last) { return fits({part.first, last}); }) -
                                                  ends.begin());
      }
      result.push_back({stage.leg, stage.states, part});
    }
  }
  return result;
}

std::size_t TileNeeds::scratch_bytes() const {
  std::size_t bytes = 0;
  for (const auto& [leg, footprint] : footprints_) {
    bytes = std::max(bytes, footprint.scratch_bytes());
  }
  return bytes;
}

}  // namespace slowlight
