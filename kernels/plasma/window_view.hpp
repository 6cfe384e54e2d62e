#pragma once

#include "kernels/geometry/grid_map.hpp"
#include "kernels/geometry/tiling.hpp"

namespace slowlight {

/// What is interpolated between cells and states, in code units. As in ipole, the scalars are derived per cell.
template <class Real>
struct Fluid {
  Real density, electron_temperature, field_strength, magnetization;
  Vec3<Real> velocity;  ///< native components, relative to the normal observer
  Real flicker;         ///< how far the emission strays from linear in time, among the resident states
  Vec3<Real> field;     ///< native components
  Real internal_energy;
};

inline constexpr int kFluidFields = 12;

struct alignas(16) CellRecord {
  std::array<float, kFluidFields> values;
};

template <class Real>
SLOWLIGHT_INLINE Fluid<Real> as_fluid(const std::array<Real, kFluidFields>& f) {
  return {f[0], f[1], f[2], f[3], {f[4], f[5], f[6]}, f[7], {f[8], f[9], f[10]}, f[11]};
}

template <class Real>
SLOWLIGHT_INLINE std::array<Real, kFluidFields> as_fields(const Fluid<Real>& f) {
  return {f.density,    f.electron_temperature, f.field_strength, f.magnetization, f.velocity.x,
          f.velocity.y, f.velocity.z,           f.flicker,        f.field.x,       f.field.y,
          f.field.z,    f.internal_energy};
}

/// A time between two resident states.
template <class Real>
struct Moment {
  Real state;         ///< the earlier one
  Real later_weight;  ///< 0 at the earlier state, 1 at the later
  Real spacing_tg;
};

/// The resident tiles of a few consecutive states, as records [slot][state][cell].
///
/// A cell's code is tile * tile_cells + its place in the tile, and is the sum of one term for each axis.
/// Tiles that are not resident map to a slot of NaNs, so that reading one cannot go unnoticed.
struct WindowView {
  const CellRecord* records;
  const int* tile_offsets;     ///< from a code to the cell's record in the first state
  const int* radial_codes;     ///< for cells -1 to n1
  const int* polar_codes;      ///< for cells -1 to n2
  const int* azimuthal_codes;  ///< for cells 0 to n3, then the same across the pole
  const float* times_tg;       ///< counted from the first state, with two more of padding
  Index3 cells;
  int tile_shift;  ///< log2 of the cells in a tile
  int states;

  SLOWLIGHT_INLINE const CellRecord* record(int code) const {
    return records + (code + tile_offsets[code >> tile_shift]);
  }

  /// Needs at least two states. Times outside them are clamped.
  template <class Real>
  SLOWLIGHT_INLINE Moment<Real> moment(Real time_tg) const {
    const auto last = static_cast<float>(states - 2);
    Real state = clamp(floor(time_tg * ((last + 1) / times_tg[states - 1])), 0.F, last);
    for (;;) {
      const auto index = to_ints(state);
      const auto times = gather<Real, 4>([&](int lane) { return times_tg + index[lane]; });
      const Mask<Real> later = time_tg >= times[1] && state < last;
      const Mask<Real> earlier = time_tg < times[0] && state > 0.F;
      if (!any(later || earlier)) {
        const Real spacing = times[1] - times[0];
        return {state, clamp((time_tg - times[0]) / spacing, 0.F, 1.F), spacing};
      }
      state = select(later, state + 1.F, select(earlier, state - 1.F, state));
    }
  }

  /// Trilinear in space, and linear in time if `blends_states`.
  template <class Real>
  SLOWLIGHT_INLINE Fluid<Real> interpolate(const Vec3<Real>& index, const Moment<Real>& when,
                                           bool blends_states) const {
    const Vec3<Real> low{clamp(floor(index.x), -1.F, static_cast<float>(cells[0] - 1)),
                         clamp(floor(index.y), -1.F, static_cast<float>(cells[1] - 1)),
                         clamp(floor(index.z), 0.F, static_cast<float>(cells[2] - 1))};
    const Vec3<Real> part{clamp(index.x - low.x, 0.F, 1.F), index.y - low.y, index.z - low.z};
    std::array<PerLane<float, Real>, 8> weights;
    SLOWLIGHT_UNROLL
    for (int edge = 0; edge < 4; ++edge) {
      const Real weight = ((edge & 1) != 0 ? part.z : 1.F - part.z) * ((edge & 2) != 0 ? part.y : 1.F - part.y);
      const Real outer = weight * part.x;
      weights[2 * edge] = per_lane(weight - outer);
      weights[2 * edge + 1] = per_lane(outer);
    }
    const auto across_pole = static_cast<float>(cells[2] + 1);
    const auto radial = to_ints(low.x + 1.F);
    const auto polar = to_ints(low.y + 1.F);
    const std::array azimuthal{to_ints(select(low.y < 0.F, low.z + across_pole, low.z)),
                               to_ints(select(low.y > static_cast<float>(cells[1] - 2), low.z + across_pole, low.z))};
    const int state_stride = 1 << tile_shift;
    const auto state_offsets = to_ints(when.state * static_cast<float>(state_stride));
    const auto later_weights = per_lane(when.later_weight);

    PerLane<CellRecord, Real> blended;
    for (int lane = 0; lane < kLanes<Real>; ++lane) {
      std::array<const CellRecord*, 8> corners;
      SLOWLIGHT_UNROLL
      for (int corner = 0; corner < 8; ++corner) {
        const int row = corner >> 2;
        corners[corner] = record(radial_codes[radial[lane] + (corner & 1)] + polar_codes[polar[lane] + row] +
                                 azimuthal_codes[azimuthal[row][lane] + (corner >> 1 & 1)]) +
                          state_offsets[lane];
      }
      const auto weighted_sum = [&](int offset) {
        RecordSum<Real> sum = RecordSum<Real>::of(corners[0][offset]) * weights[0][lane];
        SLOWLIGHT_UNROLL
        for (int corner = 1; corner < 8; ++corner) {
          sum = sum + RecordSum<Real>::of(corners[corner][offset]) * weights[corner][lane];
        }
        return sum;
      };
      RecordSum<Real> sum = weighted_sum(0);
      if (blends_states) {
        sum = sum * (1 - later_weights[lane]) + weighted_sum(state_stride) * later_weights[lane];
      }
      sum.store_to(blended[lane]);
    }
    return as_fluid(gather<Real, kFluidFields>([&](int lane) { return blended[lane].values.data(); }));
  }

 private:
  /// One cell's record, held across the lanes of as many numbers as it takes.
  template <class Real>
  struct RecordSum {
    static constexpr int kParts = (kFluidFields + kLanes<Real> - 1) / kLanes<Real>;
    std::array<Real, kParts> parts;

    /// The last part overlaps the one before it, so as not to reach past the record.
    static SLOWLIGHT_INLINE constexpr int first_field(int part) {
      return part + 1 < kParts ? part * kLanes<Real> : kFluidFields - kLanes<Real>;
    }
    static SLOWLIGHT_INLINE RecordSum of(const CellRecord& cell) {
#ifdef __CUDA_ARCH__
      const CellRecord source = cell;  // a copy of the aligned whole compiles to three 128-bit loads
#else
      const CellRecord& source = cell;
#endif
      return each([&](int part) { return load<Real>(&source.values[first_field(part)]); });
    }
    SLOWLIGHT_INLINE RecordSum operator*(float weight) const {
      return each([&](int part) { return parts[part] * weight; });
    }
    SLOWLIGHT_INLINE RecordSum operator+(const RecordSum& other) const {
      return each([&](int part) { return parts[part] + other.parts[part]; });
    }
    SLOWLIGHT_INLINE void store_to(CellRecord& cell) const {
      SLOWLIGHT_UNROLL
      for (int part = 0; part < kParts; ++part) {
        store(&cell.values[first_field(part)], parts[part]);
      }
    }
    template <class PartAt>
    static SLOWLIGHT_INLINE RecordSum each(const PartAt& part_at) {
      RecordSum result;
      SLOWLIGHT_UNROLL
      for (int part = 0; part < kParts; ++part) {
        result.parts[part] = part_at(part);
      }
      return result;
    }
  };
};

}  // namespace slowlight
