#pragma once

#include "kernels/grid/block_view.hpp"
#include "kernels/grid/grid_map.hpp"
#include "kernels/spacetime/cartesian.hpp"
#include "kernels/spacetime/kerr.hpp"

namespace slowlight {

template <class Real>
struct CellCentre {
  KerrFrame<Real> frame;
  NativeBasis<Real> basis;
};

/// The coordinates of cell centres, as [quantity][column of blocks][tile row][tile column][cell of one sheet of the
/// tile]. A uniform grid is one column.
struct CellGeometry {
  enum Quantity : std::uint8_t { kRadius, kSinTheta, kCosTheta, kThetaByX1, kThetaByX2, kQuantities };
  enum CartesianQuantity : std::uint8_t { kX, kY };

  const float* values;
  int columns;
  int tiles_per_sheet;
  int sheet_cells;  ///< a power of two
  Kerr<float> spacetime;
  // The rest is for a block mesh.
  const BlockPlace* blocks;
  int tile_sheets, block_sheets, sheets;
  bool is_cartesian;

  /// Of cells in one row of a tile.
  template <class Real>
  SLOWLIGHT_INLINE CellCentre<Real> centre(int tile, int cell) const {
    const int sheet =
        blocks != nullptr ? std::min(tile / tiles_per_sheet * tile_sheets + cell / sheet_cells, sheets - 1) : 0;
    const BlockPlace* block = blocks != nullptr ? blocks + sheet / block_sheets : nullptr;
    const int column = block != nullptr ? static_cast<int>(block->column) : 0;
    const auto get = [&](int quantity) {
      const auto row = static_cast<std::size_t>(quantity * columns + column) * tiles_per_sheet + tile % tiles_per_sheet;
      return load<Real>(values + row * sheet_cells + (cell & (sheet_cells - 1)));
    };
    if (block == nullptr || !is_cartesian) {
      return {spacetime.frame(get(kRadius), get(kSinTheta), get(kCosTheta)), {get(kThetaByX1), get(kThetaByX2)}};
    }
    const float z = block->origin[2] + static_cast<float>(sheet % block_sheets) / block->scale[2];
    const SphericalPlace<Real> at = spherical_place<Real>(spacetime.spin, {get(kX), get(kY), z});
    return {spacetime.frame(at.radius, at.sin_theta, at.cos_theta), {0.F, 1.F, true, at.azimuth}};
  }
};

}  // namespace slowlight
