#include "fluid/grid/spherical_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

namespace slowlight {
namespace {

constexpr double kSlack = 1e-3;  // headers print few digits

/// Theta is linear in a blend that falls with the radius, so the ends of the visible grid tell for all of it.
bool folds_in_theta(const Simulation& simulation) {
  const Coordinates& coordinates = simulation.coordinates;
  for (const double x1 :
       {std::max(simulation.start[0], std::log(simulation.spacetime().horizon_radius())), simulation.end(0)}) {
    const auto theta_at = [&](int face) { return coordinates.theta(x1, simulation.centre(1, face - 0.5)).value; };
    for (int face = 0; face < simulation.cells[1]; ++face) {
      if (!(theta_at(face + 1) > theta_at(face))) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

SphericalGrid::Ring SphericalGrid::ring(double shell, double row) const {
  const double x1 = simulation_.centre(0, shell);
  const Coordinates::Theta theta = simulation_.coordinates.theta(x1, simulation_.centre(1, row));
  return {std::exp(x1), theta.value, theta.by_x1, theta.by_x2};
}

std::array<double, CellGeometry::kQuantities> SphericalGrid::geometry_of(const Ring& ring) const {
  const bool is_plain = simulation_.coordinates.has_radial_vectors();
  return {ring.radius, std::sin(ring.theta), std::cos(ring.theta), is_plain ? 0 : ring.theta_by_x1,
          is_plain ? 1 : ring.theta_by_x2};
}

int SphericalGrid::half_turn(int fineness) const {
  const double cells = std::floor(std::numbers::pi / simulation_.step[2] * fineness + 0.25);
  return static_cast<int>(std::fmod(cells, simulation_.cells[2] * fineness));
}

bool SphericalGrid::reaches_poles() const {
  constexpr double kSlackRad = 3e-3;  // headers print few digits
  return !simulation_.coordinates.may_lack_poles() ||
         (ring(0, -0.5).theta < kSlackRad && ring(0, simulation_.cells[1] - 0.5).theta > std::numbers::pi - kSlackRad);
}

std::array<double, 3> SphericalGrid::metric_diagonal(double shell, double row) const {
  const auto [r, theta, theta_by_x1, theta_by_x2] = ring(shell, row);
  const auto [g_rr, g_theta, g_phi] = simulation_.spacetime().metric_diagonal(r, theta);
  if (simulation_.coordinates.has_radial_vectors()) {
    return {g_rr, g_theta, g_phi};
  }
  return {g_rr * r * r + g_theta * square(theta_by_x1), g_theta * square(theta_by_x2), g_phi};
}

int SphericalGrid::shell_outside(double radius_rg) const {
  const double index = std::ceil((std::log(radius_rg) - simulation_.start[0]) / simulation_.step[0] - 0.5);
  return static_cast<int>(std::clamp(index, 0.0, simulation_.cells[0] - 1.0));
}

double SphericalGrid::cell_area() const { return simulation_.step[1] * 2 * std::numbers::pi / simulation_.cells[2]; }

std::optional<std::string> SphericalGrid::find_polar_fault() const {
  const Coordinates& coordinates = simulation_.coordinates;
  if (coordinates.may_lack_poles()) {
    constexpr double kWidestGapRad = std::numbers::pi / 6;
    constexpr double kLargestOverlapRad = 0.02;  // an edge may have been extrapolated
    const double north = ring(simulation_.cells[0] - 1, -0.5).theta;
    const double south = ring(simulation_.cells[0] - 1, simulation_.cells[1] - 0.5).theta;
    const auto is_near_pole = [&](double gap) { return gap >= -kLargestOverlapRad && gap <= kWidestGapRad; };
    if (is_near_pole(north) && is_near_pole(std::numbers::pi - south)) {
      return std::nullopt;
    }
    return fmt::format(
        "its grid covers theta = {:g} to {:g}, and so runs past a pole, or ends over 30 degrees from one. Use a whole "
        "dump.",
        north, south);
  }
  const double range = coordinates.x2_range();
  if (simulation_.start[1] < -kSlack * range || simulation_.end(1) > (1 + kSlack) * range) {
    return fmt::format(
        "its grid covers x2 = {:g} to {:g}, and so runs past a pole: those of {} are at 0 and {:g}. Check the "
        "coordinates, startx2 and dx2 in its header.",
        simulation_.start[1], simulation_.end(1), name_of(coordinates.system), range);
  }
  if (simulation_.start[1] > kSlack * range || simulation_.end(1) < (1 - kSlack) * range) {
    return fmt::format("its grid covers x2 = {:g} to {:g}, and not both poles. Use a whole dump.", simulation_.start[1],
                       simulation_.end(1));
  }
  return std::nullopt;
}

std::optional<std::string> SphericalGrid::find_fault() const {
  const Coordinates& coordinates = simulation_.coordinates;
  if (std::optional<std::string> fault = find_polar_fault()) {
    return fault;
  }
  if (simulation_.cells[2] > 1 && simulation_.end(2) - simulation_.start[2] > (1 + kSlack) * 2 * std::numbers::pi) {
    return fmt::format(
        "its grid covers x3 = {:g} to {:g}, which is more than a turn in phi. Check startx3 and dx3 in its header.",
        simulation_.start[2], simulation_.end(2));
  }
  constexpr double kWedgeSlack = 1e-2;  // a deck may give pi / 3 as 1.05
  if (const double wedges = 2 * std::numbers::pi / (simulation_.end(2) - simulation_.start[2]);
      simulation_.cells[2] > 1 && std::abs(wedges - std::round(wedges)) > kWedgeSlack * wedges) {
    return fmt::format(
        "its grid covers x3 = {:g} to {:g}, and a turn in phi is not a whole number of such wedges. Check startx3 and "
        "dx3 in its header, or use a whole dump.",
        simulation_.start[2], simulation_.end(2));
  }
  if (simulation_.outer_radius() < 3) {
    return fmt::format("its grid ends at r = {:g} M. Use a whole dump.", simulation_.outer_radius());
  }
  if (folds_in_theta(simulation_)) {
    return fmt::format("its grid folds over, for theta does not rise with x2. Check {} in its header.",
                       coordinates.system == CoordinateSystem::kWks    ? "lin_frac and smoothness"
                       : coordinates.system == CoordinateSystem::kFmks ? "hslope and the other parameters of FMKS"
                       : coordinates.has_radial_vectors()              ? "the coordinates"
                                                                       : "hslope");
  }
  return std::nullopt;
}

CellCodes cell_codes(const Tiling& tiling, int half_turn) {
  CellCodes codes{.cells = tiling.cells, .half_turn = half_turn};
  for (int axis = 0, tile_stride = tiling.tile_cells(), cell_shift = 0; axis < 3; ++axis) {
    codes.axes[axis] = {std::countr_zero(static_cast<unsigned>(tiling.tile_size[axis])), tile_stride, cell_shift};
    tile_stride *= axis < 2 ? tiling.tiles_along(axis) : 1;
    cell_shift += codes.axes[axis].tile_shift;
  }
  return codes;
}

CellGeometry SphericalGrid::tabulate_geometry(const Tiling& tiling, DeviceArray<float>& storage) const {
  const int plane_cells = tiling.tile_size[0] * tiling.tile_size[1];
  const int tiles_per_wedge = tiling.tiles_along(0) * tiling.tiles_along(1);
  const std::size_t count = static_cast<std::size_t>(tiles_per_wedge) * plane_cells;
  std::vector<float> values(CellGeometry::kQuantities * count);
  for (std::size_t place = 0; place < count; ++place) {
    const Index3 cell = tiling.cell_at(static_cast<int>(place / plane_cells), static_cast<int>(place % plane_cells));
    const std::array quantities = geometry_of(ring(cell[0], cell[1]));
    for (std::size_t quantity = 0; quantity < quantities.size(); ++quantity) {
      values[quantity * count + place] = static_cast<float>(quantities[quantity]);
    }
  }
  storage.assign(values);
  return {storage.data(), 1, tiles_per_wedge, plane_cells, simulation_.spacetime().in_float()};
}

}  // namespace slowlight
