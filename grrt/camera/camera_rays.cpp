#include "grrt/camera/camera_rays.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/geometry/find_slow_legs.hpp"
#include "kernels/platform/launch.hpp"

namespace slowlight {

PinholeCamera make_camera(const CameraConfig& config, double spin) {
  constexpr double kRadiansPerDegree = std::numbers::pi / 180;
  const double inclination = config.inclination_deg * kRadiansPerDegree;
  const double azimuth = config.azimuth_deg * kRadiansPerDegree;
  const double position_angle = config.position_angle_deg * kRadiansPerDegree;
  return {.spin = spin,
          .radius_rg = config.radius_rg,
          .sin_inclination = std::sin(inclination),
          .cos_inclination = std::cos(inclination),
          .sin_azimuth = std::sin(azimuth),
          .cos_azimuth = std::cos(azimuth),
          .sin_position_angle = std::sin(position_angle),
          .cos_position_angle = std::cos(position_angle),
          .pixel_size_rg = config.fov_rg / config.width,
          .offset_x = config.offset_x,
          .offset_y = config.offset_y,
          .pixels = {config.width, config.height}};
}

CameraRays::CameraRays(Device& device, const PinholeCamera& camera, const TraceSettings& settings,
                       std::optional<double> slow_radius_rg)
    : device_(device),
      camera_(camera),
      settings_(settings),
      slow_radius_rg_(slow_radius_rg),
      knots_before_block_{0},
      headers_(device),
      first_knots_(device),
      knots_(device) {
  constexpr std::size_t kRaysPerLaunch = std::size_t{1} << 18;
  const std::size_t rays = camera.pixels.ray_count();
  knot_counts_.reserve(rays);
  DeviceArray<std::uint32_t> counts(device);
  for (std::size_t first = 0; first < rays; first += kRaysPerLaunch) {
    counts.resize(std::min(kRaysPerLaunch, rays - first));
    launch(device, TraceRays{camera, settings, first, counts.size(), counts.data(), nullptr, nullptr, nullptr});
    std::ranges::copy(counts.to_host(), std::back_inserter(knot_counts_));
  }
  for (auto block = knot_counts_.begin(); block != knot_counts_.end(); block += kLaneAlignment) {
    knots_before_block_.push_back(std::accumulate(block, block + kLaneAlignment, knots_before_block_.back()));
  }
}

std::vector<RayBand> CameraRays::bands(std::size_t count) const {
  const std::size_t blocks = knot_counts_.size() / kLaneAlignment;
  count = std::min(std::max(count, 1 + (knots_before_block_.back() >> 30)), blocks);  // knots are numbered in 32 bits
  std::vector<RayBand> bands;
  for (std::size_t band = 0; band < count; ++band) {
    const std::size_t first = band * blocks / count;
    bands.push_back({first * kLaneAlignment, ((band + 1) * blocks / count - first) * kLaneAlignment});
  }
  return bands;
}

std::size_t CameraRays::device_bytes(const RayBand& band) const {
  const std::size_t knots = knots_before_block_[(band.first + band.count) / kLaneAlignment] -
                            knots_before_block_[band.first / kLaneAlignment];
  return knots * sizeof(Knot) + band.count * (sizeof(RayHeader<float>) + 2 * sizeof(std::uint32_t));
}

RaysView CameraRays::trace(const RayBand& band) {
  const auto view = [&] { return RaysView{headers_.data(), first_knots_.data(), knots_.data(), band.count}; };
  if (band == resident_) {
    return view();
  }
  release();
  const auto first = knot_counts_.begin() + static_cast<std::ptrdiff_t>(band.first);
  std::vector<std::uint32_t> numbers(first, first + static_cast<std::ptrdiff_t>(band.count));
  DeviceArray<std::uint32_t> counts(device_, numbers);
  const std::uint32_t last_count = numbers.back();
  std::exclusive_scan(numbers.begin(), numbers.end(), numbers.begin(), 0U);
  first_knots_.assign(numbers);
  knots_.resize(std::size_t{numbers.back()} + last_count);
  headers_.resize(band.count);
  launch(device_, TraceRays{camera_, settings_, band.first, band.count, counts.data(), first_knots_.data(),
                            knots_.data(), headers_.data()});
  if (slow_radius_rg_) {
    launch(device_, FindSlowLegs{view(), headers_.data(), static_cast<float>(*slow_radius_rg_)});
  }
  resident_ = band;
  return view();
}

void CameraRays::release() {
  resident_ = {};
  headers_.clear();
  first_knots_.clear();
  knots_.clear();
}

}  // namespace slowlight
