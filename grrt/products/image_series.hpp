#pragma once

#include <map>

#include "grrt/products/stored_image.hpp"

namespace slowlight {

struct ImageEntry {
  std::filesystem::path path;
  StoredImage header;
};

/// By rounded frequency, and then by time and name.
using ImageSeries = std::map<double, std::vector<ImageEntry>>;

/// Each path is an image in ipole's layout, a folder of them, or an output folder.
ImageSeries find_images(std::span<const std::filesystem::path> paths);

/// Such as "3 images at 230 GHz".
std::string describe_series(const ImageSeries& series);
std::string describe_field(const std::filesystem::path& path, const StoredImage& image);
bool have_same_field(const StoredImage& a, const StoredImage& b);
bool have_same_viewpoint(const Pointing& a, const Pointing& b);
bool has_square_pixels(const StoredImage& image);

/// Throws unless the images have square pixels and one field, and each has a time of its own.
void require_one_movie(std::span<const ImageEntry> images);

}  // namespace slowlight
