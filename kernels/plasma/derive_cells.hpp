#pragma once

#include "kernels/electrons/electron_model.hpp"
#include "kernels/grid/primitives.hpp"
#include "kernels/grid/window_view.hpp"
#include "kernels/plasma/comoving_field.hpp"
#include "kernels/plasma/variability.hpp"

namespace slowlight {

/// Leaves the electrons' entropy in the records, where DeriveCells finds it.
struct PlaceEntropy {
  static constexpr const char* kName = "place entropy";
  static constexpr bool kVectorized = false;
  using Scalar = float;

  PrimitiveTiles source;  ///< of one channel
  CellRecord* records;    ///< of the source's first tile and state
  int window_states;
  int tile_shift;
  float scale;

  std::size_t size() const { return static_cast<std::size_t>(source.tile_count) << tile_shift; }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t item) const {
    const std::size_t slot = item >> tile_shift;
    const std::size_t cell = item - (slot << tile_shift);
    for (int state = 0; state < source.state_count; ++state) {
      records[((slot * window_states + state) << tile_shift) + cell].values[0] =
          scale * source.values[slot * source.tile_stride + state * source.state_stride + cell];
    }
  }
};

struct BadCellCount {
  unsigned count;
  int tile, cell;  ///< of one of them
};

/// How a code's primitives differ from the window's.
struct PrimitiveForm {
  float energy_scale = 1;           ///< 1 / (gamma - 1) if the second is the pressure
  bool has_radial_vectors = false;  ///< whose first component is along r, and not along ln r
  bool has_normal_field = false;    ///< that of the normal observer, which is the lapse times ours
  float excised_radius_rg = -1;     ///< cells within it hold no fluid
};

/// Fills part of the window from primitives. Cells that are excised, or not physical, become vacuum.
struct DeriveCells {
  static constexpr const char* kName = "derive cells";
  static constexpr bool kVectorized = true;
  using Scalar = float;

  PrimitiveTiles source;
  const int* tiles;                 ///< the grid's number for each tile of the source
  CellRecord* records;              ///< of the source's first tile, in the window's first state
  TemperatureRecord* temperatures;  ///< likewise; null if there is one model of the electrons
  int window_states;
  int tile_shift;
  CellGeometry geometry;
  PrimitiveForm form;
  std::array<ElectronModel, kMaxElectronModels> electrons;

  int variability_states;  ///< variability is measured once this many snapshots are loaded; 0 for never
  int first_place;         ///< of the source's first state
  float variability_sigma_cut;
  Tiling tiling;
  BadCellCount* bad_cells;  ///< for each state of the window

  std::size_t size() const { return static_cast<std::size_t>(source.tile_count) << tile_shift; }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t first) const {
    const std::size_t stride = std::size_t{1} << tile_shift;
    const auto cell = static_cast<int>(first & (stride - 1));
    const std::size_t slot = first >> tile_shift;
    const CellCentre<Real> centre = geometry.centre<Real>(tiles[slot], cell);
    const Real radial_scale = form.has_radial_vectors ? 1.F / centre.frame.radius : Real(1.F);
    const Real field_scale = form.has_normal_field ? centre.frame.inverse_lapse : Real(1.F);
    const Mask<Real> is_excised = centre.frame.radius <= form.excised_radius_rg;
    const std::size_t in_first_state = slot * window_states * stride + cell;
    for (int state = 0; state < source.state_count; ++state) {
      const float* values = source.values + slot * source.tile_stride + state * source.state_stride + cell;
      const auto channel = [&](int index) { return load<Real>(values + index * stride); };
      const Vec3<Real> velocity{channel(2) * radial_scale, channel(3), channel(4)};
      const Vec3<Real> field = Vec3<Real>{channel(5) * radial_scale, channel(6), channel(7)} * field_scale;
      const std::size_t place = in_first_state + (first_place + state) * stride;
      const Real entropy = electrons[0].reads_entropy
                               ? gather<Real, 4>([&](int lane) { return records[place + lane].values.data(); })[0]
                               : Real(0.F);
      const Fluid<Real> fluid =
          derive(select(is_excised, Real(0.F), channel(0)), channel(1) * form.energy_scale, entropy, velocity, field,
                 comoving_field(centre.frame, centre.basis, velocity, field).field_squared);
      for_each_lane<Real>(fluid.density == 0.F && !is_excised,
                          [&](int lane) { count_bad(tiles[slot], cell + lane, bad_cells[first_place + state]); });
      scatter(as_fields(fluid), [&](int lane) { return records[place + lane].values.data(); });
      if (temperatures != nullptr) {
        std::array<Real, kMaxElectronModels> each;
        for (int model = 0; model < kMaxElectronModels; ++model) {
          each[model] = electrons[model].temperature<Real>(
              {fluid.density, fluid.internal_energy, square(fluid.field_strength), entropy});
        }
        scatter(each, [&](int lane) { return temperatures[place + lane].values.data(); });
      }
    }
    if (first_place + source.state_count == variability_states) {
      measure_variability<Real>(records + in_first_state, variability_states, stride, variability_sigma_cut);
    }
  }

 private:
  SLOWLIGHT_INLINE void count_bad(int tile, int cell, BadCellCount& bad) const {
    const bool overhangs = tiling.place_of(tiling.cell_at(tile, cell)).second != cell;
    if (!overhangs && claim(bad.count, 1) == 0) {
      bad.tile = tile;
      bad.cell = cell;
    }
  }

  template <class Real>
  SLOWLIGHT_INLINE Fluid<Real> derive(Real density, Real energy, Real entropy, const Vec3<Real>& velocity,
                                      const Vec3<Real>& field, Real field_squared) const {
    // Any NaN or infinity makes the sum fail its test.
    const Real heat = electrons[0].reads_entropy ? entropy : energy;
    const Mask<Real> valid = density > 0.F && energy > 0.F && heat > 0.F && heat < 1e30F &&
                             density + energy + field_squared + dot(velocity, velocity) < 1e30F;
    const Real zero = 0.F;
    const Vec3<Real> none{zero, zero, zero};
    return {
        .density = select(valid, density, zero),
        .electron_temperature = select(valid, electrons[0].temperature<Real>({density, energy, field_squared, entropy}),
                                       Real(ElectronModel::kLeastTemperature)),
        .field_strength = select(valid, sqrt(field_squared), zero),
        .magnetization = select(valid, min(field_squared / density, 1e12F), zero),
        .velocity = select(valid, velocity, none),
        .variability = zero,
        .field = select(valid, field, none),
        .internal_energy = select(valid, energy, zero)};
  }
};

}  // namespace slowlight
