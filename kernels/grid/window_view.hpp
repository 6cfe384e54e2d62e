#pragma once

#include "kernels/grid/block_view.hpp"
#include "kernels/grid/cell_geometry.hpp"
#include "kernels/grid/grid_map.hpp"
#include "kernels/grid/variant_times.hpp"
#include "kernels/platform/row.hpp"

namespace slowlight {

/// What is interpolated between cells and states, in code units. As in ipole, the scalars are derived per cell.
template <class Real>
struct Fluid {
  Real density, electron_temperature, field_strength, magnetization;
  Vec3<Real> velocity;  ///< native components, relative to the normal observer
  Real variability;     ///< see variability.hpp
  Vec3<Real> field;     ///< native components
  Real internal_energy;
};

inline constexpr int kFluidFields = 12;

template <int Fields>
struct alignas(16) Record {
  std::array<float, Fields> values;
};
using CellRecord = Record<kFluidFields>;

/// Where models of the electrons share a window, each cell has the temperature of each in a second record.
inline constexpr int kMaxElectronModels = 8;
using TemperatureRecord = Record<kMaxElectronModels>;

template <class Real>
SLOWLIGHT_INLINE Fluid<Real> as_fluid(const std::array<Real, kFluidFields>& f) {
  return {.density = f[0],
          .electron_temperature = f[1],
          .field_strength = f[2],
          .magnetization = f[3],
          .velocity = {f[4], f[5], f[6]},
          .variability = f[7],
          .field = {f[8], f[9], f[10]},
          .internal_energy = f[11]};
}

template <class Real>
SLOWLIGHT_INLINE std::array<Real, kFluidFields> as_fields(const Fluid<Real>& f) {
  return {f.density,    f.electron_temperature, f.field_strength, f.magnetization, f.velocity.x, f.velocity.y,
          f.velocity.z, f.variability,          f.field.x,        f.field.y,       f.field.z,    f.internal_energy};
}

/// The resident tiles of a few states, as records [slot][state][cell].
///
/// Tiles that are not resident map to a slot of NaNs, so that reading one cannot go unnoticed.
struct WindowView {
  const CellRecord* records;
  const TemperatureRecord* temperatures;  ///< laid out alike; null if there is one model
  const int* tile_offsets;                ///< from a code to the cell's record in the first state
  CellCodes codes;
  int tile_shift;  ///< log2 of the cells in a tile
  BlockView blocks;

  /// The index of a cell's record in the first state.
  SLOWLIGHT_INLINE int place(int code) const { return code + tile_offsets[code >> tile_shift]; }

  /// Turns a stencil's codes into places, which pays where it serves several interpolations.
  template <class Real>
  SLOWLIGHT_INLINE void find_places(Stencil<Real>& stencil) const {
    SLOWLIGHT_UNROLL
    for (int corner = 0; corner < 8; ++corner) {
      for (int& code : stencil.codes[corner]) {
        code = place(code);
      }
    }
  }

  /// Trilinear in space, and linear in time if `blends_states`. `HasPlaces` says that `find_places` was called.
  template <bool HasPlaces, class Real, int Fields>
  SLOWLIGHT_INLINE std::array<Real, Fields> interpolate(const Record<Fields>* source, const Stencil<Real>& stencil,
                                                        const Moment<Real>& when, bool blends_states) const {
    using Sum = Row<Real, Fields>;
    const auto state_stride = static_cast<float>(1 << tile_shift);
    const auto earlier_offsets = to_ints(when.earlier * state_stride);
    const auto later_offsets = to_ints(when.later * state_stride);
    const auto later_weights = per_lane(when.later_weight);

    PerLane<typename Sum::Stored, Real> blended;
    for (int lane = 0; lane < kLanes<Real>; ++lane) {
      std::array<std::ptrdiff_t, 8> corners;
      SLOWLIGHT_UNROLL
      for (int corner = 0; corner < 8; ++corner) {
        corners[corner] = HasPlaces ? stencil.codes[corner][lane] : place(stencil.codes[corner][lane]);
      }
      const auto weighted_sum = [&](const Record<Fields>* state) {
        Sum sum = row_of<Real>(state[corners[0]]) * stencil.weights[0][lane];
        SLOWLIGHT_UNROLL
        for (int corner = 1; corner < 8; ++corner) {
          sum = sum + row_of<Real>(state[corners[corner]]) * stencil.weights[corner][lane];
        }
        return sum;
      };
      Sum sum = weighted_sum(source + earlier_offsets[lane]);
      if (blends_states) {
        sum = sum * (1 - later_weights[lane]) + weighted_sum(source + later_offsets[lane]) * later_weights[lane];
      }
      sum.store_to(blended[lane]);
    }
    return Sum::columns(blended);
  }

 private:
  template <class Real, int Fields>
  static SLOWLIGHT_INLINE Row<Real, Fields> row_of(const Record<Fields>& cell) {
#ifdef __CUDA_ARCH__
    const Record<Fields> source = cell;  // a copy of the aligned whole compiles to three 128-bit loads
#else
    const Record<Fields>& source = cell;
#endif
    return Row<Real, Fields>::at(source.values.data());
  }
};

}  // namespace slowlight
