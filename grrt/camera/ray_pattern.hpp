#pragma once

#include <vector>

#include "kernels/geometry/pinhole_camera.hpp"

namespace slowlight {

/// Where a camera's rays go. First there may be one through each pixel. Then come groups of rays through chosen
/// points, and the mean of each group is the value of its target.
struct RayPattern {
  PixelOrder pixels;
  std::size_t pixel_rays;
  std::size_t value_count;  ///< the pixels of the result
  std::vector<SkyPoint> points = {};
  std::vector<std::size_t> targets = {};
  int rays_per_target = 1;

  static RayPattern of_image(PixelOrder pixels);
  /// The result is a list, in the order of `sample`.
  static RayPattern of_sample(PixelOrder pixels, const std::vector<Pixel>& sample);
  /// An image in which each of `refined` has side x side rays.
  static RayPattern supersampled(PixelOrder pixels, const std::vector<Pixel>& refined, int side);

  std::size_t ray_count() const { return pixel_rays + points.size(); }
  std::size_t value_at(Pixel pixel) const { return static_cast<std::size_t>(pixel.x) * pixels.height + pixel.y; }
};

}  // namespace slowlight
