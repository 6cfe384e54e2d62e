#include "grrt/camera/pixel_sample.hpp"

#include <algorithm>

#include "grrt/render/frame.hpp"

namespace slowlight {
namespace {

/// The shift from row to row that keeps the points of one in `period` farthest apart.
std::int64_t best_row_shift(std::int64_t period) {
  const auto reach = static_cast<std::int64_t>(2 * std::sqrt(period));
  std::pair<std::int64_t, std::int64_t> best{0, 0};
  for (std::int64_t shift = 1; shift <= std::min(period / 2, 4 * reach); ++shift) {
    std::int64_t nearest2 = period * period;
    for (std::int64_t rows = 1; rows <= reach; ++rows) {
      const std::int64_t across = rows * shift % period;
      nearest2 = std::min(nearest2, square(rows) + square(std::min(across, period - across)));
    }
    best = std::max(best, {nearest2, shift});
  }
  return best.second;
}

/// Adds one in `period` of the pixels for which `is_inside` holds.
template <class Region>
void add_lattice(const CameraConfig& camera, std::int64_t period, const Region& is_inside, PixelSample& sample) {
  const std::int64_t shift = best_row_shift(period);
  std::vector<Pixel> pixels;
  for (int y = 0; y < camera.height; ++y) {
    for (std::int64_t x = y * shift % period; x < camera.width; x += period) {
      if (is_inside(static_cast<int>(x), y)) {
        pixels.push_back({static_cast<int>(x), y});
      }
    }
  }
  const auto strip_rows = static_cast<int>(3 * std::sqrt(period));
  std::ranges::sort(pixels, {}, [&](Pixel pixel) { return std::array{pixel.y / strip_rows, pixel.x, pixel.y}; });
  sample.pixels.insert(sample.pixels.end(), pixels.begin(), pixels.end());
  sample.weights.resize(sample.pixels.size(), static_cast<float>(period));
}

}  // namespace

PixelSample PixelSample::of(const CameraConfig& camera, std::size_t count) {
  constexpr double kInnerRadiusRg = 8;
  const double radius2 = square(kInnerRadiusRg / camera.fov_rg * camera.width);
  const auto is_inner = [&](int x, int y) {
    return square(x + camera.offset_x - 0.5 * (camera.width - 1)) +
               square(y + camera.offset_y - 0.5 * (camera.height - 1)) <
           radius2;
  };
  std::int64_t inner = 0;
  for (int y = 0; y < camera.height; ++y) {
    for (int x = 0; x < camera.width; ++x) {
      inner += is_inner(x, y) ? 1 : 0;
    }
  }
  const std::int64_t outer = std::int64_t{camera.width} * camera.height - inner;
  const auto wanted = static_cast<std::int64_t>(count);
  PixelSample sample;
  add_lattice(camera, std::max<std::int64_t>(3 * inner / (2 * wanted), 1), is_inner, sample);
  const std::int64_t left = std::max(wanted - std::ssize(sample.pixels), wanted / 3);
  add_lattice(camera, std::max<std::int64_t>(outer / left, 1), [&](int x, int y) { return !is_inner(x, y); }, sample);
  return sample;
}

std::vector<float> PixelSample::taken_from(std::span<const float> image, int height) const {
  std::vector<float> values;
  for (const Pixel pixel : pixels) {
    const float* first = &image[(static_cast<std::size_t>(pixel.x) * height + pixel.y) * Image::kPolarizedValues];
    values.insert(values.end(), first, first + Image::kPolarizedValues);
  }
  return values;
}

double PixelSample::sum_of_intensity(std::span<const float> values) const {
  double sum = 0;
  for (std::size_t pixel = 0; pixel < weights.size(); ++pixel) {
    sum += double{weights[pixel]} * values[pixel * Image::kPolarizedValues];
  }
  return sum;
}

std::vector<float> PixelSample::for_norms(std::vector<float> values) const {
  for (std::size_t at = 0; at < values.size(); ++at) {
    values[at] *= std::sqrt(weights[at / Image::kPolarizedValues]);
  }
  return values;
}

}  // namespace slowlight
