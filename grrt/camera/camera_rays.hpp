#pragma once

#include <optional>

#include "grrt/config/render_config.hpp"
#include "kernels/geometry/trace_rays.hpp"
#include "kernels/platform/device_array.hpp"

namespace slowlight {

PinholeCamera make_camera(const CameraConfig& config, double spin);

/// Consecutive rays, in whole multiples of kLaneAlignment.
struct RayBand {
  std::size_t first = 0, count = 0;

  bool operator==(const RayBand&) const = default;
};

/// The rays of one camera. One band of them is on the device at a time; usually that is all of them.
class CameraRays {
 public:
  CameraRays(Device& device, const PinholeCamera& camera, const TraceSettings& settings,
             std::optional<double> slow_radius_rg);

  const PixelOrder& pixels() const { return camera_.pixels; }
  /// Splits the rays into at most `count` bands.
  std::vector<RayBand> bands(std::size_t count) const;
  std::size_t device_bytes(const RayBand& band) const;
  /// Traces the band, unless it is already on the device. The view lasts until another is traced.
  RaysView trace(const RayBand& band);
  void release();

 private:
  Device& device_;
  PinholeCamera camera_;
  TraceSettings settings_;
  std::optional<double> slow_radius_rg_;
  std::vector<std::uint16_t> knot_counts_;
  std::vector<std::size_t> knots_before_block_;
  RayBand resident_;
  DeviceArray<RayHeader<float>> headers_;
  DeviceArray<std::uint32_t> first_knots_;
  DeviceArray<Knot> knots_;
};

}  // namespace slowlight
