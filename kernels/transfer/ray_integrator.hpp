#pragma once

#include "kernels/transfer/light_origins.hpp"
#include "kernels/transfer/ray_light.hpp"
#include "kernels/transfer/step_planner.hpp"

namespace slowlight {

/// Carries the layers of neighbouring rays across a span of time, in adaptive steps.
template <class Real, TransferKind Kind, GridKind Grid>
class RayIntegrator {
 public:
  SLOWLIGHT_INLINE RayIntegrator(const TransferJob& job, const FrameTask& task, std::size_t first_ray,
                                 const RayHeader<Real>& ray, TimeSpan<Real> span)
      : job_(job),
        task_(task),
        first_ray_(first_ray),
        span_(span),
        sampler_(job, task, first_ray, ray, load<Real>(plane(kSegment))),
        planner_(task.control, load<Real>(plane(kNextStep))),
        time_(span.begin),
        samples_(load<Real>(plane(kSampleCount))) {}

  SLOWLIGHT_INLINE void run() {
    // Far from the hole, one midpoint sample may be enough for the whole span. If it is not, adaptive steps
    // start from the span's beginning. This is a loop so that the sampler is inlined once.
    bool is_single_sample = !task_.frozen && planner_.may_try_single_sample(span_.end - span_.begin);
    while (!sample_start(is_single_sample)) {
      is_single_sample = false;
    }
    while (!is_single_sample && any(time_ < span_.end)) {
      step();
    }
    store(plane(kNextStep), planner_.proposal());
    store(plane(kSegment), sampler_.segment());
    store(plane(kSampleCount), samples_);
    for (int layer = 0; layer < variant_count() * channel_count(); ++layer) {
      layers_[layer].light.to_planes(light_planes(layer), job_.rays.count);
    }
  }

 private:
  static constexpr bool kIsPlain = Kind == TransferKind::kPlain;
  static constexpr bool kIsGeneral = Kind == TransferKind::kGeneral;

  /// One layer at one end of a step.
  struct StokesState {
    RayLight<Real> light;
    TransferRates<Real> rates;
  };

  /// The plasma at a sample, with the Theta_e of each electron model.
  struct PlasmaSample {
    LocalPlasma<Real> plasma;
    std::array<Real, kIsPlain ? 1 : kMaxElectronModels> temperatures;
  };

  SLOWLIGHT_INLINE int channel_count() const { return kIsPlain ? 1 : job_.channel_count; }
  SLOWLIGHT_INLINE int variant_count() const { return kIsPlain ? 1 : job_.variant_count; }
  SLOWLIGHT_INLINE bool controls_steps(int variant) const {
    return kIsPlain || job_.variant_times[variant].controls_steps;
  }
  SLOWLIGHT_INLINE bool maps_origins() const { return kIsGeneral && job_.maps_origins; }
  SLOWLIGHT_INLINE Mask<Real> is_early(Real time) const {
    return time <= (task_.frozen ? -1e30F : job_.delays_tg.begin);
  }

  SLOWLIGHT_INLINE float* plane(int index) const { return task_.planes + index * job_.rays.count + first_ray_; }
  SLOWLIGHT_INLINE float* light_planes(int layer) const {
    return plane(kRayPlanes + layer * (kLightPlanes + (maps_origins() ? kOriginPlanes : 0)));
  }
  SLOWLIGHT_INLINE OriginPlanes<Real> origin_planes(int layer) const {
    return {light_planes(layer) + kLightPlanes * job_.rays.count, job_.rays.count, job_.rays.windings + first_ray_};
  }

  SLOWLIGHT_INLINE PlasmaSample plasma_sample(const SamplePoint<Real, Grid>& sample_point, const Sample<Real>& sample,
                                              int variant) const {
    PlasmaSample result;
    result.plasma = sample.plasma;
    result.temperatures[0] = sample.plasma.electron_temperature;
    if constexpr (!kIsPlain) {
      if (job_.window.temperatures != nullptr) {
        result.temperatures = sampler_.temperatures(sample_point, sample, variant);
      }
    }
    return result;
  }
  SLOWLIGHT_INLINE LocalPlasma<Real> plasma(const PlasmaSample& plasma_sample, int channel) const {
    LocalPlasma<Real> result = plasma_sample.plasma;
    result.electron_temperature = plasma_sample.temperatures[kIsPlain ? 0 : job_.channels[channel].electrons];
    return result;
  }
  SLOWLIGHT_INLINE TransferRates<Real> rates(const PlasmaSample& plasma_sample, int channel) const {
    const Radiation& radiation = job_.channels[channel].radiation;
    if constexpr (kIsGeneral) {
      return any_rates(radiation, plasma(plasma_sample, channel)).turned(plasma_sample.plasma.orientation);
    } else {
      return radiation.thermal.rates(plasma(plasma_sample, channel)).turned(plasma_sample.plasma.orientation);
    }
  }
  /// Too large to be worth inlining three times.
  static SLOWLIGHT_CALLED FieldRates<Real> any_rates(const Radiation& radiation, const LocalPlasma<Real>& plasma) {
    return radiation.rates(plasma);
  }

  SLOWLIGHT_INLINE void capture(SampleKind kind, Mask<Real> lanes, const SamplePoint<Real, Grid>& sample_point,
                                const Sample<Real>& sample) const {
    if (kIsGeneral && job_.capture.samples != nullptr) {
      job_.capture.add<Real>({static_cast<std::uint32_t>(first_ray_), task_.slot, kind}, lanes, sampler_.energy(),
                             sample_point.time, kind == SampleKind::kSingle ? span_.end - span_.begin : Real(0.F),
                             sample_point.point, sample.plasma);
    }
  }

  /// Samples the span's beginning. If `is_single_sample`, it instead crosses the span as one slab of the plasma at its
  /// middle, and returns false if that is too inaccurate in some lane.
  SLOWLIGHT_INLINE bool sample_start(bool is_single_sample) {
    const auto sample_points =
        sampler_.template locate<1>({is_single_sample ? 0.5F * (span_.begin + span_.end) : span_.begin});
    samples_ = samples_ + select(span_.begin < span_.end, Real(1.F), Real(0.F));
    for (int variant = 0; variant < variant_count(); ++variant) {
      const Sample<Real> sample = sampler_.sample(sample_points, variant)[0];
      const PlasmaSample local = plasma_sample(sample_points[0], sample, variant);
      cuts_[variant] = sample.cuts;
      for (int channel = 0; channel < channel_count(); ++channel) {
        const int layer = variant * channel_count() + channel;
        layers_[layer] = {RayLight<Real>::from_planes(light_planes(layer), job_.rays.count), rates(local, channel)};
        if (maps_origins()) {
          origins_[layer] =
              Origin<Real>::of(sample_points[0], plasma(local, channel), layers_[layer].rates.emission.intensity);
        }
      }
      if (controls_steps(variant)) {
        Real variability = 0.F;
        for (int channel = 0; !task_.frozen && channel < channel_count(); ++channel) {
          variability = max(variability_effect(layers_[channel], plasma(local, channel), sample.variability, channel),
                            variability);
        }
        limits_ = sampler_.limits(sample_points[0], sample, variability);
        if (is_single_sample && !accept_single_sample()) {
          return false;
        }
        capture(is_single_sample ? SampleKind::kSingle : SampleKind::kStart, span_.begin < span_.end, sample_points[0],
                sample);
      }
      if (is_single_sample) {
        single_sample_step(variant);
      }
    }
    return true;
  }

  SLOWLIGHT_INLINE bool accept_single_sample() const {
    const Real length = span_.end - span_.begin;
    Real effect = 0.F;
    for (int channel = 0; channel < channel_count(); ++channel) {
      const StokesState& layer = layers_[channel];
      effect = max(
          relative_errors(errors_of_omitting(layer.light.stokes, layer.rates * length), layer.light, channel).smooth,
          effect);
    }
    return planner_.accept_single_sample(length, effect, limits_, cuts_[0].sigma, job_.cuts.sigma);
  }

  SLOWLIGHT_INLINE void single_sample_step(int variant) {
    const Mask<Real> is_active = span_.begin < span_.end;
    const Real visible =
        select(min(cuts_[variant].sigma, cuts_[variant].shape) > 0.F, span_.end - span_.begin, Real(0.F));
    for (int layer = variant * channel_count(); layer < (variant + 1) * channel_count(); ++layer) {
      RayLight<Real>& light = layers_[layer].light;
      const TransferRates<Real> slab = layers_[layer].rates * visible;
      light = select(is_active, light.across(slab, is_early(span_.end)), light);
      if (maps_origins()) {
        origin_planes(layer).cross(slab, origins_[layer] * visible, span_, is_active);
      }
    }
  }

  /// The first variant decides whether the step is accepted. All go through the same instructions, so that equal states
  /// give equal bits.
  SLOWLIGHT_INLINE void step() {
    const Real end_time = planner_.next_end(time_, span_.end, limits_);
    const Real length = end_time - time_;
    const auto sample_points = sampler_.template locate<2>({time_ + 0.5F * length, end_time});
    samples_ = samples_ + select(length > 0.F, Real(2.F), Real(0.F));
    Mask<Real> accepted = length > 0.F;
    for (int variant = 0; variant < variant_count(); ++variant) {
      const auto [middle, end] = sampler_.sample(sample_points, variant);
      const std::array local{plasma_sample(sample_points[0], middle, variant),
                             plasma_sample(sample_points[1], end, variant)};
      const VisiblePart<Real> part = visible_part<Real>({cuts_[variant], middle.cuts, end.cuts});
      const StepRule<Real> rule(length, part);
      const int first_layer = variant * channel_count();
      std::array<StokesState, kIsPlain ? 1 : kMaxChannels> next;
      std::array<Trial, kIsGeneral ? kMaxChannels : 1> trials;
      StepError<Real> error{0.F, 0.F};
      Real variability = 0.F;
      for (int channel = 0; channel < channel_count(); ++channel) {
        const RayLight<Real>& light = layers_[first_layer + channel].light;
        const Triple<TransferRates<Real>> along{layers_[first_layer + channel].rates, rates(local[0], channel),
                                                rates(local[1], channel)};
        const MagnusStep<Real> magnus = magnus_step(light.stokes, along, rule);
        next[channel] = {light.after(magnus.result, magnus.faraday_depth, magnus.mean.absorption, is_early(end_time)),
                         along.end};
        if (controls_steps(variant)) {
          error = larger(
              relative_errors(estimate_errors(light.stokes, along, length, part, magnus), next[channel].light, channel),
              error);
          if (!task_.frozen) {
            variability = max(variability_effect(next[channel], plasma(local[1], channel),
                                                 max(middle.variability, end.variability), channel),
                              variability);
          }
        }
        if (maps_origins()) {
          trials[channel] = {
              magnus.slab,
              Origin<Real>::of(sample_points[0], plasma(local[0], channel), along.middle.emission.intensity),
              Origin<Real>::of(sample_points[1], plasma(local[1], channel), along.end.emission.intensity)};
        }
      }
      if (controls_steps(variant)) {
        const Triple<StepLimits<Real>> limits{limits_, sampler_.limits(sample_points[0], middle, variability),
                                              sampler_.limits(sample_points[1], end, variability)};
        accepted = planner_.accept_step(length, error, limits);
        limits_ = select(accepted, limits.end, limits_);
        capture(SampleKind::kMiddle, accepted, sample_points[0], middle);
        capture(SampleKind::kEnd, accepted, sample_points[1], end);
      }
      cuts_[variant] = select(accepted, end.cuts, cuts_[variant]);
      for (int channel = 0; channel < channel_count(); ++channel) {
        StokesState& layer = layers_[first_layer + channel];
        layer = {select(accepted, next[channel].light, layer.light),
                 select(accepted, next[channel].rates, layer.rates)};
        if (maps_origins()) {
          add_origins(first_layer + channel, trials[channel], rule, end_time, accepted);
        }
      }
      if (!kIsPlain && !any(accepted)) {
        break;
      }
    }
    time_ = select(accepted, end_time, time_);
  }

  /// A step's inputs to the emission-weighted maps, kept until the step is accepted.
  struct Trial {
    TransferRates<Real> slab;
    Origin<Real> middle, end;
  };

  SLOWLIGHT_INLINE void add_origins(int layer, const Trial& trial, const StepRule<Real>& rule, Real end_time,
                                    Mask<Real> accepted) {
    const Triple<Origin<Real>> along{origins_[layer], trial.middle, trial.end};
    origin_planes(layer).cross(trial.slab, combine(along, rule.integral), {time_, end_time}, accepted);
    const Real taken = select(accepted, Real(1.F), Real(0.F));
    origins_[layer] = trial.end * taken + along.begin * (1.F - taken);
  }

  /// 1 / the allowed error. It scales with the image's typical brightness, or with the ray's own if that is far higher.
  SLOWLIGHT_INLINE Real per_tolerance(const RayLight<Real>& light, int channel) const {
    return 1.F / (task_.control.tolerance * max(StepTuning::kOwnBrightnessShare * light.stokes.intensity,
                                                max(task_.brightness[channel], 1e-30F)));
  }

  /// What variability could do to a layer in unit time, relative to the tolerance.
  SLOWLIGHT_INLINE Real variability_effect(const StokesState& layer, const LocalPlasma<Real>& plasma, Real variability,
                                           int channel) const {
    // Emission, absorption and rotation scale roughly as the cube of the fluid's variables.
    const Real growth = 1.F + variability;
    Real effect = errors_of_omitting(layer.light.stokes, layer.rates).stokes.smooth * (growth * square(growth) - 1.F);
    // Cool gas may light up from nothing.
    if (const Mask<Real> is_abrupt = variability > StepTuning::kAbruptVariability; any(is_abrupt)) {
      const Real flash = job_.channels[channel].radiation.thermal.peak_emission(
          plasma.density * growth, plasma.electron_temperature * growth,
          sqrt(square(plasma.field_across) + square(plasma.field_along)) * growth);
      effect = select(is_abrupt, max(flash, effect), effect);
    }
    return StepTuning::kVariabilityWeight * effect * per_tolerance(layer.light, channel);
  }

  /// The errors relative to the tolerances (methods.md, eq. 57).
  SLOWLIGHT_INLINE StepError<Real> relative_errors(const StepErrors<Real>& errors, const RayLight<Real>& light,
                                                   int channel) const {
    // A step is rejected if I is negative, as when a cut gives a bright sample a negative weight, or if the series
    // overflows in opaque gas. The estimates would miss both.
    const Mask<Real> is_valid = light.stokes.intensity >= 0.F && sum_of_magnitudes(light.stokes) < 1e30F;
    const Real penalty = select(is_valid, Real(0.F), Real(2 * StepTuning::kLargestError));
    return larger(larger(errors.stokes * per_tolerance(light, channel), {penalty, penalty}),
                  errors.faraday_depth * (1.F / (task_.control.faraday_tolerance *
                                                 (light.faraday_depth + StepTuning::kFaradayDepthFloor))));
  }

  const TransferJob& job_;
  const FrameTask& task_;
  std::size_t first_ray_;
  TimeSpan<Real> span_;
  RaySampler<Real, Kind, Grid> sampler_;
  StepPlanner<Real> planner_;
  Real time_, samples_;
  StepLimits<Real> limits_;
  std::array<CutLevels<Real>, kIsPlain ? 1 : kMaxVariants> cuts_;
  std::array<StokesState, kIsPlain ? 1 : kMaxLayers> layers_;
  std::array<Origin<Real>, kIsGeneral ? kMaxLayers : 1> origins_;
};

}  // namespace slowlight
