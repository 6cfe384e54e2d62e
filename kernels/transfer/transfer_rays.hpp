#pragma once

#include "kernels/transfer/step_planner.hpp"

namespace slowlight {

/// The light of one frequency on a ray.
template <class Real>
struct RayLight {
  Stokes<Real> stokes;
  Real faraday_depth, optical_depth, early_intensity;

  static SLOWLIGHT_INLINE RayLight from_planes(const float* planes, std::size_t stride) {
    const auto get = [&](LightPlane plane) { return load<Real>(planes + plane * stride); };
    return {{get(kStokesI), {get(kStokesQ), get(kStokesU), get(kStokesV)}},
            get(kFaradayDepth),
            get(kOpticalDepth),
            get(kEarlyIntensity)};
  }
  SLOWLIGHT_INLINE void to_planes(float* planes, std::size_t stride) const {
    const auto put = [&](LightPlane plane, Real value) { store(planes + plane * stride, value); };
    put(kStokesI, stokes.intensity);
    put(kStokesQ, stokes.polarization.x);
    put(kStokesU, stokes.polarization.y);
    put(kStokesV, stokes.polarization.z);
    put(kFaradayDepth, faraday_depth);
    put(kOpticalDepth, optical_depth);
    put(kEarlyIntensity, early_intensity);
  }
  SLOWLIGHT_INLINE RayLight after(const SlabResult<Real>& slab, Real faraday, Real optical, Mask<Real> is_early) const {
    return {slab.stokes, faraday_depth + faraday, optical_depth + optical,
            select(is_early, slab.stokes.intensity, early_intensity * slab.transmitted)};
  }
  friend SLOWLIGHT_INLINE RayLight select(Mask<Real> mask, const RayLight& yes, const RayLight& no) {
    return {select(mask, yes.stokes, no.stokes), select(mask, yes.faraday_depth, no.faraday_depth),
            select(mask, yes.optical_depth, no.optical_depth), select(mask, yes.early_intensity, no.early_intensity)};
  }
};

/// Carries light along rays in adaptive steps. `MaxFrequencies` sizes its arrays, so that a single frequency stays in
/// registers.
template <int MaxFrequencies>
struct TransferRays {
  static constexpr const char* kName = "transfer rays";
  static constexpr bool kVectorized = true;
  using Scalar = float;

  TransferJob job;

  std::size_t size() const { return job.rays.count * job.task_count; }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t first) const {
    // A block of rays does all frames before the next block, since they read the same knots and nearly the same cells.
    const std::size_t block = first / kLaneAlignment;
    const FrameTask& task = job.tasks[block % job.task_count];
    const std::size_t first_ray = block / job.task_count * kLaneAlignment + first % kLaneAlignment;
    const RayHeader<Real> ray = job.rays.header<Real>(first_ray);
    const TimeSpan<Real> leg = leg_span(ray, task.leg);
    const TimeSpan<Real> span{clamp(Real(task.span_tg.begin), leg.begin, leg.end),
                              clamp(Real(task.span_tg.end), leg.begin, leg.end)};
    if (any(span.begin < span.end)) {
      integrate(task, first_ray, ray, span);
    }
  }

 private:
  SLOWLIGHT_INLINE int frequency_count() const { return MaxFrequencies == 1 ? 1 : job.frequencies; }

  /// One frequency at one end of a step.
  template <class Real>
  struct Channel {
    RayLight<Real> light;
    TransferRates<Real> rates;
  };

  template <class Real>
  SLOWLIGHT_INLINE void integrate(const FrameTask& task, std::size_t first_ray, const RayHeader<Real>& ray,
                                  TimeSpan<Real> span) const {
    const int frequencies = frequency_count();
    const auto plane = [&](int index) { return task.planes + index * job.rays.count + first_ray; };
    RaySampler<Real> sampler(job, task, first_ray, ray, load<Real>(plane(kSegment)));
    StepPlanner<Real> planner(job.control, task.flicker_brightness, load<Real>(plane(kNextStep)));
    Real time = span.begin;
    Real samples = load<Real>(plane(kSampleCount));
    Sample<Real> start;
    std::array<Channel<Real>, MaxFrequencies> channels;
    // Far from the hole, a whole group of states is a short and quiet stretch, for which one sample may do.
    for (bool coasts = !task.frozen && planner.may_coast(span.end - span.begin);; coasts = false) {
      start = sampler.template at<1>({coasts ? 0.5F * (span.begin + span.end) : span.begin})[0];
      samples = samples + select(time < span.end, Real(1.F), Real(0.F));
      for (int f = 0; f < frequencies; ++f) {
        channels[f] = {RayLight<Real>::from_planes(plane(kRayPlanes + f * kLightPlanes), job.rays.count),
                       job.radiation[f].rates(start.plasma)};
      }
      if (!coasts) {
        break;
      }
      if (coast(task, planner, span, start, channels)) {
        time = span.end;
        break;
      }
    }
    Pace<Real> pace = start.pace;
    CutLevels<Real> cuts = start.cuts;

    while (any(time < span.end)) {
      const Real end_time = planner.next_end(time, span.end, pace);
      const Real length = end_time - time;
      const auto sampled = sampler.template at<2>({time + 0.5F * length, end_time});
      const Sample<Real>& middle = sampled[0];
      const Sample<Real>& end = sampled[1];
      const VisiblePart<Real> part = overlap(where_positive<Real>({cuts.sigma, middle.cuts.sigma, end.cuts.sigma}),
                                             where_positive<Real>({cuts.shape, middle.cuts.shape, end.cuts.shape}));
      const Mask<Real> is_early = end_time <= (task.frozen ? -1e30F : job.delays_tg.begin);
      std::array<Channel<Real>, MaxFrequencies> next;
      StepError<Real> error{0.F, 0.F};
      for (int f = 0; f < frequencies; ++f) {
        const Triple<TransferRates<Real>> rates{channels[f].rates, job.radiation[f].rates(middle.plasma),
                                                job.radiation[f].rates(end.plasma)};
        next[f].rates = rates.end;
        error = larger(step_light(channels[f].light, rates, length, part, is_early, task.brightness[f], next[f].light),
                       error);
      }

      const Mask<Real> stands = planner.judge(length, error, {pace, middle.pace, end.pace});
      samples = samples + select(length > 0.F, Real(2.F), Real(0.F));
      time = select(stands, end_time, time);
      pace = select(stands, end.pace, pace);
      cuts = {select(stands, end.cuts.sigma, cuts.sigma), select(stands, end.cuts.shape, cuts.shape)};
      for (int f = 0; f < frequencies; ++f) {
        channels[f] = {select(stands, next[f].light, channels[f].light),
                       select(stands, next[f].rates, channels[f].rates)};
      }
    }

    store(plane(kNextStep), planner.proposal());
    store(plane(kSegment), sampler.segment());
    store(plane(kSampleCount), samples);
    for (int f = 0; f < frequencies; ++f) {
      channels[f].light.to_planes(plane(kRayPlanes + f * kLightPlanes), job.rays.count);
    }
  }

  /// Sets `leaving`, and returns the error relative to the tolerance.
  template <class Real>
  SLOWLIGHT_INLINE StepError<Real> step_light(const RayLight<Real>& entering, const Triple<TransferRates<Real>>& rates,
                                              Real length, const VisiblePart<Real>& part, Mask<Real> is_early,
                                              float brightness, RayLight<Real>& leaving) const {
    const MagnusStep<Real> step = magnus_step(entering.stokes, rates, StepRule<Real>(length, part));
    leaving = entering.after(step.result, step.faraday_depth, step.mean.absorption, is_early);
    return weigh(estimate_errors(entering.stokes, rates, length, part, step), leaving, brightness);
  }

  template <class Real>
  SLOWLIGHT_INLINE StepError<Real> weigh(const StepErrors<Real>& errors, const RayLight<Real>& light,
                                         float brightness) const {
    // A ray far brighter than its image was gauged to be, as in a flash, is judged by its own light.
    const Real scale = max(0.1F * light.stokes.intensity, max(brightness, 1e-25F));
    return larger(errors.stokes * (1.F / (job.control.tolerance * scale)),
                  errors.faraday_depth * (1.F / (job.control.faraday_tolerance * (light.faraday_depth + 0.5F))));
  }

  /// Crosses the span as one slab of the plasma at its middle, if every lane can afford that. Returns whether it did.
  template <class Real>
  SLOWLIGHT_INLINE bool coast(const FrameTask& task, const StepPlanner<Real>& planner, TimeSpan<Real> span,
                              const Sample<Real>& middle, std::array<Channel<Real>, MaxFrequencies>& channels) const {
    const Real length = span.end - span.begin;
    Real error = 0.F;
    for (int f = 0; f < frequency_count(); ++f) {
      error = max(
          weigh(at_stake(channels[f].light.stokes, channels[f].rates * length), channels[f].light, task.brightness[f])
              .smooth,
          error);
    }
    if (!planner.can_coast(length, error, middle, job.cuts.sigma)) {
      return false;
    }
    const Real visible = select(min(middle.cuts.sigma, middle.cuts.shape) > 0.F, length, Real(0.F));
    for (int f = 0; f < frequency_count(); ++f) {
      RayLight<Real>& light = channels[f].light;
      const TransferRates<Real> depths = channels[f].rates * visible;
      light = select(length > 0.F,
                     light.after(cross_uniform_slab(light.stokes, depths), abs(depths.mixing.rotation.z),
                                 depths.absorption, span.end <= job.delays_tg.begin),
                     light);
    }
    return true;
  }
};

}  // namespace slowlight
