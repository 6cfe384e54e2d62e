#pragma once

// A mesh of leaf blocks, as kernels see it (methods.md, "Block meshes"). Its coordinates are Cartesian Kerr-Schild x, y
// and z, or else ln r, x2 and phi in cells of the root grid, counted from its corner.

#include "kernels/grid/cell_codes.hpp"

namespace slowlight {

inline constexpr float kBeyondMesh = 1e30F;

/// Where one leaf lies.
struct alignas(16) BlockPlace {
  std::array<float, 3> low, high;  ///< they reach to `kBeyondMesh` at the mesh's edges
  /// (coordinate - origin) * scale is the index of a cell, or along a stretched axis the number of a bin.
  std::array<float, 3> origin, scale;
  std::array<float, 3> first_bin;
  float column;  ///< blocks that differ only along the third axis share one
};

/// A node of the octree. The bits of a child's number say whether it lies above each split.
struct BlockNode {
  std::array<float, 3> split;
  std::array<int, 8> children;  ///< a node, or the complement of a block's number
};

/// Along a stretched axis, the index is linear between centres. Each bin has the centre that is nearest to it.
struct alignas(16) StretchBin {
  float centre, index, slope_below, slope_above;
};

struct BlockView {
  const BlockPlace* places;  ///< null if the grid is uniform
  const BlockNode* nodes;
  const StretchBin* bins;
  /// For each block and each of its ghost cells, the code of the record that it stands for.
  const int* ghost_codes;
  CellCodes stacked;  ///< of the blocks, listed along the third axis
  Index3 size;        ///< of a block
  Index3 bin_counts;  ///< in a block; zero along an even axis
  bool is_cartesian;
  std::array<float, 3> low, high;  ///< there is no plasma beyond these
  float clearance_scale;           ///< makes the distance to them comparable with the levels of the other cuts

  SLOWLIGHT_INLINE int block_at(const std::array<float, 3>& position) const {
    int node = 0;
    do {
      const std::array<float, 3>& split = nodes[node].split;
      node = nodes[node].children[(position[0] >= split[0] ? 1 : 0) + (position[1] >= split[1] ? 2 : 0) +
                                  (position[2] >= split[2] ? 4 : 0)];
    } while (node >= 0);
    return ~node;
  }

  template <class Real>
  struct Index {
    Real value, per_coordinate;
  };
  /// Centres are at whole numbers. The last three arguments are the block's.
  template <class Real>
  SLOWLIGHT_INLINE Index<Real> index_along(int axis, Real coordinate, Real origin, Real scale, Real first_bin) const {
    const Real scaled = (coordinate - origin) * scale;
    if (bin_counts[axis] == 0) {
      return {scaled, scale};
    }
    const auto bin = to_ints(clamp(scaled, 0.F, static_cast<float>(bin_counts[axis] - 1)) + first_bin);
    const auto [centre, index, below, above] = gather<Real, 4>([&](int lane) { return &bins[bin[lane]].centre; });
    const Real slope = select(coordinate < centre, below, above);
    return {index + (coordinate - centre) * slope, slope};
  }

  SLOWLIGHT_INLINE int ghost_count() const {
    return (size[0] + 2) * (size[1] + 2) * (size[2] + 2) - size[0] * size[1] * size[2];
  }

  /// The number of a cell among its block's ghosts, or -1 for one of its own. Indices run from -1 to the size.
  template <class Real>
  SLOWLIGHT_INLINE Real ghost_number(Real i, Real j, Real k) const {
    const auto n1 = static_cast<float>(size[0]);
    const auto n2 = static_cast<float>(size[1]);
    const auto n3 = static_cast<float>(size[2]);
    const std::array faces{(n2 + 2) * (n3 + 2), n1 * (n3 + 2), n1 * n2};
    const auto face = [&](int axis, Real cell) { return select(cell < 0.F, Real(0.F), Real(faces[axis])); };
    const Real third = select(k < 0.F || k >= n3, face(2, k) + 2 * (faces[0] + faces[1]) + (j * n1 + i), Real(-1.F));
    const Real second = select(j < 0.F || j >= n2, face(1, j) + 2 * faces[0] + ((k + 1.F) * n1 + i), third);
    return select(i < 0.F || i >= n1, face(0, i) + ((k + 1.F) * (n2 + 2) + (j + 1.F)), second);
  }

  SLOWLIGHT_INLINE const int* ghosts_of(int block) const {
    return ghost_codes + static_cast<std::ptrdiff_t>(block) * ghost_count();
  }

  template <class Real>
  SLOWLIGHT_INLINE Stencil<Real> stencil(Real block, const Vec3<Real>& index) const {
    const Vec3<float> last{static_cast<float>(size[0] - 1), static_cast<float>(size[1] - 1),
                           static_cast<float>(size[2] - 1)};
    const Vec3<Real> first{clamp(floor(index.x), -1.F, last.x), clamp(floor(index.y), -1.F, last.y),
                           clamp(floor(index.z), -1.F, last.z)};
    const Vec3<Real> part{clamp(index.x - first.x, 0.F, 1.F), clamp(index.y - first.y, 0.F, 1.F),
                          clamp(index.z - first.z, 0.F, 1.F)};
    const Ints<Real> first_sheet = truncated(block) * Ints<Real>(size[2]) + truncated(first.z);
    Stencil<Real> result;
    SLOWLIGHT_UNROLL
    for (int corner = 0; corner < 8; ++corner) {
      const Index3 step = corner_step(corner);
      result.weights[corner] =
          per_lane((step[1] != 0 ? part.y : 1.F - part.y) * (step[2] != 0 ? part.z : 1.F - part.z) *
                   (step[0] != 0 ? part.x : 1.F - part.x));
      result.codes[corner] = per_lane_ints<Real>(stacked.axes[1].term(truncated(first.y) + Ints<Real>(step[1])) +
                                                 stacked.axes[2].term(first_sheet + Ints<Real>(step[2])) +
                                                 stacked.axes[0].term(truncated(first.x) + Ints<Real>(step[0])));
    }
    const Mask<Real> has_ghosts =
        min(min(first.x, first.y), first.z) < 0.F || first.x == last.x || first.y == last.y || first.z == last.z;
    if (any(has_ghosts)) {
      replace_ghosts(block, first, has_ghosts, result);
    }
    return result;
  }

 private:
  static SLOWLIGHT_INLINE Index3 corner_step(int corner) { return {corner & 1, corner >> 2, (corner >> 1) & 1}; }

  template <class Real>
  SLOWLIGHT_INLINE void replace_ghosts(Real block, const Vec3<Real>& first, Mask<Real> has_ghosts,
                                       Stencil<Real>& stencil) const {
    std::array<PerLane<int, Real>, 8> numbers;
    SLOWLIGHT_UNROLL
    for (int corner = 0; corner < 8; ++corner) {
      const Index3 step = corner_step(corner);
      numbers[corner] =
          to_ints(ghost_number(first.x + static_cast<float>(step[0]), first.y + static_cast<float>(step[1]),
                               first.z + static_cast<float>(step[2])));
    }
    const auto blocks = to_ints(block);
    for_each_lane<Real>(has_ghosts, [&](int lane) {
      const int* ghosts = ghosts_of(blocks[lane]);
      SLOWLIGHT_UNROLL
      for (int corner = 0; corner < 8; ++corner) {
        // Bit masks, since a processor could not foresee a branch.
        const int number = numbers[corner][lane];
        const int is_own = number >> 31;
        stencil.codes[corner][lane] = (stencil.codes[corner][lane] & is_own) | (ghosts[number & ~is_own] & ~is_own);
      }
    });
  }
};

}  // namespace slowlight
