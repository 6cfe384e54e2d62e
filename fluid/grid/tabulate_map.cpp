// Inverts theta(x1, x2) into the bicubic patches of a GridMap.

#include <algorithm>
#include <numbers>
#include <utility>

#include "fluid/grid/spherical_grid.hpp"

namespace slowlight {
namespace {

using std::numbers::pi;

/// x2 and its derivatives at a corner of a patch, in units of the patch.
struct Node {
  double value, by_x, by_y, by_xy;
};

/// From the values and slopes at 0 and 1 to the coefficients of their cubic.
std::array<double, 4> hermite(double value0, double slope0, double value1, double slope1) {
  const double rise = value1 - value0;
  return {value0, slope0, 3 * rise - 2 * slope0 - slope1, slope0 + slope1 - 2 * rise};
}

struct PatchGrid {
  const Simulation& simulation;
  int columns, rows;
  double width;  ///< of a patch in ln r

  Node node(int column, int row, double guess) const {
    const Coordinates& coordinates = simulation.coordinates;
    const double x1 = simulation.start[0] + column * width;
    const double x2 = coordinates.x2_at(x1, row * pi / rows, guess);
    const Coordinates::Theta here = coordinates.theta(x1, x2);
    const double by_x1 = -here.by_x1 / here.by_x2;
    constexpr double kNudge = 1e-6;
    const double cross = (1 / coordinates.theta(x1 + kNudge, x2 + kNudge * by_x1).by_x2 - 1 / here.by_x2) / kNudge;
    return {x2, by_x1 * width, pi / rows / here.by_x2, cross * width * pi / rows};
  }

  std::vector<Node> column_of_nodes(int column) const {
    std::vector<Node> nodes{node(column, 0, 0)};
    for (int row = 1; row <= rows; ++row) {
      nodes.push_back(
          node(column, row, std::min(nodes.back().value + nodes.back().by_y, simulation.coordinates.x2_range())));
    }
    return nodes;
  }

  /// Returns the largest error in theta at the patches' centres.
  double fill(std::vector<float>& patches) const {
    double worst = 0;
    patches.clear();
    std::vector<Node> outer = column_of_nodes(0);
    for (int column = 0; column < columns; ++column) {
      const std::vector<Node> inner = std::exchange(outer, column_of_nodes(column + 1));
      for (int row = 0; row < rows; ++row) {
        const auto along_x = [&](int at, double Node::* value, double Node::* slope) {
          return hermite(inner[at].*value, inner[at].*slope, outer[at].*value, outer[at].*slope);
        };
        const std::array sides{along_x(row, &Node::value, &Node::by_x), along_x(row, &Node::by_y, &Node::by_xy),
                               along_x(row + 1, &Node::value, &Node::by_x),
                               along_x(row + 1, &Node::by_y, &Node::by_xy)};
        double centre = 0;
        for (int power = 0; power < 4; ++power) {
          auto terms = hermite(sides[0][power], sides[1][power], sides[2][power], sides[3][power]);
          centre += polynomial(0.5, terms[0], terms[1], terms[2], terms[3]) / (1 << power);
          terms[0] -= power == 0 ? simulation.centre(1, 0) : 0;
          for (const double term : terms) {
            patches.push_back(static_cast<float>(term / simulation.step[1]));
          }
        }
        const double x1 = simulation.start[0] + (column + 0.5) * width;
        worst = std::max(worst, std::abs(simulation.coordinates.theta(x1, centre).value - (row + 0.5) * pi / rows));
      }
    }
    return worst;
  }
};

}  // namespace

GridMap SphericalGrid::tabulate_map(double edge_radius_rg, DeviceArray<float>& storage) const {
  constexpr double kToleranceRad = 3e-6;
  const int most_rows = simulation_.coordinates.table ? 512 : 2048;  // a table has kinks, so more would gain little
  const bool varies_with_radius = simulation_.coordinates.varies_with_radius();
  const double extent = std::max(std::log(edge_radius_rg) - simulation_.start[0], 0.1);
  GridMap map{.cells = simulation_.cells, .has_plain_basis = simulation_.coordinates.has_radial_vectors()};
  if (simulation_.coordinates.is_cartesian()) {
    return map;
  }
  for (int axis = 0; axis < 3; ++axis) {
    map.start[axis] = static_cast<float>(simulation_.start[axis]);
    map.cells_per_unit[axis] = static_cast<float>(1 / simulation_.step[axis]);
  }
  std::vector<float> patches;
  for (int rows = 64;; rows *= 2) {
    const int columns = varies_with_radius ? static_cast<int>(std::ceil(extent * std::min(rows, 512) / 16)) : 1;
    if (PatchGrid{simulation_, columns, rows, extent / columns}.fill(patches) < kToleranceRad || rows == most_rows) {
      storage.assign(patches);
      map.patches = storage.data();
      map.radial_patches = columns;
      map.polar_patches = rows;
      map.patches_per_log_radius = static_cast<float>(columns / extent);
      return map;
    }
  }
}

}  // namespace slowlight
