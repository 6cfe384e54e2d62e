#pragma once

#include "base/files.hpp"
#include "grrt/products/stored_image.hpp"

namespace slowlight {

/// A PNG of Stokes I with polarization ticks, a scale bar, the time and the flux. `peak_intensity` is white.
Bytes draw_picture(const StoredImage& image, double peak_intensity);

/// The memory that drawing one takes, with the image.
std::size_t picture_bytes(int width, int height);

}  // namespace slowlight
