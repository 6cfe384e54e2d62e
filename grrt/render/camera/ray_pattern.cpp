#include "grrt/render/camera/ray_pattern.hpp"

namespace slowlight {
namespace {

void add_parts(std::span<const PixelPart> parts, std::size_t target, RayPattern& pattern) {
  for (const PixelPart& part : parts) {
    pattern.points.push_back(part.point);
    pattern.shares.push_back({static_cast<std::uint32_t>(target), part.share});
  }
}

/// With rays outside the image, which are not traced.
RayPattern padded_to_whole_blocks(RayPattern pattern) {
  const std::size_t blocks = (pattern.points.size() + kLaneAlignment - 1) / kLaneAlignment;
  pattern.points.resize(blocks * kLaneAlignment, {static_cast<float>(pattern.pixels.width), 0});
  return pattern;
}

}  // namespace

RayPattern RayPattern::of_image(PixelOrder pixels, const Subdivision& subdivide) {
  RayPattern pattern{pixels, pixels.ray_count(), static_cast<std::size_t>(pixels.width) * pixels.height};
  std::vector<PixelPart> parts;
  for (std::size_t ray = 0; subdivide && ray < pattern.pixel_rays; ++ray) {
    const Pixel pixel = pixels.pixel(ray);
    parts.clear();
    if (pixels.contains(pixel)) {
      subdivide(pixel, parts);
    }
    if (!parts.empty()) {
      pattern.is_subdivided.resize(pattern.value_count);
      pattern.is_subdivided[pattern.value_at(pixel)] = true;
      add_parts(parts, pattern.value_at(pixel), pattern);
    }
  }
  return padded_to_whole_blocks(std::move(pattern));
}

RayPattern RayPattern::of_sample(PixelOrder pixels, std::span<const Pixel> sample, const Subdivision& subdivide) {
  RayPattern pattern{pixels, 0, sample.size()};
  std::vector<PixelPart> parts;
  for (std::size_t index = 0; index < sample.size(); ++index) {
    parts.clear();
    if (subdivide) {
      subdivide(sample[index], parts);
    }
    if (parts.empty()) {
      parts.push_back({{static_cast<float>(sample[index].x), static_cast<float>(sample[index].y)}, 1});
    }
    add_parts(parts, index, pattern);
  }
  return padded_to_whole_blocks(std::move(pattern));
}

RayPattern RayPattern::of_points(PixelOrder pixels, std::span<const SkyPoint> points) {
  RayPattern pattern{pixels, 0, points.size()};
  for (std::size_t index = 0; index < points.size(); ++index) {
    add_parts(std::array{PixelPart{points[index], 1}}, index, pattern);
  }
  return padded_to_whole_blocks(std::move(pattern));
}

}  // namespace slowlight
