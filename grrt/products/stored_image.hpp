#pragma once

#include <array>

#include "grrt/config/render_config.hpp"
#include "grrt/render/frame.hpp"

namespace slowlight {

/// How an image lies on the sky, beside its pixels and width.
struct Pointing {
  double height_uas = 0;
  double offset_x = 0, offset_y = 0;  ///< in pixels
  double position_angle_deg = 0, inclination_deg = 0, azimuth_deg = 0;
};

/// What turns an image and the fluid's fluxes into physical units. Another program's file may lack any of it.
struct SourceScale {
  double length_cm = kUnknown, distance_cm = kUnknown, mass_unit_g = kUnknown, spin = kUnknown;

  BlackHole hole() const { return {length_cm / BlackHole{1}.length_cm(), distance_cm / kCmPerMpc}; }
};

/// One frequency of a frame, with what its file says of it.
struct StoredImage {
  int width, height;
  double fov_uas;  ///< the width
  double frequency_hz, time_tg;
  double flux_scale;                 ///< Jansky per pixel for unit intensity
  std::vector<float> polarized;      ///< as in Image
  std::vector<float> optical_depth;  ///< this and the rest are left out when a file of another program is read
  double early_flux_jy = 0;
  Accretion accretion = {};
  SourceScale scale = {};
  int pixel_level = 0;       ///< as in Frame
  bool is_polarized = true;  ///< if not, only I is known, and the rest is zero
  bool is_average = false;
  std::string variant = {};  ///< in a comparison, what stood in for the input
  Pointing pointing = {};

  float stokes(std::size_t pixel, int which) const { return polarized[pixel * Image::kPolarizedValues + which]; }
  std::size_t pixel_count() const { return polarized.size() / Image::kPolarizedValues; }
  double pixel_uas() const { return fov_uas / width; }
  double mass_rate_g_s(double code_rate) const {
    return code_rate == 0 ? 0 : code_rate * scale.mass_unit_g / scale.hole().time_s();
  }
  /// I, Q, U and V
  std::array<double, 4> flux_jy() const;
};

/// The config that renders this image again: that of its run, without the other frames.
std::string config_of_image(RenderConfig config, const StoredImage& image);

double flux_scale(const BlackHole& hole, const CameraConfig& camera);

/// Sets its field, pointing and scales.
void label_image(const RenderConfig& config, double spin, StoredImage& image);

/// Takes the pixels out of `image`, but for its origins. Throws if they are not finite.
StoredImage take_image(const RenderConfig& config, double spin, Image& image, const Accretion& accretion,
                       double frequency_hz, double time_tg);

}  // namespace slowlight
