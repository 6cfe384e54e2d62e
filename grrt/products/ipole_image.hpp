#pragma once

#include "base/files.hpp"
#include "grrt/products/stored_image.hpp"

namespace slowlight {

/// The bytes of an HDF5 file in ipole's layout. `origins` are those of Image. `digest` stands for all that the image
/// was made from.
Bytes ipole_file(const RenderConfig& config, const Simulation& simulation, const StoredImage& image,
                 std::span<const float> origins, const std::string& digest);

bool is_image_file(const std::filesystem::path& path);
/// Reads any image in ipole's layout: `pol`, or `unpol` if that is all that it has.
StoredImage read_image(const std::filesystem::path& path);
/// The same without its pixels.
StoredImage read_image_header(const std::filesystem::path& path);
/// Prefers `unpol`, which in ipole's files differs from the I of `pol`.
StoredImage read_unpolarized_image(const std::filesystem::path& path);
/// Empty if the file is absent, damaged or not ours.
std::string digest_of_image(const std::filesystem::path& path);

}  // namespace slowlight
