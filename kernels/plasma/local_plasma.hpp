#pragma once

#include "kernels/grid/window_view.hpp"
#include "kernels/plasma/comoving_field.hpp"

namespace slowlight {

/// The plasma in its own frame at one point of a ray: the inputs of the coefficients, for any frequency.
template <class Real>
struct LocalPlasma {
  Real density, electron_temperature;
  Real field_across, field_along;  ///< |B| sin and |B| cos of the angle between ray and field, in code units
  Real blueshift;                  ///< the frequency in the plasma over that at the camera
  Real path_rate;                  ///< length in the plasma's frame per unit of coordinate time
  Complex<Real> orientation;       ///< exp(2 i chi), chi from the image's vertical to the emitted electric vector
  Real magnetization, internal_energy;
};

/// A ray as the normal observer sees it at one point. It is the same for any fluid there.
template <class Real>
struct Sightline {
  KerrFrame<Real> frame;
  Vec3<Real> direction;
  Real blueshift;  ///< the frequency in that frame over the one at the camera

  Sightline() = default;
  SLOWLIGHT_INLINE Sightline(Kerr<float> spacetime, const RayHeader<Real>& ray, const RayPoint<Real>& point)
      : frame(spacetime.frame(point.radius, point.sin_theta, point.cos_theta)),
        direction(frame.light_direction(point.velocity)),
        blueshift(abs(ray.energy) / max(abs(frame.energy_at_infinity(direction)), 1e-5F)) {}
};

/// See methods.md: eq. 24 for the frequency shift, eq. 25 for the pitch angle, and eq. 19 for the orientation.
template <class Real>
SLOWLIGHT_INLINE LocalPlasma<Real> local_plasma(const Sightline<Real>& sightline, const RayHeader<Real>& ray,
                                                const NativeBasis<Real>& basis, const Fluid<Real>& fluid) {
  const KerrFrame<Real>& frame = sightline.frame;
  const Vec3<Real>& direction = sightline.direction;
  const ComovingField<Real> b = comoving_field(frame, basis, fluid.velocity, fluid.field);
  const Real doppler = b.lorentz_factor - dot(b.velocity, direction);
  const Real along = (dot(direction, b.field) - b.field_time) / doppler;
  // The part of b normal to the ray in the plasma's frame, with a multiple of k added to cancel its time component.
  const Vec3<Real> across = b.field + b.velocity * along - direction * (b.field_time + along * b.lorentz_factor);
  const Real per_field = 1.F / sqrt(max(b.field_squared, 1e-36F));
  const Vec3<Real> unit_across = across * per_field;
  const Complex<Real> turn = conjugate(frame.walker_penrose(direction, unit_across)) * ray.north;
  const Complex<Real> doubled = turn * turn;
  const Real scale = -1.F / max(squared_norm(turn), 1e-30F);  // negative: the electric vector is normal to b
  return {.density = fluid.density,
          .electron_temperature = fluid.electron_temperature,
          .field_across = fluid.field_strength * sqrt(dot(unit_across, unit_across)),
          .field_along = fluid.field_strength * along * per_field,
          .blueshift = doppler * sightline.blueshift,
          .path_rate = frame.lapse * doppler,
          .orientation = {doubled.real * scale, doubled.imag * scale},
          .magnetization = fluid.magnetization,
          .internal_energy = fluid.internal_energy};
}

}  // namespace slowlight
