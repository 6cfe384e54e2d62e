#include "grrt/config/ipole/ipole_accretion.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "codec/decode/open_fluid.hpp"
#include "fluid/fluid_source.hpp"

namespace slowlight {
namespace {

/// sqrt(-g) rho u^1 in native coordinates. `values` are the cell's primitives, `stride` apart.
double mass_flux(const Simulation& simulation, const Index3& cell, const float* values, int stride) {
  const double a = simulation.coordinates.spin;
  const double x1 = simulation.centre(0, cell[0]);
  const double r = std::exp(x1);
  const auto [theta, theta_by_x1, theta_by_x2] = simulation.coordinates.theta(x1, simulation.centre(1, cell[1]));
  const double sine2 = square(std::sin(theta));
  const double sigma = r * r + a * a * (1 - sine2);
  const double z = 2 * r / sigma;
  const double radial = r * values[2 * stride];
  const double polar = theta_by_x1 * values[2 * stride] + theta_by_x2 * values[3 * stride];
  const double azimuthal = values[4 * stride];
  const double lorentz_factor = std::sqrt(1 + (1 + z) * square(radial - a * sine2 * azimuthal) +
                                          sigma * (square(polar) + sine2 * square(azimuthal)));
  return sigma * std::sqrt(sine2) * theta_by_x2 * values[0] * (radial - lorentz_factor * z / std::sqrt(1 + z));
}

/// ipole averages the innermost 21 shells of cells, or takes the first outside the horizon if they all lie inside.
double accretion_rate(FluidSource& source) {
  const Simulation& simulation = source.catalog().simulation;
  const Tiling& tiling = source.catalog().tiling;
  constexpr int kShells = 21;
  int outside = 0;
  while (std::exp(simulation.centre(0, outside)) < simulation.coordinates.horizon_radius()) {
    ++outside;
  }
  const int first = outside < kShells ? 0 : outside;
  const int count = outside < kShells ? kShells : 1;
  std::vector<int> tiles = all_tiles(tiling);
  std::erase_if(tiles, [&](int tile) { return tiling.first_cell(tile)[0] >= first + count; });
  double sum = 0;
  source.load({0, 0}, tiles, [&](const LoadedPart& part) {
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
  const double rate = accretion_rate(*open_fluid(config.input, device, silent));
  if (!(rate > 0) || !std::isfinite(rate)) {
    throw InputError(fmt::format("'{}' has no finite flow of mass near the horizon.", config.input.string()));
  }
  const BlackHole& hole = config.black_hole;
  return eddington_share * hole.eddington_rate_g_s() * hole.time_s() / rate;
}

}  // namespace slowlight
