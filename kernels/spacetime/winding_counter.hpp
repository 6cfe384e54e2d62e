#pragma once

#include "kernels/spacetime/geodesic.hpp"
#include "kernels/spacetime/ray_path.hpp"

namespace slowlight {

/// Counts half orbits along a ray that is followed back from the camera. A half orbit is half a period of the polar
/// motion (Gralla & Lupsasca 2020, PRD 101, 044031), after which cos(theta) and its rate have both changed sign.
template <class Real>
class WindingCounter {
 public:
  SLOWLIGHT_INLINE explicit WindingCounter(const GeodesicState<Real>& at_camera)
      : height_(at_camera.bearing.z), climb_(at_camera.turning.z), before_(at_camera) {}

  SLOWLIGHT_INLINE void step_back_to(const GeodesicState<Real>& state) {
    const Real past = phase_past_half_orbit(state);
    const Real alignment = state.bearing.z * height_ * dot(state.turning, state.turning) + state.turning.z * climb_;
    const Mask<Real> completes = past > 0.0 && alignment * sense_ < 0.0;
    // 1 / r and the lag are nearly linear in Mino time, where r and t are not.
    const Real back = clamp(past / (past - phase_past_half_orbit(before_)), 0.0, 1.0);
    const Real u = state.u + (before_.u - state.u) * back;
    const Real time = state.lag + (before_.lag - state.lag) * back + 1.0 / u - 4.0 * log(u);
    second_ = select(completes && first_ > kNever && second_ == kNever, time, second_);
    first_ = select(completes && first_ == kNever, time, first_);
    sense_ = select(completes, -sense_, sense_);
    const Vec3<Real> chord = state.bearing - before_.bearing;
    swept_ = swept_ + sqrt(dot(chord, chord));
    before_ = state;
  }

  SLOWLIGHT_INLINE void store_to(RayWinding* windings) const {
    const auto first = per_lane(first_);
    const auto second = per_lane(second_);
    const auto swept = per_lane(swept_);
    for (int lane = 0; lane < kLanes<Real>; ++lane) {
      windings[lane] = {static_cast<float>(first[lane]), static_cast<float>(second[lane]),
                        static_cast<float>(swept[lane]), 0};
    }
  }

 private:
  static constexpr double kNever = -1e30;

  SLOWLIGHT_INLINE Real phase_past_half_orbit(const GeodesicState<Real>& state) const {
    return sense_ * (state.bearing.z * climb_ - state.turning.z * height_);
  }

  Real height_, climb_;
  GeodesicState<Real> before_;
  Real sense_ = 1.0, swept_ = 0.0;
  Real first_ = kNever, second_ = kNever;
};

}  // namespace slowlight
