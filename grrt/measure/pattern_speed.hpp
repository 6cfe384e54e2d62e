#pragma once

// Conroy et al. (2023, ApJ 951, 46).

#include "grrt/products/sky_plane.hpp"

namespace slowlight {

inline constexpr int kAzimuths = 180;
/// The blurred intensity around the shadow's edge, from north through east, in Jy / uas^2. NaN if the hole's size is
/// not known.
using Circle = std::array<float, kAzimuths>;

Circle sample_circle(const SkyPlane& intensity, const StoredImage& image);

/// Both arrays are [time][azimuth], at even times. They are empty for a movie that is too short.
struct Pattern {
  std::vector<double> cylinder;         ///< the logarithm, less the mean of each azimuth and of each time
  std::vector<double> autocorrelation;  ///< periodic, from no lag on
  double speed_deg_per_tg = kUnknown;   ///< positive if counter-clockwise
};

Pattern measure_pattern(std::span<const double> times_tg, std::span<const Circle> circles);

}  // namespace slowlight
