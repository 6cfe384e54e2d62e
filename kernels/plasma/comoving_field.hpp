#pragma once

#include "kernels/grid/grid_map.hpp"

namespace slowlight {

/// The four-vectors u and b in the normal observer's frame.
template <class Real>
struct ComovingField {
  Real lorentz_factor;
  Vec3<Real> velocity;
  Real field_time;
  Vec3<Real> field;
  Real field_squared;
};

/// From primitives in native components (methods.md, eq. 21).
template <class Real>
SLOWLIGHT_INLINE ComovingField<Real> comoving_field(const KerrFrame<Real>& frame, const NativeBasis<Real>& basis,
                                                    const Vec3<Real>& native_velocity, const Vec3<Real>& native_field) {
  const Vec3<Real> velocity = basis.to_frame(frame, native_velocity);
  const Vec3<Real> field = basis.to_frame(frame, native_field) * frame.lapse;
  const Real lorentz_factor = sqrt(dot(velocity, velocity) + 1.F);
  const Real per_lorentz_factor = 1.F / lorentz_factor;
  const Real along = dot(field, velocity);
  return {lorentz_factor, velocity, along, (field + velocity * along) * per_lorentz_factor,
          (dot(field, field) + along * along) * square(per_lorentz_factor)};
}

}  // namespace slowlight
