#pragma once

#include "fluid/grid/simulation.hpp"
#include "kernels/grid/grid_map.hpp"
#include "kernels/platform/device_array.hpp"

namespace slowlight {

/// Owns the table behind a GridMap, which is valid from the horizon out to `edge_radius_rg`.
class GridTable {
 public:
  GridTable(Device& device, const Simulation& simulation, double edge_radius_rg);

  const GridMap& map() const { return map_; }

 private:
  DeviceArray<float> patches_;
  GridMap map_;
};

}  // namespace slowlight
