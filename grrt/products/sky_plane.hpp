#pragma once

#include "grrt/products/stored_image.hpp"

namespace slowlight {

/// Evenly spaced points along one axis of the sky, in uas from the hole.
struct SkyAxis {
  double first, step;
  int count;

  static SkyAxis centred(double step, int count) { return {-0.5 * (count - 1) * step, step, count}; }
  double at(int index) const { return first + index * step; }
  double index_of(double place) const { return (place - first) / step; }
};

/// To the west, and to the north.
std::pair<SkyAxis, SkyAxis> axes_of(const StoredImage& image);

/// One Stokes parameter in Jy for each point, as [west][north].
struct SkyPlane {
  SkyAxis west, north;
  std::vector<float> values = std::vector<float>(static_cast<std::size_t>(west.count) * north.count);

  static SkyPlane of(const StoredImage& image, int stokes);

  const float* column(int x) const { return &values[static_cast<std::size_t>(x) * north.count]; }
  float* column(int x) { return &values[static_cast<std::size_t>(x) * north.count]; }
  /// Bilinear. The sky beyond the plane is dark.
  float at(double west_uas, double north_uas) const;
};

/// Convolves it with a circular Gaussian, and gives the result on other axes.
SkyPlane blurred(const SkyPlane& plane, double fwhm_uas, const SkyAxis& west, const SkyAxis& north);
/// On axes that are wide enough to lose no light.
SkyPlane blurred_whole(SkyPlane plane, double fwhm_uas);
/// I, Q, U and V, within the image's own field.
StoredImage blurred(StoredImage image, double fwhm_uas);

}  // namespace slowlight
