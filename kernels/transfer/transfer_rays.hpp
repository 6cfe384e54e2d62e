#pragma once

#include "kernels/transfer/ray_integrator.hpp"

namespace slowlight {

/// Carries the light of each ray and frame through the resident states.
template <TransferKind Kind>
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
      RayIntegrator<Real, Kind>(job, task, first_ray, ray, span).run();
    }
  }
};

}  // namespace slowlight
