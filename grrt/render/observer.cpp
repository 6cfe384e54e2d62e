#include "grrt/render/observer.hpp"

#include <algorithm>

#include "grrt/camera/photon_ring.hpp"
#include "grrt/render/quality.hpp"

namespace slowlight {
namespace {

/// The same view in 16 x 16 pixels, or fewer rows if it is wide.
CameraRays make_gauge_rays(const SceneContext& shared, CameraConfig camera) {
  const double scale = 16.0 / std::max(camera.width, camera.height);
  const double pixel_rg = camera.fov_rg / camera.width / scale;
  const auto even = [&](int pixels) { return 2 * std::max(static_cast<int>(std::lround(pixels * scale / 2)), 1); };
  camera.width = even(camera.width);
  camera.height = even(camera.height);
  camera.fov_rg = pixel_rg * camera.width;
  camera.offset_x *= scale;
  camera.offset_y *= scale;
  return {shared.device,
          make_camera(camera, shared.catalog.simulation.coordinates.spin),
          RayPattern::of_image({camera.width, camera.height}),
          trace_settings(Quality::kDraft, shared.timeline),
          {}};
}

StepControl step_control(const View& view) {
  StepControl steps = settings_for(view.quality).steps;
  // A variable kappa shines in thin sheets beside the sigma cut, which longer steps pass over.
  if (std::ranges::any_of(view.models, [](const Model& model) { return model.plasma.kappa == 0; })) {
    steps.longest_cells /= 8;
    steps.tolerance /= 8;
  }
  return steps;
}

CameraRays make_rays(const SceneContext& shared, const View& view) {
  const PinholeCamera camera = make_camera(view.camera, shared.catalog.simulation.coordinates.spin);
  TraceSettings settings = trace_settings(view.quality, shared.timeline);
  if (shared.catalog.analytic.kind == AnalyticModel::Kind::kGold) {
    // Its flow hovers at the horizon, and may shine more as the frequency rises, so redshift does not put it out.
    settings.max_redshift *= 50;
  }
  RayPattern pattern = RayPattern::of_image(camera.pixels);
  if (!view.sample.pixels.empty()) {
    pattern = RayPattern::of_sample(camera.pixels, view.sample.pixels);
  } else if (view.camera.supersample > 1) {
    pattern = RayPattern::supersampled(camera.pixels, photon_ring_pixels(shared.device, camera, settings),
                                       view.camera.supersample);
  }
  return {shared.device, camera, std::move(pattern), settings, {shared.timeline.slow_radius_rg, view.maps_origins}};
}

}  // namespace

Observer::Observer(const SceneContext& shared, const View& view, std::size_t tracks)
    : gauge_rays(make_gauge_rays(shared, view.camera)),
      rays(make_rays(shared, view)),
      gauge_light(shared, {view.camera, view.quality, view.models}, kGaugeSteps, 1),
      light(shared, view, step_control(view), tracks),
      channel_count(view.channel_count()) {
  gauge_light.reserve(1, gauge_rays.all().count);
  gauge_light.use_rays(gauge_rays.trace(gauge_rays.all()));
}

std::vector<float> Observer::gauge(const ResidentWindow& window, const Moment<float>& when) {
  const std::vector<float> any_error_will_do(channel_count, 1e30F);
  const FrameVisit visit{{.leg = Leg::kWhole, .span_tg = {-1e30F, 1e30F}, .frozen = true, .frozen_at = {when}},
                         any_error_will_do};
  gauge_light.clear(0);
  gauge_light.advance(window, {&visit, 1});
  return gauge_light.brightness(0);
}

}  // namespace slowlight
