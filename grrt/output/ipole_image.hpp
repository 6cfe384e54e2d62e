#pragma once

#include "codec/io/files.hpp"
#include "grrt/config/render_config.hpp"
#include "grrt/render/frame.hpp"

namespace slowlight {

/// Jansky per pixel for unit intensity.
double flux_scale(const RenderConfig& config);
/// I, Q, U and V summed over the pixels, in units of intensity.
std::array<double, 4> stokes_sums(const std::vector<float>& polarized);

/// The bytes of an HDF5 file in ipole's layout.
Bytes ipole_file(const RenderConfig& config, const Simulation& simulation, const Frame& frame, std::size_t frequency,
                 double time_tg);

/// What can be read back from any file in ipole's layout.
struct StoredImage {
  int width, height;
  double fov_uas;  ///< the width
  double frequency_hz, time_tg, flux_scale;
  std::vector<float> polarized;  ///< as in Image
};

bool is_image_file(const std::filesystem::path& path);
StoredImage read_image(const std::filesystem::path& path);

}  // namespace slowlight
