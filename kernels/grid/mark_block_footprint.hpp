#pragma once

#include "kernels/grid/locators.hpp"
#include "kernels/grid/ray_pieces.hpp"

namespace slowlight {

/// In the coordinates of a block mesh.
struct MeshBox {
  std::array<float, 3> low, high;
};

/// Calls `use(code)` for at least one record of each tile that the cells from `low` to `high` of a block stand for.
template <class Use>
SLOWLIGHT_INLINE void visit_cells(const BlockView& blocks, int block, const Index3& low, const Index3& high,
                                  const Use& use) {
  const Index3& size = blocks.size;
  const Index3 first{low[0] < 0 ? 0 : low[0], low[1] < 0 ? 0 : low[1], block * size[2] + (low[2] < 0 ? 0 : low[2])};
  const Index3 last{std::min(high[0], size[0] - 1), std::min(high[1], size[1] - 1),
                    block * size[2] + std::min(high[2], size[2] - 1)};
  const auto next_tile = [&](int axis, int cell) {
    return (cell | ((1 << blocks.stacked.axes[axis].tile_shift) - 1)) + 1;
  };
  for (int k = first[2]; k <= last[2]; k = next_tile(2, k)) {
    for (int j = first[1]; j <= last[1]; j = next_tile(1, j)) {
      for (int i = first[0]; i <= last[0]; i = next_tile(0, i)) {
        use(blocks.stacked.code({i, j, k}));
      }
    }
  }
  // The ghosts in a row of a face have consecutive numbers. Edges belong to the face of the first axis that has them.
  const int* ghosts = blocks.ghosts_of(block);
  Index3 from = low;
  Index3 to = high;
  for (int axis = 0; axis < 3; ++axis) {
    const int across = axis == 0 ? 1 : 0;
    const int along = axis == 2 ? 1 : 2;
    for (int side = 0; side < 2 && from[across] <= to[across]; ++side) {
      if (side == 0 ? low[axis] >= 0 : high[axis] < size[axis]) {
        continue;
      }
      Index3 cell = from;
      cell[axis] = side == 0 ? -1 : size[axis];
      for (; cell[along] <= to[along]; ++cell[along]) {
        const int* row =
            ghosts + static_cast<int>(blocks.ghost_number(static_cast<float>(cell[0]), static_cast<float>(cell[1]),
                                                          static_cast<float>(cell[2])));
        for (int ghost = 0; ghost <= to[across] - from[across]; ++ghost) {
          use(row[ghost]);
        }
      }
    }
    from[axis] = low[axis] < 0 ? 0 : low[axis];
    to[axis] = std::min(high[axis], size[axis] - 1);
  }
}

/// The same for all that interpolation can read in the part of a box that lies in a block.
template <class Use>
SLOWLIGHT_INLINE void visit_block(const BlockView& blocks, int block, const MeshBox& box, const Use& use) {
  const BlockPlace& place = blocks.places[block];
  Index3 low;
  Index3 high;
  for (int axis = 0; axis < 3; ++axis) {
    const auto cell = [&](float coordinate) {
      const float index =
          blocks.index_along(axis, coordinate, place.origin[axis], place.scale[axis], place.first_bin[axis]).value;
      return static_cast<int>(clamp(index + 1, 0.F, static_cast<float>(blocks.size[axis]))) - 1;
    };
    low[axis] = cell(box.low[axis]);
    high[axis] = cell(box.high[axis]) + 1;
  }
  visit_cells(blocks, block, low, high, use);
}

/// The same for a whole box. `block` is a guess at the one that holds its low corner, and becomes that one.
template <class Use>
SLOWLIGHT_INLINE void visit_box(const BlockView& blocks, const MeshBox& box, int& block, const Use& use) {
  const auto holds = [&](int candidate, const std::array<float, 3>& at) {
    const BlockPlace& place = blocks.places[candidate];
    return at[0] >= place.low[0] && at[1] >= place.low[1] && at[2] >= place.low[2] && at[0] < place.high[0] &&
           at[1] < place.high[1] && at[2] < place.high[2];
  };
  block = holds(block, box.low) ? block : blocks.block_at(box.low);
  // Rows of blocks are walked in steps of their smallest, so a large one may be met more than once.
  std::array<float, 3> at = box.low;
  std::array<float, 3> next{kBeyondMesh, kBeyondMesh, kBeyondMesh};
  for (int here = block;; here = blocks.block_at(at)) {
    visit_block(blocks, here, box, use);
    for (int axis = 0; axis < 3; ++axis) {
      next[axis] = min(next[axis], blocks.places[here].high[axis]);
    }
    int axis = 0;
    for (; axis < 3 && !(next[axis] <= box.high[axis] && next[axis] < kBeyondMesh); ++axis) {
      at[axis] = box.low[axis];
      next[axis] = kBeyondMesh;
    }
    if (axis == 3) {
      return;
    }
    at[axis] = next[axis];
    next[axis] = kBeyondMesh;
  }
}

/// MarkFootprint for a block mesh.
struct MarkBlockFootprint {
  static constexpr const char* kName = "mark block footprint";
  static constexpr bool kVectorized = true;
  static constexpr bool kWidest = true;
  using Scalar = float;

  RaysView rays;
  GridMap grid;
  BlockView blocks;
  Kerr<float> spacetime;
  std::array<float, 3> margin;  ///< a small part of the finest cell
  Leg leg;
  TimeBins bins;
  int tile_shift;
  std::size_t tile_count;
  std::uint8_t* touched;  ///< [bin][tile]

  std::size_t size() const { return rays.count; }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t first) const {
    int last_block = 0;
    const float around = blocks.is_cartesian ? 0 : static_cast<float>(grid.cells[2]);
    for_each_piece<Real>(
        rays, first, leg, [&](const RayPoint<Real>& point) { return mesh_coordinates(blocks, grid, spacetime, point); },
        [&](const GridPoint<Real>& from, const GridPoint<Real>& to, TimeSpan<Real> span) {
          const PieceBox<Real> box = box_of_piece(from, to, span, around, kPi * grid.cells_per_unit[2]);
          // Far out, a Cartesian mesh's finest cell is lost in the rounding.
          const Real slack = (span.end - span.begin) * (blocks.is_cartesian ? 0.01F : 0.F);
          std::array<PerLane<float, Real>, 3> low;
          std::array<PerLane<float, Real>, 3> high;
          for (int axis = 0; axis < 3; ++axis) {
            low[axis] = per_lane(box.low[axis] - (slack + margin[axis]));
            high[axis] = per_lane(box.high[axis] + (slack + margin[axis]));
          }
          const auto circles_axis = per_lane_flags<Real>(box.circles_axis);
          const auto begins = per_lane(span.begin);
          const auto ends = per_lane(span.end);
          // Neighbouring rays have nearly the same boxes, and one about them all is marked as quickly as each.
          Visit run{.bins = {1, 0}};
          for_each_lane<Real>(span.begin < span.end, [&](int lane) {
            const Visit next{
                {{low[0][lane], low[1][lane], low[2][lane]}, {high[0][lane], high[1][lane], high[2][lane]}},
                circles_axis[lane],
                {bins.bin(begins[lane]), bins.bin(ends[lane])}};
            if (run.is_empty() || !run.absorbs(next)) {
              mark(run, around, last_block);
              run = next;
            }
          });
          mark(run, around, last_block);
        });
  }

 private:
  struct Visit {
    MeshBox box;
    bool circles_axis;
    TimeSpan<int> bins;  ///< both ends included

    SLOWLIGHT_INLINE bool is_empty() const { return bins.begin > bins.end; }
    /// Grows to hold the other too, if it is then not much larger than that.
    SLOWLIGHT_INLINE bool absorbs(const Visit& other) {
      Visit both{{}, circles_axis, {std::min(bins.begin, other.bins.begin), std::max(bins.end, other.bins.end)}};
      float excess = 0;
      for (int axis = 0; axis < 3; ++axis) {
        both.box.low[axis] = min(box.low[axis], other.box.low[axis]);
        both.box.high[axis] = max(box.high[axis], other.box.high[axis]);
        excess += both.box.high[axis] - both.box.low[axis] - 1.5F * (other.box.high[axis] - other.box.low[axis]);
      }
      const bool is_near = excess < 0 && circles_axis == other.circles_axis &&
                           both.bins.end - both.bins.begin <= other.bins.end - other.bins.begin + 1;
      *this = is_near ? both : *this;
      return is_near;
    }
  };

  SLOWLIGHT_CALLED void mark(const Visit& visit, float around, int& block) const {
    if (visit.is_empty()) {
      return;
    }
    MeshBox box = visit.box;
    if (around > 0) {
      const bool is_ring = visit.circles_axis || box.high[2] - box.low[2] >= around;
      const float turns = floor(box.low[2] / around) * around;
      box.low[2] = is_ring ? 0 : box.low[2] - turns;
      box.high[2] = is_ring ? around : box.high[2] - turns;
    }
    int last_tile = -1;
    for (bool wraps = around > 0 && box.high[2] > around;; wraps = false) {
      visit_box(blocks, box, block, [&](int code) {
        const int tile = code >> tile_shift;
        for (int bin = visit.bins.begin; bin <= visit.bins.end && tile != last_tile; ++bin) {
          raise_flag(touched[bin * tile_count + tile]);
        }
        last_tile = tile;
      });
      if (!wraps) {
        return;
      }
      box.low[2] = 0;
      box.high[2] -= around;
    }
  }
};

}  // namespace slowlight
