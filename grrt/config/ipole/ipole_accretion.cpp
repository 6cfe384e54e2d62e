#include "grrt/config/ipole/ipole_accretion.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "codec/decode/open_fluid.hpp"
#include "fluid/fluid_source.hpp"
#include "fluid/grid/spherical_grid.hpp"

namespace slowlight {
namespace {

/// sqrt(-g) rho u^1 in native coordinates. `values` are the cell's primitives, `stride` apart.
double mass_flux(const Simulation& simulation, const Index3& cell, const float* values, int stride) {
  const auto [r, theta, theta_by_x1, theta_by_x2] = SphericalGrid(simulation).ring(cell[0], cell[1]);
  const KerrFrame<double> frame = simulation.spacetime().frame(r, std::sin(theta), std::cos(theta));
  const Vec3<double> velocity =
      to_kerr_schild<double>({values[2 * stride], values[3 * stride], values[4 * stride]}, r, theta_by_x1, theta_by_x2);
  const double lorentz_factor = std::sqrt(1 + dot(frame.to_frame(velocity), frame.to_frame(velocity)));
  return square(frame.root_sigma) * std::abs(frame.sin_theta) * theta_by_x2 * values[0] *
         (velocity.x - lorentz_factor * frame.lapse * frame.z);
}

/// ipole averages the innermost 21 shells of cells, or takes the first outside the horizon if they all lie inside.
double accretion_rate(FluidSource& source) {
  const Simulation& simulation = source.catalog().simulation;
  const Tiling& tiling = source.catalog().tiling;
  constexpr int kShells = 21;
  const int outside = SphericalGrid(simulation).horizon_shell();
  const int first = outside < kShells ? 0 : outside;
  const int count = outside < kShells ? kShells : 1;
  std::vector<int> tiles = all_tiles(tiling);
  std::erase_if(tiles, [&](int tile) { return tiling.first_cell(tile)[0] >= first + count; });
  double sum = 0;
  source.load({{0, 0}, tiles}, [&](const LoadedPart& part) {
    for (int slot = 0; part.first_state == 0 && slot < part.primitives.tile_count; ++slot) {
      const int tile = tiles[part.first_slot + slot];
      for (int index = 0; index < tiling.tile_cells(); ++index) {
        const Index3 cell = tiling.cell_at(tile, index);
        const bool overhangs = tiling.place_of(cell).second != index;
        if (!overhangs && cell[0] >= first && cell[0] < first + count) {
          sum += mass_flux(simulation, cell, part.primitives.values + slot * part.primitives.tile_stride + index,
                           tiling.tile_cells());
        }
      }
    }
  });
  return std::abs(sum) * simulation.step[1] * simulation.step[2] / count;
}

}  // namespace

double mass_unit_for_accretion(const RenderConfig& config, double eddington_share) {
  Device device;
  Reporter silent;
  const std::unique_ptr<FluidSource> source = open_fluid(config.input, device, silent);
  if (source->catalog().simulation.mesh) {
    throw InputError(
        fmt::format("cannot convert `mdot` for '{}', since ipole's rule for it needs a uniform grid from pole to pole. "
                    "Give `M_unit`.",
                    config.input.string()));
  }
  const double rate = accretion_rate(*source);
  if (!(rate > 0) || !std::isfinite(rate)) {
    throw InputError(fmt::format("'{}' has no finite flow of mass near the horizon.", config.input.string()));
  }
  const BlackHole& hole = config.black_hole;
  return eddington_share * hole.eddington_rate_g_s() * hole.time_s() / rate;
}

}  // namespace slowlight
