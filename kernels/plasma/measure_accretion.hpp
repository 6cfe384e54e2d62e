#pragma once

#include "kernels/plasma/comoving_field.hpp"
#include "kernels/plasma/derive_cells.hpp"

namespace slowlight {

/// Each times sqrt(-g), outwards.
struct RadialFluxes {
  float mass, internal_energy;  ///< rho u^r and u u^r u_t
  float field;                  ///< |B^r|
  float energy;                 ///< -T^r_t
  float jet_energy;             ///< that less rest mass, where it flows out with beta gamma above one
};

/// Adds those through a part of a sphere, in the state that `fluid_in(state)` gives, or between two.
template <class FluidIn>
SLOWLIGHT_INLINE void add_fluxes(const CellCentre<float>& at, float solid_angle, float gamma, const Moment<float>& when,
                                 const FluidIn& fluid_in, RadialFluxes& sum) {
  const KerrFrame<float>& frame = at.frame;
  const auto upper_r = [&](float time, const Vec3<float>& space) {
    return frame.lapse * (space.x - time * frame.z) + frame.spin * frame.sin_theta * space.z / frame.root_sigma;
  };
  const auto lower_t = [&](float time, const Vec3<float>& space) { return frame.lapse * (frame.z * space.x - time); };
  for (int later = 0; later <= (when.later_weight > 0 ? 1 : 0); ++later) {
    const Fluid<float> fluid = fluid_in(later == 1 ? when.later : when.earlier);
    const ComovingField<float> u = comoving_field(frame, at.basis, fluid.velocity, fluid.field);
    const float area =
        (later == 1 ? when.later_weight : 1 - when.later_weight) * square(frame.root_sigma) * solid_angle;
    const float speed = upper_r(u.lorentz_factor, u.velocity);
    const float u_t = lower_t(u.lorentz_factor, u.velocity);
    const float mass = fluid.density * speed;
    const float energy = upper_r(u.field_time, u.field) * lower_t(u.field_time, u.field) -
                         (fluid.density + gamma * fluid.internal_energy + u.field_squared) * speed * u_t;
    sum.mass += area * mass;
    sum.internal_energy += area * fluid.internal_energy * speed * u_t;
    sum.field += area * abs(upper_r(0, at.basis.to_frame(frame, fluid.field)));
    sum.energy += area * energy;
    sum.jet_energy += energy > 1.4142135F * abs(mass) ? area * (energy - mass) : 0.F;
  }
}

/// Sums the fluxes through each ring of one radial shell of cells.
struct MeasureAccretion {
  static constexpr const char* kName = "measure accretion";
  static constexpr bool kVectorized = false;
  using Scalar = float;

  WindowView window;
  CellGeometry geometry;
  int shell;
  float cell_area, gamma;
  Moment<float> when;
  RadialFluxes* rings;

  std::size_t size() const { return window.codes.cells[1]; }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t row) const {
    const int code = window.codes.code({shell, static_cast<int>(row), 0});
    const CellCentre<float> centre = geometry.centre<float>(code >> window.tile_shift, code);
    RadialFluxes sum{};
    for (int around = 0; around < window.codes.cells[2]; ++around) {
      const auto fluid_in = [&](float state) {
        const int place = window.place(code + window.codes.axes[2].term(around));
        return as_fluid(window.records[place + (static_cast<int>(state) << window.tile_shift)].values);
      };
      add_fluxes(centre, centre.frame.sin_theta * centre.basis.theta_by_x2 * cell_area, gamma, when, fluid_in, sum);
    }
    rings[row] = sum;
  }
};

/// A point of a sphere about the hole, in a block mesh.
struct SurfacePoint {
  float block;
  Vec3<float> index;
  CellCentre<float> centre;
  float solid_angle;
};

/// Sums the fluxes through each few points of such a sphere.
struct MeasureBlockAccretion {
  static constexpr const char* kName = "measure block accretion";
  static constexpr bool kVectorized = false;
  static constexpr std::size_t kPointsInSum = 16;
  using Scalar = float;

  WindowView window;
  const SurfacePoint* points;
  std::size_t point_count;
  float gamma;
  Moment<float> when;
  RadialFluxes* sums;

  std::size_t size() const { return (point_count + kPointsInSum - 1) / kPointsInSum; }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t item) const {
    RadialFluxes sum{};
    for (std::size_t at = item * kPointsInSum; at < (item + 1) * kPointsInSum && at < point_count; ++at) {
      const SurfacePoint& point = points[at];
      const Stencil<float> stencil = window.blocks.stencil(point.block, point.index);
      const auto fluid_in = [&](float state) {
        return as_fluid(window.interpolate<false, float>(window.records, stencil, {state, state, 0, 0}, false));
      };
      add_fluxes(point.centre, point.solid_angle, gamma, when, fluid_in, sum);
    }
    sums[item] = sum;
  }
};

}  // namespace slowlight
