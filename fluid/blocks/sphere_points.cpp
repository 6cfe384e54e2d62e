// The points at which the flow through a sphere is summed.

#include <algorithm>
#include <numbers>

#include "fluid/blocks/block_grid.hpp"
#include "fluid/grid/spherical_grid.hpp"

namespace slowlight {

using std::numbers::pi;

std::vector<SurfacePoint> BlockGrid::sphere_points(double radius_rg) const {
  return view_.is_cartesian ? cartesian_surface(radius_rg) : spherical_surface(radius_rg);
}

/// With points about half of the finest cell apart, and within the box.
std::vector<SurfacePoint> BlockGrid::cartesian_surface(double radius_rg) const {
  double radius = radius_rg;
  for (int axis = 0; axis < 3; ++axis) {
    const double start = simulation_.start[axis];
    const double reach = 0.999 * std::min(-start, start + simulation_.cells[axis] * simulation_.step[axis]);
    radius = std::min(radius, std::sqrt(square(reach) - (axis < 2 ? square(simulation_.coordinates.spin) : 0)));
  }
  const double cell = std::ldexp(std::ranges::min(simulation_.step), -mesh_.finest_level());
  const int rows = static_cast<int>(std::clamp(2 * pi * radius / cell, 32.0, 128.0));
  const double step = pi / rows;
  const Kerr<float> spacetime = simulation_.spacetime().in_float();
  std::vector<SurfacePoint> points;
  for (int row = 0; row < rows; ++row) {
    const double theta = (row + 0.5) * step;
    for (int around = 0; around < 2 * rows; ++around) {
      const double phi = (around + 0.5) * step;
      const RayPoint<float> point{.radius = static_cast<float>(radius),
                                  .sin_theta = static_cast<float>(std::sin(theta)),
                                  .cos_theta = static_cast<float>(std::cos(theta)),
                                  .azimuth = {static_cast<float>(std::cos(phi)), static_cast<float>(std::sin(phi))}};
      const Vec3<float> at = cartesian_motion(spacetime.spin, point).position;
      const int block = view_.block_at({at.x, at.y, at.z});
      const BlockPlace& place = tables_.places[block];
      const auto index = [&](int axis, float along) { return (along - place.origin[axis]) * place.scale[axis]; };
      points.push_back({static_cast<float>(block),
                        {index(0, at.x), index(1, at.y), index(2, at.z)},
                        {spacetime.frame(point.radius, point.sin_theta, point.cos_theta), {0, 1, true, point.azimuth}},
                        static_cast<float>(2 * std::sin(theta) * std::sin(step / 2) * step)});
    }
  }
  return points;
}

/// The first shell of centres that is not inside the radius, as on a uniform grid, with a point for each cell.
std::vector<SurfacePoint> BlockGrid::spherical_surface(double radius_rg) const {
  const double wanted = (std::log(radius_rg) - simulation_.start[0]) / simulation_.step[0];
  double shell = mesh_.centre(0, 0, simulation_.cells[0] - 1);
  for (const int block : column_blocks_) {
    for (int cell = 0; cell < view_.size[0]; ++cell) {
      const double centre = mesh_.centre_in_block(0, block, cell);
      shell = centre >= wanted ? std::min(shell, centre) : shell;
    }
  }
  const SphericalGrid grid(simulation_);
  const auto position = static_cast<float>(shell);
  std::vector<SurfacePoint> points;
  for (int block = 0; block < mesh_.block_count(); ++block) {
    const BlockPlace& place = tables_.places[block];
    const auto width = [&](int axis, int cell) {
      const int level = mesh_.leaves()[block].level;
      cell += mesh_.first_cell(block, axis);
      return mesh_.face(axis, level, cell + 1) - mesh_.face(axis, level, cell);
    };
    const float index = view_.index_along(0, position, place.origin[0], place.scale[0], place.first_bin[0]).value;
    for (int row = 0; row < view_.size[1] && position >= place.low[0] && position < place.high[0]; ++row) {
      const SphericalGrid::Ring ring = grid.ring(shell - 0.5, mesh_.centre_in_block(1, block, row) - 0.5);
      std::array<float, CellGeometry::kQuantities> at{};
      std::ranges::transform(grid.geometry_of(ring), at.begin(),
                             [](double value) { return static_cast<float>(value); });
      const auto [radius, sin_theta, cos_theta, theta_by_x1, theta_by_x2] = at;
      for (int around = 0; around < view_.size[2]; ++around) {
        points.push_back(
            {static_cast<float>(block),
             {index, static_cast<float>(row), static_cast<float>(around)},
             {simulation_.spacetime().in_float().frame(radius, sin_theta, cos_theta), {theta_by_x1, theta_by_x2}},
             static_cast<float>(sin_theta * ring.theta_by_x2 * grid.cell_area() * width(1, row) * width(2, around))});
      }
    }
  }
  return points;
}

}  // namespace slowlight
