#pragma once

#include "kernels/transfer/transfer_job.hpp"

namespace slowlight {

/// How quickly a ray passes through the grid at one point.
template <class Real>
struct Pace {
  Real cell_tg;     ///< the time that a cell takes
  Real to_face_tg;  ///< to the next kink of the interpolation in space
  Real to_state_tg, spacing_tg;
  Real flicker;  ///< the light that skipping a state could miss
  Real radius_rg;

  friend SLOWLIGHT_INLINE Pace select(Mask<Real> mask, const Pace& yes, const Pace& no) {
    return {select(mask, yes.cell_tg, no.cell_tg),         select(mask, yes.to_face_tg, no.to_face_tg),
            select(mask, yes.to_state_tg, no.to_state_tg), select(mask, yes.spacing_tg, no.spacing_tg),
            select(mask, yes.flicker, no.flicker),         select(mask, yes.radius_rg, no.radius_rg)};
  }
};

/// Both are positive where the plasma counts.
template <class Real>
struct CutLevels {
  Real sigma, shape;
};

template <class Real>
struct Sample {
  LocalPlasma<Real> plasma;
  CutLevels<Real> cuts;
  Pace<Real> pace;
};

/// Finds the plasma along the rays of neighbouring lanes, for one frame.
template <class Real>
class RaySampler {
 public:
  SLOWLIGHT_INLINE RaySampler(const TransferJob& job, const FrameTask& task, std::size_t first_ray,
                              const RayHeader<Real>& ray, Real segment)
      : job_(job), task_(task), ray_(ray), path_(job.rays, first_ray, ray.last_segment, segment) {}

  SLOWLIGHT_INLINE Real segment() const { return path_.segment(); }

  /// Each stage is done for all the times before the next, so that their long chains of latency overlap.
  template <std::size_t Count>
  SLOWLIGHT_INLINE std::array<Sample<Real>, Count> at(const std::array<Real, Count>& times) {
    std::array<RayPoint<Real>, Count> points;
    std::array<GridPoint<Real>, Count> places;
    std::array<Moment<Real>, Count> moments;
    std::array<Fluid<Real>, Count> fluids;
    std::array<Sample<Real>, Count> samples;
    SLOWLIGHT_UNROLL
    for (std::size_t n = 0; n < Count; ++n) {
      points[n] = path_.at(times[n]);
    }
    SLOWLIGHT_UNROLL
    for (std::size_t n = 0; n < Count; ++n) {
      places[n] = job_.grid.locate(points[n]);
      moments[n] =
          task_.frozen
              ? Moment<Real>{task_.frozen_at.state, task_.frozen_at.later_weight, 0.F}
              : job_.window.moment(clamp(times[n], job_.delays_tg.begin, job_.delays_tg.end) + task_.frame_time_tg);
    }
    SLOWLIGHT_UNROLL
    for (std::size_t n = 0; n < Count; ++n) {
      fluids[n] =
          job_.window.interpolate(places[n].index, moments[n], !task_.frozen || task_.frozen_at.later_weight > 0);
    }
    SLOWLIGHT_UNROLL
    for (std::size_t n = 0; n < Count; ++n) {
      const PlasmaCuts& cuts = job_.cuts;
      samples[n] = {local_plasma(job_.spin, ray_, points[n], places[n], fluids[n]),
                    {cuts.sigma - fluids[n].magnetization,
                     min(square(points[n].sin_theta) - cuts.sin2_polar, points[n].radius - cuts.inner_radius_rg)},
                    pace(times[n], points[n], places[n], moments[n], fluids[n].flicker)};
    }
    return samples;
  }

 private:
  /// Faces that are all but reached count as passed, since steps land on them only roughly.
  static SLOWLIGHT_INLINE Real rate_to_face(Real index, Real rate) {
    const Real forward = select(rate < 0.F, -index, index);
    return abs(rate) / (floor(forward + 1.1F) - forward);
  }

  SLOWLIGHT_INLINE Pace<Real> pace(Real time, const RayPoint<Real>& point, const GridPoint<Real>& place,
                                   const Moment<Real>& when, Real flicker) const {
    constexpr float kNever = 1e9F;
    const Vec3<Real>& rate = place.index_rate;
    const Mask<Real> moves = time >= (task_.frozen ? kNever : job_.delays_tg.begin);
    const Real ahead = 1.F - when.later_weight;
    return {.cell_tg = 1.F / (abs(rate.x) + abs(rate.y) + abs(rate.z) * point.sin_theta),
            .to_face_tg = 1.F / max(max(rate_to_face(place.index.x, rate.x), rate_to_face(place.index.y, rate.y)),
                                    rate_to_face(place.index.z, rate.z)),
            .to_state_tg = select(moves, select(ahead < 0.02F, ahead + 1.F, ahead) * when.spacing_tg, Real(kNever)),
            .spacing_tg = when.spacing_tg,
            .flicker = select(moves, flicker * when.spacing_tg, Real(0.F)),
            .radius_rg = point.radius};
  }

  const TransferJob& job_;
  const FrameTask& task_;
  RayHeader<Real> ray_;
  PathCursor<Real> path_;
};

}  // namespace slowlight
