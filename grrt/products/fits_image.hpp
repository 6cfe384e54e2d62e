#pragma once

#include "base/files.hpp"
#include "grrt/products/stored_image.hpp"

namespace slowlight {

/// A cube of right ascension, declination, one frequency and I, Q, U and V, in Jy per pixel.
Bytes fits_file(const RenderConfig& config, const StoredImage& image);

}  // namespace slowlight
