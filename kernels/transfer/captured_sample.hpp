#pragma once

#include "kernels/plasma/local_plasma.hpp"

namespace slowlight {

/// A sample's part in the transfer. A step runs from the row before its middle, through that, to its end.
enum class SampleKind : std::uint8_t { kStart, kMiddle, kEnd, kCoast };

struct CapturedSample {
  std::uint32_t ray;
  int slot;
  SampleKind kind;
  float energy;  ///< -k_t
  float time_tg;
  float span_tg;  ///< the time that a `kCoast` sample represents
  float radius, theta, phi;
  LocalPlasma<float> plasma;
};

/// Where the transfer appends the samples of accepted steps. Those of one ray are in order.
struct CaptureBuffer {
  CapturedSample* samples;  ///< null if none are wanted
  unsigned* count;          ///< keeps counting beyond the capacity
  unsigned capacity;

  template <class Real>
  SLOWLIGHT_INLINE void add(const CapturedSample& first, Mask<Real> lanes, Real energy, Real time_tg, Real span_tg,
                            const RayPoint<Real>& point, const LocalPlasma<Real>& p) const {
    const std::array values{per_lane(energy),
                            per_lane(time_tg),
                            per_lane(span_tg),
                            per_lane(point.radius),
                            per_lane(point.theta),
                            per_lane(point.phi),
                            per_lane(p.density),
                            per_lane(p.electron_temperature),
                            per_lane(p.field_across),
                            per_lane(p.field_along),
                            per_lane(p.blueshift),
                            per_lane(p.path_rate),
                            per_lane(p.orientation.real),
                            per_lane(p.orientation.imag),
                            per_lane(p.magnetization),
                            per_lane(p.internal_energy)};
    const auto is_wanted = per_lane_flags<Real>(lanes);
    unsigned wanted = 0;
    for (const bool flag : is_wanted) {
      wanted += flag ? 1 : 0;
    }
    unsigned next = claim(*count, wanted);
    for (int lane = 0; lane < kLanes<Real> && next < capacity; ++lane) {
      const auto v = [&](int index) { return values[index][lane]; };
      if (is_wanted[lane]) {
        samples[next++] = {first.ray + lane,
                           first.slot,
                           first.kind,
                           v(0),
                           v(1),
                           v(2),
                           v(3),
                           v(4),
                           v(5),
                           {v(6), v(7), v(8), v(9), v(10), v(11), {v(12), v(13)}, v(14), v(15)}};
      }
    }
  }
};

}  // namespace slowlight
