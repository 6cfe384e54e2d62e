#pragma once

#include "kernels/grid/tiling.hpp"
#include "kernels/platform/vec3.hpp"

namespace slowlight {

/// The eight cells about a point, and their trilinear weights. The bits of a corner's number are (x2, x3, x1), from the
/// highest.
template <class Real>
struct Stencil {
  std::array<PerLane<float, Real>, 8> weights;
  std::array<PerLane<int, Real>, 8> codes;
};

/// Which cells are neighbours, also across the poles and the ends of phi.
///
/// A cell's code is tile * tile_cells + its place in the tile, and is the sum of one term for each axis.
struct CellCodes {
  struct Axis {
    int tile_shift;   ///< log2 of a tile's cells along it
    int tile_stride;  ///< from one tile to the next
    int cell_shift;   ///< log2 of the stride within a tile

    template <class Int>
    SLOWLIGHT_INLINE Int term(Int cell) const {
      return (cell >> tile_shift) * Int(tile_stride) + ((cell & Int((1 << tile_shift) - 1)) << cell_shift);
    }
  };

  std::array<Axis, 3> axes;
  Index3 cells;
  int half_turn;  ///< the cells in phi from one to its neighbour across the pole; less than `cells[2]`

  SLOWLIGHT_INLINE int code(const Index3& cell) const {
    return axes[0].term(cell[0]) + axes[1].term(cell[1]) + axes[2].term(cell[2]);
  }

  /// `index` is that of a GridPoint. Beyond the ends of the first two axes, the edge cell is repeated.
  template <class Real>
  SLOWLIGHT_INLINE Stencil<Real> stencil(const Vec3<Real>& index) const {
    const Vec3<float> last{static_cast<float>(cells[0] - 1), static_cast<float>(cells[1] - 1),
                           static_cast<float>(cells[2] - 1)};
    const Vec3<Real> low{clamp(floor(index.x), -1.F, last.x), clamp(floor(index.y), -1.F, last.y),
                         clamp(floor(index.z), 0.F, last.z)};
    const Vec3<Real> part{clamp(index.x - low.x, 0.F, 1.F), index.y - low.y, index.z - low.z};
    const auto term = [&](int axis, Real cell) { return axes[axis].term(truncated(cell)); };
    const auto wrapped = [&](Real cell) { return select(cell > last.z, cell - (last.z + 1), cell); };
    const std::array radial{term(0, max(low.x, 0.F)), term(0, min(low.x + 1.F, last.x))};
    Stencil<Real> result;
    SLOWLIGHT_UNROLL
    for (int row = 0; row < 2; ++row) {
      const Mask<Real> is_across_pole = row == 0 ? low.y < 0.F : low.y >= last.y;
      const Real around = select(is_across_pole, wrapped(low.z + static_cast<float>(half_turn)), low.z);
      const Ints<Real> polar = term(1, row == 0 ? max(low.y, 0.F) : min(low.y + 1.F, last.y));
      SLOWLIGHT_UNROLL
      for (int side = 0; side < 2; ++side) {
        const int corner = 4 * row + 2 * side;
        const Ints<Real> ring = polar + term(2, side == 0 ? around : wrapped(around + 1.F));
        const Real weight = (side != 0 ? part.z : 1.F - part.z) * (row != 0 ? part.y : 1.F - part.y);
        const Real outer = weight * part.x;
        result.weights[corner] = per_lane(weight - outer);
        result.weights[corner + 1] = per_lane(outer);
        result.codes[corner] = per_lane_ints<Real>(ring + radial[0]);
        result.codes[corner + 1] = per_lane_ints<Real>(ring + radial[1]);
      }
    }
    return result;
  }
};

}  // namespace slowlight
