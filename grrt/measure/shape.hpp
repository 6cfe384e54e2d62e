#pragma once

#include "grrt/products/sky_plane.hpp"

namespace slowlight {

/// From the first and second moments of I. Lengths are in uas, and the axes are FWHMs.
struct Size {
  double centroid_east, centroid_north, major, minor;
  double angle_rad;  ///< of the major axis, east of north
};

Size measure_size(const SkyPlane& intensity);

/// Visibility amplitudes in Jy, towards north, north-east, east and south-east.
struct AmplitudeCuts {
  static constexpr double kStepGlambda = 0.2;
  static constexpr int kPoints = 51;

  explicit AmplitudeCuts(const SkyPlane& intensity);
  AmplitudeCuts() = default;

  // The two parts of the null test of the Event Horizon Telescope Collaboration (2022, ApJL 930, L16).
  /// Of all local minima, the one nearest 3 Glambda.
  double null_glambda() const;
  /// The largest of the directions' medians from 6 to 8 Glambda, over the flux.
  double long_baseline_share() const;

  std::array<std::array<double, kPoints>, 4> amplitudes{};
};

}  // namespace slowlight
