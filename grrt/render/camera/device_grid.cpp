#include "grrt/render/camera/device_grid.hpp"

#include <algorithm>
#include <utility>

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
}

void DeviceGrid::place_spheres(double edge_radius_rg) {
  constexpr double kJetRadiusRg = 100;  // as in Event Horizon Telescope Collaboration (2019, ApJL 875, L5)
  if (std::exchange(edge_radius_rg_, edge_radius_rg) == edge_radius_rg) {
    return;
  }
  const std::array radii{simulation_.spacetime().horizon_radius(), std::min(5.0, edge_radius_rg),
                         std::min(kJetRadiusRg, edge_radius_rg)};
  sphere_tiles_ = TileSet(tile_count());
  std::size_t sums = 0;
  for (std::size_t index = 0; index < radii.size(); ++index) {
    Sphere& sphere = spheres_[index];
    sphere.first_sum = sums;
    if (blocks_) {
      const std::vector<SurfacePoint> points = blocks_->sphere_points(radii[index]);
      sphere.radius_rg = points.front().centre.frame.radius;
      sphere.points.emplace(device_, points);
      sphere_tiles_ |= flagged_tiles(blocks_->tiles_at(points));
      sums += MeasureBlockAccretion{.point_count = points.size()}.size();
    } else {
      sphere.shell = SphericalGrid(simulation_).shell_outside(radii[index]);
      sphere.radius_rg = std::exp(simulation_.centre(0, sphere.shell));
      sphere_tiles_ |= tiles_in_shell(tiling_, sphere.shell, sphere.shell);
      sums += tiling_.cells[1];
    }
    sphere.end_sum = sums;
  }
  sums_.resize(sums);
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
  const auto gamma = static_cast<float>(simulation_.gamma);
  for (const Sphere& sphere : spheres_) {
    RadialFluxes* sums = sums_.data() + sphere.first_sum;
    if (sphere.points) {
      launch(device_, MeasureBlockAccretion{window, sphere.points->data(), sphere.points->size(), gamma, when, sums});
    } else {
      const auto cell_area = static_cast<float>(SphericalGrid(simulation_).cell_area());
      launch(device_, MeasureAccretion{window, geometry_, sphere.shell, cell_area, gamma, when, sums});
    }
  }
  const std::vector<RadialFluxes> sums = sums_.to_host();
  const auto outflow = [&](const Sphere& sphere, float RadialFluxes::* flux) {
    double total = 0;
    for (std::size_t index = sphere.first_sum; index < sphere.end_sum; ++index) {
      total += sums[index].*flux;
    }
    return total;
  };
  const auto& [horizon, at_5, far_out] = spheres_;
  return {.mass_rate = -outflow(horizon, &RadialFluxes::mass),
          .luminosity = outflow(horizon, &RadialFluxes::internal_energy),
          .magnetic_flux = outflow(horizon, &RadialFluxes::field) / 2,
          .energy_rate = -outflow(horizon, &RadialFluxes::energy),
          .mass_rate_at_5 = edge_radius_rg_ >= 5 ? -outflow(at_5, &RadialFluxes::mass) : kUnknown,
          .jet_power = outflow(far_out, &RadialFluxes::jet_energy),
          .jet_radius = far_out.radius_rg};
}

}  // namespace slowlight
