#pragma once

#include "base/files.hpp"
#include "grrt/products/stored_image.hpp"

namespace slowlight {

/// The largest size of each Panel's quantity.
using PanelPeaks = std::array<double, kPanelNames.size()>;

/// What all pictures of a movie share.
struct PictureSetting {
  PictureStyle style;
  double first_time_tg;
  PanelPeaks peaks = {};
};

/// As it would be drawn.
PanelPeaks peaks_of(StoredImage image, const PictureStyle& style);

/// A PNG with the style's panels side by side, a scale bar, the time and the flux.
Bytes draw_picture(StoredImage image, const PictureSetting& setting);

/// The memory that drawing one takes, with the image.
std::size_t picture_bytes(int width, int height, const PictureStyle& style);

}  // namespace slowlight
