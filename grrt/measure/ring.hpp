#pragma once

#include "grrt/products/sky_plane.hpp"

namespace slowlight {

/// As in Event Horizon Telescope Collaboration (2019, ApJL 875, L4), and ehtim's REx. Lengths are in uas.
struct Ring {
  double centre_east = kUnknown, centre_north = kUnknown;
  double diameter = kUnknown, width = kUnknown;
  double asymmetry = kUnknown;
  double orientation_rad = kUnknown;  ///< of its bright side, east of north

  // These take out a blur of that FWHM, to first order.
  double deblurred_diameter(double blur_uas) const;
  double deblurred_width(double blur_uas) const { return std::sqrt(std::max(width * width - square(blur_uas), 0.0)); }
};

/// The methods' lengths in uas suit M87* and Sgr A*. For a hole of another size on the sky, they are times this.
double sky_scale(const SourceScale& source);

/// All is NaN if the image has no dip in its middle.
Ring fit_ring(const SkyPlane& intensity, double scale);

}  // namespace slowlight
