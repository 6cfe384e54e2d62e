#pragma once

#include <functional>
#include <vector>

#include "grrt/render/resident_window.hpp"

namespace slowlight {

/// What was measured of an image's errors as it was made.
struct ImageErrors {
  std::array<double, 4> steps{};  ///< in I, Q, U and V, as shares of the norm of I
  double polarized_limit = 0;     ///< to which Q, U and V were held
  double pixels = 0;              ///< in the flux, as a share of it
  double frozen_share = 0;        ///< of the flux: emitted or absorbed beyond the slow radius
  double flux = 0;                ///< the integral of I, over areas in M^2
};

/// One layer of a frame. Pixels are ordered as in ipole: x from east to west, and within it y from south to north.
struct Image {
  static constexpr int kPolarizedValues = 5;

  /// For each pixel I, Q, U and V in erg / (s cm^2 Hz sr), then the Faraday depth.
  std::vector<float> polarized;
  std::vector<float> optical_depth;
  /// The part of I that left its plasma earlier than the largest delay.
  std::vector<float> early_intensity;
  /// For each pixel its `OriginPlane`s, if they were asked for. Intensities are as above, and the plasma is in cgs.
  std::vector<float> origins;
  ImageErrors errors = {};
  double flux_scatter = 0;  ///< see pixel_error.hpp
};

/// What one view shows at one time.
struct Frame {
  int index = 0;
  std::vector<Image> images;  ///< of the input and then each variant, by model and then frequency
  Accretion accretion;
  std::vector<CapturedSample> samples = {};  ///< if the view captures them
  double sample_count = 0;
  int pixel_level = 0;  ///< to which `supersample: auto` refined it
};

/// Takes one frame of each view.
using FrameSink = std::function<void(std::vector<Frame>&&)>;

}  // namespace slowlight
