#pragma once

#include "kernels/plasma/comoving_field.hpp"
#include "kernels/plasma/derive_cells.hpp"

namespace slowlight {

struct RadialFluxes {
  float mass, internal_energy;  ///< sqrt(-g) rho u^1 and sqrt(-g) u u^1 u_t
};

/// Adds those through a part of a sphere, in the state that `fluid_in(state)` gives, or between two.
template <class FluidIn>
SLOWLIGHT_INLINE void add_fluxes(const CellCentre<float>& at, float solid_angle, const Moment<float>& when,
                                 const FluidIn& fluid_in, RadialFluxes& sum) {
  const KerrFrame<float>& frame = at.frame;
  for (int later = 0; later <= (when.later_weight > 0 ? 1 : 0); ++later) {
    const Fluid<float> fluid = fluid_in(later == 1 ? when.later : when.earlier);
    const ComovingField<float> u = comoving_field(frame, at.basis, fluid.velocity, fluid.field);
    const float radial_speed = frame.lapse * (u.velocity.x - u.lorentz_factor * frame.z) +
                               frame.spin * frame.sin_theta * u.velocity.z / frame.root_sigma;
    const float outflow = (later == 1 ? when.later_weight : 1 - when.later_weight) * square(frame.root_sigma) *
                          solid_angle * radial_speed;
    sum.mass += fluid.density * outflow;
    sum.internal_energy += fluid.internal_energy * outflow * frame.lapse * (frame.z * u.velocity.x - u.lorentz_factor);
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
  float cell_area;
  Moment<float> when;
  RadialFluxes* rings;

  std::size_t size() const { return window.codes.cells[1]; }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t row) const {
    const int code = window.codes.code({shell, static_cast<int>(row), 0});
    const CellCentre<float> centre = geometry.centre<float>(code >> window.tile_shift, code);
    RadialFluxes sum{0, 0};
    for (int around = 0; around < window.codes.cells[2]; ++around) {
      const auto fluid_in = [&](float state) {
        const int place = window.place(code + window.codes.axes[2].term(around));
        return as_fluid(window.records[place + (static_cast<int>(state) << window.tile_shift)].values);
      };
      add_fluxes(centre, centre.frame.sin_theta * centre.basis.theta_by_x2 * cell_area, when, fluid_in, sum);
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
  Moment<float> when;
  RadialFluxes* sums;

  std::size_t size() const { return (point_count + kPointsInSum - 1) / kPointsInSum; }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t item) const {
    RadialFluxes sum{0, 0};
    for (std::size_t at = item * kPointsInSum; at < (item + 1) * kPointsInSum && at < point_count; ++at) {
      const SurfacePoint& point = points[at];
      const Stencil<float> stencil = window.blocks.stencil(point.block, point.index);
      const auto fluid_in = [&](float state) {
        return as_fluid(window.interpolate<false, float>(window.records, stencil, {state, state, 0, 0}, false));
      };
      add_fluxes(point.centre, point.solid_angle, when, fluid_in, sum);
    }
    sums[item] = sum;
  }
};

}  // namespace slowlight
