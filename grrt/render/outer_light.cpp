#include "grrt/render/outer_light.hpp"

#include <algorithm>

#include "grrt/render/quality.hpp"

namespace slowlight {

/// The points lie on the image's border as it grows about its centre: a golden spiral, densest just outside the image.
OuterLight::Sky OuterLight::sky_around(const CameraConfig& camera, double edge_radius_rg) {
  constexpr int kPoints = 192;
  const double pixel_rg = camera.fov_rg / camera.width;
  const double half_width = 0.5 * camera.width * pixel_rg;
  const double half_height = 0.5 * camera.height * pixel_rg;
  const double centre_x = camera.offset_x * pixel_rg;
  const double centre_y = camera.offset_y * pixel_rg;
  const double reach_rg = edge_radius_rg + 3;  // lensing widens it
  const double growth = std::log(
      std::max({(reach_rg + std::abs(centre_x)) / half_width, (reach_rg + std::abs(centre_y)) / half_height, 1.0}));
  Sky sky{camera};
  sky.camera.fov_rg = 2 * reach_rg;
  sky.camera.width = sky.camera.height = 1;
  sky.camera.offset_x = sky.camera.offset_y = 0;
  for (int side = 0; side < 4; ++side) {
    for (int point = 0; point < kPoints / 4; ++point) {
      const double outwards = (4 * point + side + 0.5) / kPoints;
      const double scale = std::exp(growth * outwards * std::sqrt(outwards));
      const double along = 2 * std::fmod(point * std::numbers::phi + 0.3 * side, 1.0) - 1;
      const double across = side < 2 ? 1 : -1;
      const double x = centre_x + scale * half_width * (side % 2 == 0 ? across : along);
      const double y = centre_y + scale * half_height * (side % 2 == 0 ? along : across);
      const bool may_shine = std::hypot(x, y) < reach_rg;
      // A point past the camera's one pixel is not traced.
      sky.points.push_back(
          may_shine ? SkyPoint{static_cast<float>(x / sky.camera.fov_rg), static_cast<float>(y / sky.camera.fov_rg)}
                    : SkyPoint{1, 0});
      sky.areas.push_back(8 * half_width * half_height * square(scale) * 1.5 * growth * std::sqrt(outwards) / kPoints);
    }
  }
  return sky;
}

OuterLight::OuterLight(const SceneContext& shared, const View& view)
    : sky_(sky_around(view.camera, shared.timeline.edge_radius_rg)),
      probe_(shared, view, sky_.camera, RayPattern::of_points({1, 1}, sky_.points), Quality::kDraft) {}

std::vector<double> OuterLight::fluxes(const ResidentWindow& window, const FrameTask& frozen,
                                       std::vector<Stepping> channels) {
  std::vector<double> result;
  for (const Image& image : probe_.look(window, frozen, std::move(channels))) {
    double& flux = result.emplace_back();
    for (std::size_t point = 0; point < sky_.areas.size(); ++point) {
      flux += sky_.areas[point] * std::max(image.polarized[point * Image::kPolarizedValues], 0.F);
    }
  }
  return result;
}

}  // namespace slowlight
