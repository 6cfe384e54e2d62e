#include "grrt/render/camera/footprint.hpp"

#include "kernels/platform/device_array.hpp"
#include "kernels/platform/launch.hpp"

namespace slowlight {

Footprint::Footprint(const Tiling& tiling, Leg leg, TimeBins bins)
    : tiling_(tiling), leg_(leg), bins_(bins), tiles_by_bin_(bins.count, TileSet(tiling.tile_count())) {}

void Footprint::add(Device& device, const RaysView& rays, const GridMap& grid) {
  DeviceArray<std::uint8_t> touched(device, scratch_bytes());
  touched.fill_bytes(0, 0, touched.size());
  launch(device, MarkFootprint{rays, grid, tiling_, leg_, bins_, touched.data()});
  std::vector<std::uint8_t> flags(tiling_.tile_count());
  for (std::size_t bin = 0; bin < tiles_by_bin_.size(); ++bin) {
    touched.download(flags, bin * flags.size());
    for (std::size_t tile = 0; tile < flags.size(); ++tile) {
      if (flags[tile] != 0) {
        tiles_by_bin_[bin].insert(static_cast<int>(tile));
      }
    }
  }
}

TileSet tiles_in_shell(const Tiling& tiling, int first, int last) {
  TileSet tiles(tiling.tile_count());
  for (int tile = 0; tile < tiling.tile_count(); ++tile) {
    const int innermost = tiling.first_cell(tile)[0];
    if (innermost <= last && innermost + tiling.tile_size[0] > first) {
      tiles.insert(tile);
    }
  }
  return tiles;
}

}  // namespace slowlight
