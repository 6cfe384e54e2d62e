#include "grrt/camera/ray_pattern.hpp"

#include <algorithm>

namespace slowlight {
namespace {

/// With rays outside the image, which are not traced.
RayPattern padded_to_whole_blocks(RayPattern pattern) {
  const std::size_t blocks = (pattern.points.size() + kLaneAlignment - 1) / kLaneAlignment;
  pattern.points.resize(blocks * kLaneAlignment, {static_cast<float>(pattern.pixels.width), 0});
  return pattern;
}

}  // namespace

RayPattern RayPattern::of_image(PixelOrder pixels) {
  return {pixels, pixels.ray_count(), static_cast<std::size_t>(pixels.width) * pixels.height};
}

RayPattern RayPattern::of_sample(PixelOrder pixels, const std::vector<Pixel>& sample) {
  RayPattern pattern{pixels, 0, sample.size()};
  for (const Pixel pixel : sample) {
    pattern.targets.push_back(pattern.points.size());
    pattern.points.push_back({static_cast<float>(pixel.x), static_cast<float>(pixel.y)});
  }
  return padded_to_whole_blocks(std::move(pattern));
}

RayPattern RayPattern::supersampled(PixelOrder pixels, const std::vector<Pixel>& refined, int side) {
  RayPattern pattern = of_image(pixels);
  const int count = pattern.rays_per_target = side * side;
  // No two rays of a pixel share a row or a column, so a thin ring that runs along either is still resolved.
  const auto offset = [&](int coarse, int fine) {
    return (static_cast<float>(coarse * side + fine) + 0.5F) / static_cast<float>(count) - 0.5F;
  };
  for (const Pixel pixel : refined) {
    pattern.targets.push_back(pattern.value_at(pixel));
    for (int ray = 0; ray < count; ++ray) {
      pattern.points.push_back({static_cast<float>(pixel.x) + offset(ray % side, ray / side),
                                static_cast<float>(pixel.y) + offset(ray / side, side - 1 - ray % side)});
    }
  }
  return padded_to_whole_blocks(std::move(pattern));
}

}  // namespace slowlight
