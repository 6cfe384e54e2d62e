#pragma once

#include "kernels/polarization/uniform_slab.hpp"
#include "kernels/transfer/ray_sampler.hpp"

namespace slowlight {

/// j_I times (1, t, r, density, Theta_e, |B|) at one sample, for the emission-weighted maps.
template <class Real>
struct Origin {
  Real emission, time, radius, density, temperature, field;

  template <GridKind Grid>
  static SLOWLIGHT_INLINE Origin of(const SamplePoint<Real, Grid>& sample_point, const LocalPlasma<Real>& plasma,
                                    Real emission) {
    return Origin{.emission = 1.F,
                  .time = sample_point.time,
                  .radius = sample_point.point.radius,
                  .density = plasma.density,
                  .temperature = plasma.electron_temperature,
                  .field = sqrt(square(plasma.field_across) + square(plasma.field_along))} *
           emission;
  }
  friend SLOWLIGHT_INLINE Origin operator+(const Origin& a, const Origin& b) {
    return {a.emission + b.emission,       a.time + b.time,  a.radius + b.radius, a.density + b.density,
            a.temperature + b.temperature, a.field + b.field};
  }
  friend SLOWLIGHT_INLINE Origin operator*(const Origin& a, Real scale) {
    return {a.emission * scale, a.time * scale,        a.radius * scale,
            a.density * scale,  a.temperature * scale, a.field * scale};
  }
};

/// The `OriginPlane`s of one layer. They are updated in memory, whose bandwidth does not limit such a run.
template <class Real>
struct OriginPlanes {
  float* planes;
  std::size_t stride;
  const RayWinding* windings;

  /// Carries them across a slab, in the `accepted` lanes. `emitted` is the integral of the origins across it.
  SLOWLIGHT_INLINE void cross(const TransferRates<Real>& slab, const Origin<Real>& emitted, TimeSpan<Real> span,
                              Mask<Real> accepted) const {
    const Attenuation<Real> fading = attenuation(slab.absorption);
    const auto get = [&](int plane) { return load<Real>(planes + plane * stride); };
    const auto put = [&](int plane, Real value) {
      store(planes + plane * stride, select(accepted, value, get(plane)));
    };
    const auto add = [&](int plane, Real value) {
      put(plane, get(plane) * fading.transmitted + value * fading.escaping);
    };
    add(kWeightedRadius, emitted.radius);
    add(kWeightedDensity, emitted.density);
    add(kWeightedTemperature, emitted.temperature);
    add(kWeightedField, emitted.field);

    // The transfer is linear, so each order takes its share of the emission through the same slab.
    const auto half_orbits = gather<Real, 4>([&](int lane) { return &windings[lane].first_half_orbit_tg; });
    Real this_or_higher = 1.F;
    for (int order = 0; order < kImageOrders; ++order) {
      const Real higher = order + 1 < kImageOrders
                              ? clamp((half_orbits[order] - span.begin) / (span.end - span.begin), 0.F, 1.F)
                              : Real(0.F);
      const Real share = this_or_higher - higher;
      this_or_higher = higher;
      const int first = order * kOrderPlanes;
      const Stokes<Real> leaving =
          cross_uniform_slab<Real>({get(first), {get(first + 1), get(first + 2), get(first + 3)}},
                                   {slab.emission * share, slab.absorption, slab.mixing})
              .stokes;
      put(first, leaving.intensity);
      put(first + 1, leaving.polarization.x);
      put(first + 2, leaving.polarization.y);
      put(first + 3, leaving.polarization.z);
      add(first + kOrderWeight, emitted.emission * share);
      add(first + kOrderDelay, emitted.time * -share);
    }
  }
};

}  // namespace slowlight
