#pragma once

#include "kernels/transfer/ray_integrator.hpp"

namespace slowlight {

/// Carries the light of each ray and frame through the resident states.
template <TransferKind Kind, GridKind Grid>
struct TransferRays {
  static constexpr const char* kName = "transfer rays";
  static constexpr bool kVectorized = true;
  static constexpr bool kWidest = true;
  using Scalar = float;

  TransferJob job;

  std::size_t size() const { return job.rays.count * job.task_count; }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t first) const {
    // A patch of rays does each frame in turn. Its rays read nearly the same cells, and its frames the same knots.
    constexpr std::size_t kBlocksInPatch = 128;
    const std::size_t block = first / kLaneAlignment;
    const std::size_t first_block = block / (kBlocksInPatch * job.task_count) * kBlocksInPatch;
    const std::size_t blocks = std::min(std::size_t{kBlocksInPatch}, job.rays.count / kLaneAlignment - first_block);
    const std::size_t within = block - first_block * job.task_count;
    const FrameTask& task = job.tasks[within / blocks];
    const std::size_t first_ray = (first_block + within % blocks) * kLaneAlignment + first % kLaneAlignment;
    const RayHeader<Real> ray = job.rays.header<Real>(first_ray);
    const TimeSpan<Real> leg = leg_span(ray, task.leg);
    const TimeSpan<Real> span{clamp(Real(task.span_tg.begin), leg.begin, leg.end),
                              clamp(Real(task.span_tg.end), leg.begin, leg.end)};
    if (any(span.begin < span.end)) {
      RayIntegrator<Real, Kind, Grid>(job, task, first_ray, ray, span).run();
    }
  }
};

}  // namespace slowlight
