#pragma once

// What a sample of pixels tells of a whole image. Each image here is a list of the sample's pixels.

#include "grrt/render/frame.hpp"
#include "grrt/render/pixel_sample.hpp"

namespace slowlight {

/// The root mean square of I. One ray that happens on a small bright spot does not count for more than the next.
double typical_brightness(const PixelSample& sample, const Image& image);

/// How many of the sample's pixels share its norm of I. Pixels that stand for themselves alone leave no doubt, so if
/// they have the light, it is infinite.
double witness_count(const PixelSample& sample, const Image& image);

/// In I, Q, U and V, as shares of the norm of I.
struct SampledErrors {
  std::array<double, 4> likely;
  std::array<double, 4> upper;  ///< with twice the uncertainty of the sample
};
SampledErrors sampled_errors(const PixelSample& sample, const Image& image, const Image& truth);

/// More than Faraday rotation can change Q and U if the frequency changes by this share.
double most_faraday_change(const PixelSample& sample, const Image& image, double frequency_share);

}  // namespace slowlight
