#pragma once

#include "kernels/plasma/comoving_field.hpp"
#include "kernels/plasma/constants.hpp"
#include "kernels/plasma/primitives.hpp"
#include "kernels/plasma/window_view.hpp"

namespace slowlight {

/// The R_high model of Moscibrodzka, Falcke & Shiokawa (2016).
struct ElectronModel {
  float r_low, r_high, beta_crit;
  float gamma, gamma_electrons, gamma_ions;

  static constexpr float kLeastTemperature = 1e-3F;

  template <class Real>
  SLOWLIGHT_INLINE Real temperature(Real density, Real internal_energy, Real field_squared) const {
    constexpr auto kMassRatio = static_cast<float>(cgs::kProtonMass / cgs::kElectronMass);
    const Real inverse_beta = field_squared * (beta_crit / (2 * (gamma - 1))) / internal_energy;
    const Real ratio = r_low + (r_high - r_low) / (1.F + square(min(inverse_beta, 1e9F)));
    const Real temperature = kMassRatio * (gamma_electrons - 1) * (gamma_ions - 1) * internal_energy /
                             (density * ((gamma_ions - 1) + (gamma_electrons - 1) * ratio));
    return clamp(temperature, kLeastTemperature, 1e12F);
  }
};

/// The coordinates of cell centres, as [quantity][tile row][tile column][cell of one phi plane of the tile].
struct CellGeometry {
  enum Quantity : std::uint8_t { kRadius, kSinTheta, kCosTheta, kThetaByX1, kThetaByX2, kQuantities };

  const float* values;
  int tiles_per_wedge;
  int plane_cells;  ///< a power of two
  float spin;

  template <class Real>
  SLOWLIGHT_INLINE Real get(Quantity quantity, int tile, int cell) const {
    return load<Real>(values + (quantity * tiles_per_wedge + tile % tiles_per_wedge) * plane_cells +
                      (cell & (plane_cells - 1)));
  }
  template <class Real>
  SLOWLIGHT_INLINE KerrFrame<Real> frame(int tile, int cell) const {
    return {spin, get<Real>(kRadius, tile, cell), get<Real>(kSinTheta, tile, cell), get<Real>(kCosTheta, tile, cell)};
  }
};

/// Fills part of the window from primitives. Cells that are not physical become vacuum.
struct DeriveCells {
  static constexpr const char* kName = "derive cells";
  static constexpr bool kVectorized = true;
  using Scalar = float;

  PrimitiveTiles source;
  const int* tiles;     ///< the grid's number for each tile of the source
  CellRecord* records;  ///< of the source's first tile and state
  int window_states;
  int tile_shift;
  CellGeometry geometry;
  ElectronModel electrons;

  std::size_t size() const { return static_cast<std::size_t>(source.tile_count) * source.state_count << tile_shift; }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t first) const {
    const int cell = static_cast<int>(first) & ((1 << tile_shift) - 1);
    const auto plane = static_cast<int>(first >> tile_shift);
    const int slot = plane / source.state_count;
    const int state = plane % source.state_count;
    const auto channel = [&](int index) {
      return load<Real>(source.values + slot * source.tile_stride + state * source.state_stride +
                        (index << tile_shift) + cell);
    };
    const auto fields =
        as_fields(derive<Real>(tiles[slot], cell, channel(0), channel(1), {channel(2), channel(3), channel(4)},
                               {channel(5), channel(6), channel(7)}));
    CellRecord* target = records + ((static_cast<std::size_t>(slot) * window_states + state) << tile_shift) + cell;
    scatter(fields, [&](int lane) { return target[lane].values.data(); });
  }

 private:
  template <class Real>
  SLOWLIGHT_INLINE Fluid<Real> derive(int tile, int cell, Real density, Real energy, const Vec3<Real>& velocity,
                                      const Vec3<Real>& field) const {
    const Real field_squared =
        comoving_field(geometry.frame<Real>(tile, cell), geometry.get<Real>(CellGeometry::kThetaByX1, tile, cell),
                       geometry.get<Real>(CellGeometry::kThetaByX2, tile, cell), velocity, field)
            .field_squared;
    // Any NaN or infinity makes the sum fail its test.
    const Mask<Real> valid =
        density > 0.F && energy > 0.F && density + energy + field_squared + dot(velocity, velocity) < 1e30F;
    const Real zero = 0.F;
    const Vec3<Real> none{zero, zero, zero};
    return {.density = select(valid, density, zero),
            .electron_temperature = select(valid, electrons.temperature(density, energy, field_squared),
                                           Real(ElectronModel::kLeastTemperature)),
            .field_strength = select(valid, sqrt(field_squared), zero),
            .magnetization = select(valid, min(field_squared / density, 1e12F), zero),
            .velocity = select(valid, velocity, none),
            .flicker = zero,
            .field = select(valid, field, none),
            .internal_energy = select(valid, energy, zero)};
  }
};

}  // namespace slowlight
