#pragma once

#include "grrt/plan/memory_plan.hpp"
#include "grrt/render/light_transport.hpp"

namespace slowlight {

/// One view at work: its rays and their light, and the small image that gauges how bright its frames are.
struct Observer {
  Observer(const SceneContext& shared, const View& view, std::size_t tracks);

  /// The brightness of each channel, with the input frozen at a resident time.
  std::vector<float> gauge(const ResidentWindow& window, const Moment<float>& when);
  /// On the host, once finished.
  std::size_t frame_bytes() const { return light.bytes_per_pixel() * rays.pattern().value_count; }

  CameraRays gauge_rays, rays;
  LightTransport gauge_light, light;
  std::size_t channel_count;
  RayBand band;                                           ///< of the present pass
  std::map<int, std::vector<float>> brightness_by_state;  ///< for slow light
};

}  // namespace slowlight
