#include "grrt/render/probe.hpp"

#include "grrt/render/quality.hpp"

namespace slowlight {

TraceSettings trace_settings(const SceneContext& shared, Quality quality) {
  TraceSettings settings = trace_settings(quality, shared.timeline);
  if (shared.catalog.analytic.kind == AnalyticModel::Kind::kGold) {
    // Its flow hovers at the horizon, and may shine more as the frequency rises, so redshift does not put it out.
    settings.max_redshift *= 50;
  }
  return settings;
}

Probe::Probe(const SceneContext& shared, const View& view, const CameraConfig& camera, RayPattern pattern,
             Quality quality)
    : rays_(std::make_shared<CameraRays>(shared.device, make_camera(camera, shared.catalog.simulation.coordinates.spin),
                                         std::move(pattern), trace_settings(shared, quality),
                                         CameraRays::Options{shared.timeline.slow_radius_rg})),
      traced_(rays_->trace(rays_->all())),
      light_(shared, {camera, quality, view.models}, 1) {
  reserve(1);
  light_.use_rays(traced_);
}

Probe::Probe(const SceneContext& shared, const View& view, const Probe& other)
    : rays_(other.rays_), traced_(other.traced_), light_(shared, {view.camera, view.quality, view.models}, 1) {
  reserve(1);
  light_.use_rays(traced_);
}

std::vector<Image> Probe::images(int slot) {
  Frame frame;
  light_.collect(slot, rays_->all(), rays_->pattern(), frame);
  return std::move(frame.images);
}

std::vector<Image> Probe::look(const ResidentWindow& window, const FrameTask& frozen, std::vector<Stepping> channels) {
  const FrameVisit visit{{.leg = Leg::kWhole,
                          .span_tg = {-1e30F, 1e30F},
                          .frozen = true,
                          .frozen_at = frozen.frozen_at,
                          .frame_time_tg = frozen.frame_time_tg},
                         std::move(channels)};
  clear(0);
  advance(window, {&visit, 1});
  return images(0);
}

}  // namespace slowlight
