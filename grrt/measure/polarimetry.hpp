#pragma once

#include <complex>

#include "grrt/products/sky_plane.hpp"

namespace slowlight {

struct SkyAnnulus {
  double inner_uas = 0, outer_uas = std::numeric_limits<double>::infinity();
};

/// The resolved measures of the Event Horizon Telescope Collaboration (2021, ApJL 910, L13). NaN for a dark image.
struct Polarimetry {
  double mean_linear, mean_circular;
  std::array<std::complex<double>, 3> beta;  ///< from m = 1: Palumbo et al. (2020, ApJ 894, 156), about the hole
};

/// The annulus applies to `beta`.
Polarimetry measure_polarimetry(const std::array<SkyPlane, 4>& stokes, const SkyAnnulus& annulus);

}  // namespace slowlight
