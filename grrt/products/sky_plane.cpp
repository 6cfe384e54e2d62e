#include "grrt/products/sky_plane.hpp"

#include <algorithm>
#include <numbers>

namespace slowlight {
namespace {

/// Beyond this many sigmas, a Gaussian has 7e-6 of its light.
constexpr double kReach = 4.5;

double sigma_of(double fwhm) { return fwhm / std::sqrt(8 * std::numbers::ln2); }

SkyPlane transposed(const SkyPlane& plane) {
  SkyPlane result{plane.north, plane.west};
  for (int x = 0; x < plane.west.count; ++x) {
    for (int y = 0; y < plane.north.count; ++y) {
      result.column(y)[x] = plane.column(x)[y];
    }
  }
  return result;
}

/// Spreads each column over those of `target`. However narrow the Gaussian, its samples sum to one.
SkyPlane spread_along_first_axis(const SkyPlane& plane, double sigma, const SkyAxis& target) {
  const double spacing = plane.west.step;
  const double reach = kReach * sigma + spacing / 2;
  const auto gaussian = [&](double distance) { return std::exp(-0.5 * square(distance / sigma)); };
  double sum = std::sqrt(2 * std::numbers::pi) * sigma / spacing;
  if (sigma < spacing) {
    sum = 1;
    for (int offset = 1; offset <= kReach + 1; ++offset) {
      sum += 2 * gaussian(offset * spacing);
    }
  }
  SkyPlane result{target, plane.north};
  for (int x = 0; x < target.count; ++x) {
    const auto end_at = [&](double place) {
      return static_cast<int>(std::clamp<double>(std::ceil(plane.west.index_of(place)), 0, plane.west.count));
    };
    float* to = result.column(x);
    for (int source = end_at(target.at(x) - reach), end = end_at(target.at(x) + reach); source < end; ++source) {
      const double distance = plane.west.at(source) - target.at(x);
      const auto weight = static_cast<float>(gaussian(std::abs(distance) < 1e-9 * spacing ? 0 : distance) / sum *
                                             target.step / spacing);
      const float* from = plane.column(source);
      for (int y = 0; y < plane.north.count; ++y) {
        to[y] += weight * from[y];
      }
    }
  }
  return result;
}

SkyAxis widened(const SkyAxis& axis, double margin, double step) {
  const auto added = static_cast<int>(std::ceil(margin / step));
  const auto inside = static_cast<int>(std::lround((axis.count - 1) * axis.step / step));
  return {axis.first - added * step, step, inside + 1 + 2 * added};
}

}  // namespace

std::pair<SkyAxis, SkyAxis> axes_of(const StoredImage& image) {
  const auto axis = [&](int count, double offset) {
    return SkyAxis{(offset - 0.5 * (count - 1)) * image.pixel_uas(), image.pixel_uas(), count};
  };
  return {axis(image.width, image.pointing.offset_x), axis(image.height, image.pointing.offset_y)};
}

SkyPlane SkyPlane::of(const StoredImage& image, int stokes) {
  SkyPlane plane{axes_of(image).first, axes_of(image).second};
  for (std::size_t pixel = 0; pixel < plane.values.size(); ++pixel) {
    plane.values[pixel] = static_cast<float>(image.stokes(pixel, stokes) * image.flux_scale);
  }
  return plane;
}

float SkyPlane::at(double west_uas, double north_uas) const {
  const double x = west.index_of(west_uas);
  const double y = north.index_of(north_uas);
  if (!(x >= 0 && x <= west.count - 1 && y >= 0 && y <= north.count - 1)) {
    return 0;
  }
  const auto left = static_cast<int>(x);
  const auto low = static_cast<int>(y);
  const auto along = [&](const float* line) {
    return line[low] + (y - low) * (line[std::min(low + 1, north.count - 1)] - line[low]);
  };
  const double first = along(column(left));
  return static_cast<float>(first + (x - left) * (along(column(std::min(left + 1, west.count - 1))) - first));
}

SkyPlane blurred(const SkyPlane& plane, double fwhm_uas, const SkyAxis& west, const SkyAxis& north) {
  const double sigma = sigma_of(fwhm_uas);
  if (sigma < 3 * plane.west.step) {
    return transposed(spread_along_first_axis(transposed(spread_along_first_axis(plane, sigma, west)), sigma, north));
  }
  // Two Gaussians make one. Between them, points sigma / 2 apart lose under 1e-8, so the cost is that of a small blur.
  const double half = sigma / std::numbers::sqrt2;
  const auto coarse = [&](const SkyAxis& axis) { return widened(axis, kReach * half + sigma / 2, sigma / 2); };
  SkyPlane result = transposed(spread_along_first_axis(plane, half, coarse(plane.west)));
  result = spread_along_first_axis(spread_along_first_axis(result, half, coarse(plane.north)), half, north);
  return spread_along_first_axis(transposed(result), half, west);
}

SkyPlane blurred_whole(SkyPlane plane, double fwhm_uas) {
  if (fwhm_uas <= 0) {
    return plane;
  }
  // A blur as wide as the image needs no more points than the image has.
  const double margin = kReach * sigma_of(fwhm_uas);
  const double step = std::max(plane.west.step, margin / std::max({plane.west.count, plane.north.count, 64}));
  return blurred(plane, fwhm_uas, widened(plane.west, margin, step), widened(plane.north, margin, step));
}

StoredImage blurred(StoredImage image, double fwhm_uas) {
  for (int stokes = 0; stokes < 4 && fwhm_uas > 0; ++stokes) {
    const SkyPlane sharp = SkyPlane::of(image, stokes);
    const SkyPlane smooth = blurred(sharp, fwhm_uas, sharp.west, sharp.north);
    for (std::size_t pixel = 0; pixel < smooth.values.size(); ++pixel) {
      image.polarized[pixel * Image::kPolarizedValues + stokes] =
          static_cast<float>(smooth.values[pixel] / image.flux_scale);
    }
  }
  return image;
}

}  // namespace slowlight
