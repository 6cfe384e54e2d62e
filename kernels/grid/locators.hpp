#pragma once

// A locator finds the points of some rays in the grid, and the cells about them. There is one for each kind of grid.

#include "kernels/grid/window_view.hpp"
#include "kernels/spacetime/cartesian.hpp"

namespace slowlight {

enum class GridKind : std::uint8_t { kUniform, kBlocks };

template <class Real, GridKind Grid>
class Locator;

template <class Real>
class Locator<Real, GridKind::kUniform> {
 public:
  using Place = GridPoint<Real>;

  SLOWLIGHT_INLINE Locator(const GridMap& map, const WindowView& window, Kerr<float> /*spacetime*/)
      : map_(map), codes_(window.codes) {}

  SLOWLIGHT_INLINE Place locate(const RayPoint<Real>& point) const { return map_.locate(point); }
  SLOWLIGHT_INLINE Stencil<Real> stencil(const Place& place) const { return codes_.stencil(place.index); }
  SLOWLIGHT_INLINE NativeBasis<Real> basis(const Place& place, const RayPoint<Real>& /*point*/) const {
    return place.basis();
  }
  SLOWLIGHT_INLINE Real cell_crossing_tg(const Place& place, const RayPoint<Real>& point) const {
    return place.cell_crossing_tg(point.sin_theta);
  }
  /// Lowers the level of a cut, so that it is negative off the grid too.
  SLOWLIGHT_INLINE Real on_grid(const Place& /*place*/, Real level) const { return level; }

 private:
  const GridMap& map_;
  const CellCodes& codes_;
};

/// A point of a ray in the coordinates of a block mesh, as the index and rate of a GridPoint.
template <class Real>
SLOWLIGHT_INLINE GridPoint<Real> mesh_coordinates(const BlockView& blocks, const GridMap& map, Kerr<float> spacetime,
                                                  const RayPoint<Real>& point) {
  if (blocks.is_cartesian) {
    const Motion<Real> motion = cartesian_motion<Real>(spacetime.spin, point);
    return {motion.position, motion.rate, 0.F, 1.F};
  }
  GridPoint<Real> place = map.locate(point);
  const auto around = static_cast<float>(map.cells[2]);
  place.index = place.index + Vec3<Real>{0.5F, 0.5F, 0.5F};
  place.index.z = select(place.index.z < around, place.index.z, place.index.z - around);
  if (map.has_plain_basis) {
    place.theta_by_x1 = 0.F;
    place.theta_by_x2 = 1.F;
  }
  return place;
}

template <class Real>
class Locator<Real, GridKind::kBlocks> {
 public:
  /// The index counts within the block.
  struct Place : GridPoint<Real> {
    Real block;
    Real clearance;  ///< from the mesh's edge; negative beyond it
  };

  SLOWLIGHT_INLINE Locator(const GridMap& map, const WindowView& window, Kerr<float> spacetime)
      : map_(map), blocks_(window.blocks), spacetime_(spacetime) {}

  SLOWLIGHT_INLINE Place locate(const RayPoint<Real>& point) {
    const GridPoint<Real> at = mesh_coordinates(blocks_, map_, spacetime_, point);
    const std::array position{at.index.x, at.index.y, at.index.z};
    const std::array<Real, 16> block = enter(position);
    std::array<BlockView::Index<Real>, 3> index;
    Real clearance = kBeyondMesh;
    SLOWLIGHT_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      index[axis] = blocks_.index_along(axis, position[axis], block[6 + axis], block[9 + axis], block[12 + axis]);
      clearance = min(min(position[axis] - blocks_.low[axis], blocks_.high[axis] - position[axis]), clearance);
    }
    return {{{index[0].value, index[1].value, index[2].value},
             {at.index_rate.x * index[0].per_coordinate, at.index_rate.y * index[1].per_coordinate,
              at.index_rate.z * index[2].per_coordinate},
             at.theta_by_x1,
             at.theta_by_x2},
            block_,
            clearance * blocks_.clearance_scale};
  }

  SLOWLIGHT_INLINE Stencil<Real> stencil(const Place& place) const { return blocks_.stencil(place.block, place.index); }
  SLOWLIGHT_INLINE NativeBasis<Real> basis(const Place& place, const RayPoint<Real>& point) const {
    return {place.theta_by_x1, place.theta_by_x2, blocks_.is_cartesian, point.azimuth};
  }
  SLOWLIGHT_INLINE Real cell_crossing_tg(const Place& place, const RayPoint<Real>& point) const {
    return place.cell_crossing_tg(blocks_.is_cartesian ? Real(1.F) : point.sin_theta);
  }
  SLOWLIGHT_INLINE Real on_grid(const Place& place, Real level) const { return min(place.clearance, level); }

 private:
  /// Returns the floats of each lane's BlockPlace. Only the lanes that have left their last block search the tree.
  SLOWLIGHT_INLINE std::array<Real, 16> enter(const std::array<Real, 3>& position) {
    for (bool may_have_left = true;; may_have_left = false) {
      auto blocks = to_ints(block_);
      const auto block = gather<Real, 16>([&](int lane) { return blocks_.places[blocks[lane]].low.data(); });
      const auto is_beyond = [&](int axis) {
        return position[axis] < block[axis] || position[axis] >= block[3 + axis];
      };
      const Mask<Real> has_left = is_beyond(0) || is_beyond(1) || is_beyond(2);
      if (!may_have_left || !any(has_left)) {
        return block;
      }
      const std::array lanes{per_lane(position[0]), per_lane(position[1]), per_lane(position[2])};
      for_each_lane<Real>(has_left, [&](int lane) {
        blocks[lane] = blocks_.block_at({lanes[0][lane], lanes[1][lane], lanes[2][lane]});
      });
      block_ = from_lanes<Real>([&](int lane) { return static_cast<float>(blocks[lane]); });
    }
  }

  const GridMap& map_;
  const BlockView& blocks_;
  Kerr<float> spacetime_;
  Real block_ = 0.F;
};

}  // namespace slowlight
