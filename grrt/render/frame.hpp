#pragma once

#include <vector>

#include "grrt/render/resident_window.hpp"

namespace slowlight {

/// One frequency of a frame. Pixels are ordered as in ipole: x from east to west, and within it y from south to north.
struct Image {
  static constexpr int kPolarizedValues = 5;

  /// For each pixel I, Q, U and V in erg / (s cm^2 Hz sr), then the Faraday depth.
  std::vector<float> polarized;
  std::vector<float> optical_depth;
  /// The part of I that left its plasma earlier than the largest delay.
  std::vector<float> early_intensity;
};

struct Frame {
  int index = 0;
  std::vector<Image> images;  ///< in the order of the config's frequencies
  Accretion accretion;
};

}  // namespace slowlight
