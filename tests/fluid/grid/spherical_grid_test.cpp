#include "fluid/grid/spherical_grid.hpp"

#include <gmock/gmock.h>

#include <numbers>

namespace slowlight {
namespace {

using std::numbers::pi;

Simulation whole_sphere(const Coordinates& coordinates) {
  return {.coordinates = coordinates,
          .cells = {20, 12, 8},
          .start = {0.2, 0, 0},
          .step = {0.15, coordinates.x2_range() / 12, pi / 4}};
}

TEST(SphericalGrid, MapFindsTheCentreOfEveryRingInEachSystem) {
  using enum CoordinateSystem;
  for (const Coordinates& coordinates :
       std::vector<Coordinates>{{.system = kEks},
                                {.system = kMks, .hslope = 0.3},
                                {.system = kFmks,
                                 .hslope = 0.3,
                                 .mks_smooth = 0.5,
                                 .poly_xt = 0.82,
                                 .poly_alpha = 14,
                                 .fmks_zero_point = 0.2},
                                {.system = kWks, .lin_frac = 0.6, .smoothness = 0.05}}) {
    SCOPED_TRACE(name_of(coordinates.system));
    const Simulation simulation = whole_sphere(coordinates);
    const SphericalGrid grid(simulation);
    Device device;
    DeviceArray<float> patches(device);
    const GridMap map = grid.tabulate_map(simulation.outer_radius(), patches);
    for (int shell = 0; shell < 20; ++shell) {
      for (int row = 0; row < 12; ++row) {
        const SphericalGrid::Ring ring = grid.ring(shell, row);
        const GridPoint<float> found = map.locate<float>(
            {.radius = static_cast<float>(ring.radius), .theta = static_cast<float>(ring.theta), .phi = -kPi / 8});
        EXPECT_NEAR(found.index.x, shell, 1e-4);
        EXPECT_NEAR(found.index.y, row, 1e-4);
        EXPECT_NEAR(found.index.z, 7, 1e-4);
        EXPECT_NEAR(found.theta_by_x1, ring.theta_by_x1, 1e-3);
        EXPECT_NEAR(found.theta_by_x2 / ring.theta_by_x2, 1, 1e-3);
      }
    }
  }
}

TEST(SphericalGrid, NeighboursWrapInPhiAndLieHalfATurnAwayAcrossAPole) {
  const Simulation simulation = whole_sphere({});
  const Tiling tiling = default_tiling(simulation.cells);
  const CellCodes codes = cell_codes(tiling, SphericalGrid(simulation).half_turn());
  const auto weights_at = [&](const Vec3<float>& index) {
    const Stencil<float> stencil = codes.stencil(index);
    std::map<Index3, float> weights;
    for (int corner = 0; corner < 8; ++corner) {
      if (const int code = stencil.codes[corner][0]; stencil.weights[corner][0] > 0) {
        weights[tiling.cell_at(code / tiling.tile_cells(), code % tiling.tile_cells())] += stencil.weights[corner][0];
      }
    }
    return weights;
  };
  using Weights = std::map<Index3, float>;
  EXPECT_EQ(weights_at({9, 5, 7.25F}), (Weights{{{9, 5, 7}, 0.75F}, {{9, 5, 0}, 0.25F}}));
  EXPECT_EQ(weights_at({9, -0.25F, 1}), (Weights{{{9, 0, 1}, 0.75F}, {{9, 0, 5}, 0.25F}}));
  EXPECT_EQ(weights_at({9, 11.25F, 6}), (Weights{{{9, 11, 6}, 0.75F}, {{9, 11, 2}, 0.25F}}));
  EXPECT_EQ(weights_at({19.5F, 5, 3}), (Weights{{{19, 5, 3}, 1.F}}));
}

}  // namespace
}  // namespace slowlight
