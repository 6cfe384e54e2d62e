#pragma once

#include <algorithm>

#include "kernels/grid/ray_pieces.hpp"
#include "kernels/grid/tiling.hpp"

namespace slowlight {

/// Flags every tile that interpolation can read along one leg of the rays, by the time at which it does.
struct MarkFootprint {
  static constexpr const char* kName = "mark footprint";
  static constexpr bool kVectorized = true;
  static constexpr bool kWidest = true;
  using Scalar = float;

  RaysView rays;
  GridMap grid;
  Tiling tiling;
  Leg leg;
  TimeBins bins;
  std::uint8_t* touched;  ///< [bin][tile]

  std::size_t size() const { return rays.count; }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t first) const {
    for_each_piece<Real>(
        rays, first, leg, [&](const RayPoint<Real>& point) { return grid.locate(point); },
        [&](const GridPoint<Real>& from, const GridPoint<Real>& to, TimeSpan<Real> span) {
          mark_piece(box_of_piece(from, to, span, static_cast<float>(tiling.cells[2]), kPi * grid.cells_per_unit[2]),
                     span);
        });
  }

 private:
  template <class Real>
  SLOWLIGHT_INLINE void mark_piece(const PieceBox<Real>& box, TimeSpan<Real> span) const {
    constexpr float kMarginCells = 0.1F;
    std::array<PerLane<int, Real>, 3> low;
    std::array<PerLane<int, Real>, 3> high;
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = to_ints(floor(box.low[axis] - kMarginCells));
      high[axis] = to_ints(floor(box.high[axis] + (1 + kMarginCells)));
    }
    const auto circles_axis = per_lane_flags<Real>(box.circles_axis);
    const auto begins = per_lane(span.begin);
    const auto ends = per_lane(span.end);
    for_each_lane<Real>(span.begin < span.end, [&](int lane) {
      mark_box({low[0][lane], low[1][lane], low[2][lane]}, {high[0][lane], high[1][lane], high[2][lane]},
               circles_axis[lane], bins.bin(begins[lane]), bins.bin(ends[lane]));
    });
  }

  SLOWLIGHT_INLINE int tile_along(int axis, int cell) const {
    return std::clamp(cell, 0, tiling.cells[axis] - 1) / tiling.tile_size[axis];
  }

  SLOWLIGHT_INLINE void mark_box(const Index3& low, const Index3& high, bool circles_axis, int first_bin,
                                 int last_bin) const {
    const int around = tiling.cells[2];
    const bool whole_ring = circles_axis || low[1] < 0 || high[1] >= tiling.cells[1] || high[2] - low[2] >= around;
    const int last_column = tile_along(0, high[0]);
    const int last_row = tile_along(1, high[1]);
    const auto tiles = static_cast<std::size_t>(tiling.tile_count());
    int cell = whole_ring ? 0 : (low[2] % around + around) % around;
    for (int left = whole_ring ? around : high[2] - low[2] + 1; left > 0;) {
      const int wedge = cell / tiling.tile_size[2];
      for (int row = tile_along(1, low[1]); row <= last_row; ++row) {
        for (int column = tile_along(0, low[0]); column <= last_column; ++column) {
          const int tile = tiling.tile_at({column, row, wedge});
          for (int bin = first_bin; bin <= last_bin; ++bin) {
            raise_flag(touched[bin * tiles + tile]);
          }
        }
      }
      const int next = std::min((wedge + 1) * tiling.tile_size[2], around);
      left -= next - cell;
      cell = next == around ? 0 : next;
    }
  }
};

}  // namespace slowlight
