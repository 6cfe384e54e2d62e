#pragma once

#include "kernels/analytic/analytic_fluid.hpp"
#include "kernels/grid/locators.hpp"
#include "kernels/transfer/transfer_job.hpp"

namespace slowlight {

/// What a launch is compiled for, so that no job pays for what it does not use.
enum class TransferKind : std::uint8_t {
  kPlain,    ///< one layer of thermal light, which stays in registers
  kShared,   ///< several layers of thermal light
  kGeneral,  ///< any distribution or source, with maps and captures
};

/// What limits the length of a step from one point of a ray.
template <class Real>
struct StepLimits {
  Real cell_tg;      ///< the time to cross a cell
  Real to_plane_tg;  ///< to the next plane of cell centres
  Real to_snapshot_tg;
  Real spacing_tg;   ///< of the snapshots
  Real variability;  ///< the light that skipping a snapshot could miss, relative to the tolerance
  Real radius_rg;

  friend SLOWLIGHT_INLINE StepLimits select(Mask<Real> mask, const StepLimits& yes, const StepLimits& no) {
    return {.cell_tg = select(mask, yes.cell_tg, no.cell_tg),
            .to_plane_tg = select(mask, yes.to_plane_tg, no.to_plane_tg),
            .to_snapshot_tg = select(mask, yes.to_snapshot_tg, no.to_snapshot_tg),
            .spacing_tg = select(mask, yes.spacing_tg, no.spacing_tg),
            .variability = select(mask, yes.variability, no.variability),
            .radius_rg = select(mask, yes.radius_rg, no.radius_rg)};
  }
};

/// A point of a ray, which all variants share.
template <class Real, GridKind Grid>
struct SamplePoint {
  Real time;
  RayPoint<Real> point;
  typename Locator<Real, Grid>::Place place;
  // A launch of one layer leaves these two for the moment that it needs them, which spares registers.
  Stencil<Real> stencil;
  Sightline<Real> sightline;
};

template <class Real>
struct Sample {
  LocalPlasma<Real> plasma;
  CutLevels<Real> cuts;
  Moment<Real> when;
  Real variability;
};

/// Finds the plasma along the rays of neighbouring lanes, for one frame.
template <class Real, TransferKind Kind, GridKind Grid>
class RaySampler {
 public:
  using Point = SamplePoint<Real, Grid>;

  SLOWLIGHT_INLINE RaySampler(const TransferJob& job, const FrameTask& task, std::size_t first_ray,
                              const RayHeader<Real>& ray, Real segment)
      : job_(job),
        task_(task),
        ray_(ray),
        path_(job.rays, first_ray, ray.last_segment, segment),
        locator_(job.grid, job.window, job.spacetime) {}

  SLOWLIGHT_INLINE Real energy() const { return ray_.energy; }
  SLOWLIGHT_INLINE Real segment() const { return path_.segment(); }

  // Each loop is finished for all the times before the next begins, so that their long chains of latency overlap.
  template <std::size_t Count>
  SLOWLIGHT_INLINE std::array<Point, Count> locate(const std::array<Real, Count>& times) {
    std::array<Point, Count> sample_points;
    SLOWLIGHT_UNROLL
    for (std::size_t n = 0; n < Count; ++n) {
      sample_points[n].time = times[n];
      sample_points[n].point = path_.at(times[n]);
    }
    SLOWLIGHT_UNROLL
    for (std::size_t n = 0; n < Count; ++n) {
      sample_points[n].place = locator_.locate(sample_points[n].point);
    }
    SLOWLIGHT_UNROLL
    for (std::size_t n = 0; kIsShared && n < Count; ++n) {
      if (!is_analytic()) {
        sample_points[n].stencil = locator_.stencil(sample_points[n].place);
        job_.window.find_places(sample_points[n].stencil);
      }
      sample_points[n].sightline = {job_.spacetime, ray_, sample_points[n].point};
    }
    return sample_points;
  }

  template <std::size_t Count>
  SLOWLIGHT_INLINE std::array<Sample<Real>, Count> sample(const std::array<Point, Count>& sample_points,
                                                          int variant) const {
    std::array<Fluid<Real>, Count> fluids;
    std::array<Sample<Real>, Count> samples;
    SLOWLIGHT_UNROLL
    for (std::size_t n = 0; n < Count; ++n) {
      samples[n].when = moment(sample_points[n].time, variant);
    }
    SLOWLIGHT_UNROLL
    for (std::size_t n = 0; n < Count; ++n) {
      fluids[n] = is_analytic()
                      ? analytic_fluid(job_.analytic, sample_points[n].point,
                                       task_.frozen ? Real(task_.frame_time_tg) : fluid_time(sample_points[n].time))
                      : as_fluid<Real>(interpolate(job_.window.records, sample_points[n], samples[n].when, variant));
    }
    SLOWLIGHT_UNROLL
    for (std::size_t n = 0; n < Count; ++n) {
      const RayPoint<Real>& point = sample_points[n].point;
      samples[n].plasma =
          local_plasma(kIsShared ? sample_points[n].sightline : Sightline<Real>(job_.spacetime, ray_, point), ray_,
                       locator_.basis(sample_points[n].place, point), fluids[n]);
      samples[n].cuts = job_.cuts.levels(fluids[n].magnetization, point.sin_theta, point.radius);
      samples[n].cuts.shape = locator_.on_grid(sample_points[n].place, samples[n].cuts.shape);
      samples[n].variability = fluids[n].variability;
    }
    return samples;
  }

  /// Theta_e of each model of the electrons, where the window has several.
  SLOWLIGHT_INLINE std::array<Real, kMaxElectronModels> temperatures(const Point& sample_point,
                                                                     const Sample<Real>& sample, int variant) const {
    return interpolate(job_.window.temperatures, sample_point, sample.when, variant);
  }

  /// `variability_effect` is what variability there could do to the light in unit time, relative to the tolerance.
  SLOWLIGHT_INLINE StepLimits<Real> limits(const Point& sample_point, const Sample<Real>& sample,
                                           Real variability_effect) const {
    constexpr float kNever = 1e9F;
    const RayPoint<Real>& point = sample_point.point;
    const Moment<Real>& when = sample.when;
    const Mask<Real> evolves = sample_point.time >= (task_.frozen ? kNever : job_.delays_tg.begin);
    const Real ahead = 1.F - when.later_weight;
    return {
        .cell_tg = locator_.cell_crossing_tg(sample_point.place, point),
        .to_plane_tg = sample_point.place.to_plane_tg(StepTuning::kPassedPlane),
        .to_snapshot_tg = select(
            evolves, select(ahead < StepTuning::kPassedSnapshot, ahead + 1.F, ahead) * when.spacing_tg, Real(kNever)),
        .spacing_tg = when.spacing_tg,
        .variability = select(evolves, variability_effect * when.spacing_tg, Real(0.F)),
        .radius_rg = point.radius};
  }

 private:
  static constexpr bool kIsShared = Kind != TransferKind::kPlain;

  SLOWLIGHT_INLINE bool is_analytic() const {
    return Kind == TransferKind::kGeneral && Grid == GridKind::kUniform &&
           job_.analytic.kind != AnalyticModel::Kind::kNone;
  }

  template <int Fields>
  SLOWLIGHT_INLINE std::array<Real, Fields> interpolate(const Record<Fields>* source, const Point& at,
                                                        const Moment<Real>& when, int variant) const {
    const bool blends = !task_.frozen || task_.frozen_at[variant].later_weight > 0;
    if constexpr (kIsShared) {
      return job_.window.interpolate<true>(source, at.stencil, when, blends);
    } else {
      return job_.window.interpolate<false>(source, locator_.stencil(at.place), when, blends);
    }
  }

  SLOWLIGHT_INLINE Real fluid_time(Real time) const {
    return clamp(time, job_.delays_tg.begin, job_.delays_tg.end) + task_.frame_time_tg;
  }

  SLOWLIGHT_INLINE Moment<Real> moment(Real time, int variant) const {
    if (task_.frozen) {
      const Moment<float>& when = task_.frozen_at[variant];
      return {when.earlier, when.later, when.later_weight, 0.F};
    }
    return job_.variant_times[variant].moment(fluid_time(time));
  }

  const TransferJob& job_;
  const FrameTask& task_;
  RayHeader<Real> ray_;
  PathCursor<Real> path_;
  Locator<Real, Grid> locator_;
};

}  // namespace slowlight
