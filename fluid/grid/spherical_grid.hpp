#pragma once

#include "fluid/grid/simulation.hpp"
#include "kernels/grid/cell_codes.hpp"
#include "kernels/grid/cell_geometry.hpp"
#include "kernels/grid/grid_map.hpp"
#include "kernels/platform/device_array.hpp"

namespace slowlight {

/// The geometry of a simulation's grid: uniform in (ln r, x2, phi), from pole to pole, and periodic in phi
/// (methods.md, "Grid"). A shell is the cells with one first index, and a ring those with one first and second.
///
/// Kernels see it through a map, codes and a geometry. Their tables are written to `storage`, which must outlive the
/// view that is returned.
class SphericalGrid {
 public:
  /// Keeps the reference.
  explicit SphericalGrid(const Simulation& simulation) : simulation_(simulation) {}

  struct Ring {
    double radius, theta, theta_by_x1, theta_by_x2;
  };
  /// Centres are at whole numbers.
  Ring ring(double shell, double row) const;
  /// What CellGeometry has of it.
  std::array<double, CellGeometry::kQuantities> geometry_of(const Ring& ring) const;
  /// g_11, g_22 and g_33 there, in the basis of the dumps' vectors.
  std::array<double, 3> metric_diagonal(double shell, double row) const;
  /// The cells in phi from one to its neighbour across the pole, on a grid that is this many times as fine.
  int half_turn(int fineness = 1) const;
  bool reaches_poles() const;

  /// The first shell whose centres are not inside this radius, or else the last.
  int shell_outside(double radius_rg) const;
  int horizon_shell() const { return shell_outside(simulation_.spacetime().horizon_radius()); }
  /// dx2 dx3 of a cell, times the number of copies of the grid that fill a turn in phi.
  double cell_area() const;

  /// Why rays cannot be followed through this grid, if they cannot.
  std::optional<std::string> find_fault() const;

  /// Valid from the horizon out to `edge_radius_rg`.
  GridMap tabulate_map(double edge_radius_rg, DeviceArray<float>& storage) const;
  CellGeometry tabulate_geometry(const Tiling& tiling, DeviceArray<float>& storage) const;

 private:
  std::optional<std::string> find_polar_fault() const;

  const Simulation& simulation_;
};

CellCodes cell_codes(const Tiling& tiling, int half_turn = 0);

}  // namespace slowlight
