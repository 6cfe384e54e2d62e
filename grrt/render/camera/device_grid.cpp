#include "grrt/render/camera/device_grid.hpp"

#include <algorithm>

#include "fluid/grid/spherical_grid.hpp"
#include "kernels/grid/mark_footprint.hpp"
#include "kernels/platform/launch.hpp"

namespace slowlight {
namespace {

TileSet flagged_tiles(std::span<const std::uint8_t> flags) {
  TileSet tiles(static_cast<int>(flags.size()));
  for (std::size_t tile = 0; tile < flags.size(); ++tile) {
    if (flags[tile] != 0) {
      tiles.insert(static_cast<int>(tile));
    }
  }
  return tiles;
}

/// The tiles that hold the radial cells from `first` to `last`.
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

}  // namespace

template <class T>
const T* DeviceGrid::share(const std::vector<T>& table) {
  if (!device_.is_cuda() || table.empty()) {
    return table.data();
  }
  const std::span bytes(reinterpret_cast<const std::uint8_t*>(table.data()), table.size() * sizeof(T));
  return reinterpret_cast<const T*>(copies_.emplace_back(device_, bytes).data());
}

DeviceGrid::DeviceGrid(Device& device, const FluidCatalog& catalog)
    : device_(device),
      simulation_(catalog.simulation),
      tiling_(catalog.tiling),
      geometry_values_(device),
      sums_(device) {
  window_.tile_shift = std::countr_zero(static_cast<unsigned>(tiling_.tile_cells()));
  if (!simulation_.mesh) {
    const SphericalGrid grid(simulation_);
    geometry_ = grid.tabulate_geometry(tiling_, geometry_values_);
    window_.codes = cell_codes(tiling_, grid.half_turn());
    horizon_tiles_ = tiles_in_shell(tiling_, grid.horizon_shell(), grid.horizon_shell());
    sums_.resize(tiling_.cells[1]);
    return;
  }
  const BlockGrid& blocks = blocks_.emplace(simulation_, tiling_, device.threads());
  const BlockGrid::Tables& tables = blocks.tables();
  window_.blocks = blocks.view();
  window_.blocks.places = share(tables.places);
  window_.blocks.nodes = share(tables.nodes);
  window_.blocks.bins = share(tables.bins);
  window_.blocks.ghost_codes = share(tables.ghost_codes);
  for (const BlockGrid::Blends* list : {&tables.excised, &tables.means}) {
    blends_.push_back({share(list->blends), list->blends.size(), share(list->sources)});
  }
  std::vector<float> values;
  geometry_ = blocks.tabulate_geometry(values);
  geometry_values_.assign(values);
  geometry_.values = geometry_values_.data();
  geometry_.blocks = window_.blocks.places;
  surface_ = blocks.horizon_surface();
  surface_on_device_ = share(surface_);
  horizon_tiles_ = flagged_tiles(blocks.tiles_at(surface_));
  sums_.resize(MeasureBlockAccretion{.point_count = surface_.size()}.size());
}

std::vector<int> DeviceGrid::stored_among(const std::vector<int>& tiles) const {
  return {tiles.begin(), std::ranges::lower_bound(tiles, tiling_.tile_count())};
}

TileSet DeviceGrid::tiles_within(double radius_rg) const {
  return blocks_ ? flagged_tiles(blocks_->tiles_within(radius_rg))
                 : tiles_in_shell(tiling_, 0, SphericalGrid(simulation_).shell_outside(radius_rg) + 1);
}

void DeviceGrid::mark(const RaysView& rays, const GridMap& map, Leg leg, TimeBins bins,
                      std::span<TileSet> tiles_by_bin) const {
  std::vector<std::uint8_t> flags(tile_count());
  DeviceArray<std::uint8_t> touched(device_, tiles_by_bin.size() * flags.size());
  touched.fill_bytes(0, 0, touched.size());
  if (blocks_) {
    launch(device_, MarkBlockFootprint{rays, map, window_.blocks, geometry_.spacetime, blocks_->margin(), leg, bins,
                                       window_.tile_shift, flags.size(), touched.data()});
  } else {
    launch(device_, MarkFootprint{rays, map, tiling_, leg, bins, touched.data()});
  }
  for (std::size_t bin = 0; bin < tiles_by_bin.size(); ++bin) {
    touched.download(flags, bin * flags.size());
    if (blocks_) {
      blocks_->add_sources(flags);
    }
    tiles_by_bin[bin] |= flagged_tiles(flags);
  }
}

void DeviceGrid::blend(BlendCells kernel) const {
  for (const BlendCells& list : blends_) {
    kernel.blends = list.blends;
    kernel.count = list.count;
    kernel.sources = list.sources;
    launch(device_, kernel);
  }
}

Accretion DeviceGrid::accretion(const WindowView& window, const Moment<float>& when) {
  if (blocks_) {
    launch(device_, MeasureBlockAccretion{window, surface_on_device_, surface_.size(), when, sums_.data()});
  } else {
    const SphericalGrid grid(simulation_);
    launch(device_, MeasureAccretion{window, geometry_, grid.horizon_shell(), static_cast<float>(grid.cell_area()),
                                     when, sums_.data()});
  }
  Accretion total;
  for (const RadialFluxes& sum : sums_.to_host()) {
    total.mass_rate -= sum.mass;
    total.luminosity += sum.internal_energy;
  }
  return total;
}

}  // namespace slowlight
