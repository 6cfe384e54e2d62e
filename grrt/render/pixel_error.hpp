#pragma once

// Estimates how far an image's flux is from that with unlimited pixels, from the image's own rays.
//
// For the corners of a square of rays, a - b - c + d vanishes on any slope, and for features that the rays do not
// resolve it scatters as much as their sum does. The sum of its squares is the flux's scatter.

#include "grrt/render/camera/ray_pattern.hpp"
#include "grrt/render/frame.hpp"

namespace slowlight {

/// `intensities` are those of `shares`, in `unit`s. Four in a row do as well as a square.
void add_scatter_within_pixels(const float* intensities, float unit, std::span<const RayPattern::Share> shares,
                               Image& image);

struct PixelError {
  double flux;                  ///< the sum of I
  std::optional<double> share;  ///< nothing if the rays are too few to tell
};
PixelError pixel_error(const Image& image, const RayPattern& pattern);

}  // namespace slowlight
