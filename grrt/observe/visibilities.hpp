#pragma once

#include "grrt/observe/uv_data.hpp"
#include "grrt/products/stored_image.hpp"

namespace slowlight {

/// I, Q, U and V in Jy.
using Visibility = std::array<std::complex<double>, 4>;

/// The power of sinc along each axis.
enum class PixelShape : std::uint8_t { kPoint, kSquare, kTriangle };

/// The sum over the pixels of exp[+2 pi i (u east + v north)], about the hole, which is the sign of the EHT's files.
std::vector<Visibility> visibilities_of(const StoredImage& image, std::span<const UvPoint> points, PixelShape shape);

/// The factor by which the screen towards Sgr A* lowers the mean visibility (Johnson et al. 2018, ApJ 865, 104).
double scattering_kernel(const UvPoint& point, double frequency_hz);

}  // namespace slowlight
