#include "grrt/render/sampled_errors.hpp"

#include <algorithm>
#include <limits>

namespace slowlight {
namespace {

template <class Term>
double weighted_sum(const PixelSample& sample, const Term& term) {
  double sum = 0;
  for (std::size_t pixel = 0; pixel < sample.weights.size(); ++pixel) {
    sum += sample.weights[pixel] * term(pixel);
  }
  return sum;
}

/// The variance of that sum.
template <class Term>
double sampling_variance(const PixelSample& sample, const Term& term) {
  return weighted_sum(sample, [&](std::size_t pixel) { return (sample.weights[pixel] - 1) * square(term(pixel)); });
}

double value(const Image& image, std::size_t pixel, int which = 0) {
  return image.polarized[pixel * Image::kPolarizedValues + which];
}

double squared_norm(const PixelSample& sample, const Image& image) {
  return weighted_sum(sample, [&](std::size_t pixel) { return square(value(image, pixel)); });
}

}  // namespace

double typical_brightness(const PixelSample& sample, const Image& image) {
  std::vector<double> terms(std::max<std::size_t>(sample.weights.size(), 2));
  for (std::size_t pixel = 0; pixel < sample.weights.size(); ++pixel) {
    terms[pixel] = sample.weights[pixel] * square(std::max(value(image, pixel), 0.0));
  }
  std::partial_sort(terms.begin(), terms.begin() + 2, terms.end(), std::greater());
  terms[0] = sample.weights.size() > 1 ? terms[1] : terms[0];
  return std::sqrt(std::reduce(terms.begin(), terms.end()) / weighted_sum(sample, [](std::size_t) { return 1; }));
}

double witness_count(const PixelSample& sample, const Image& image) {
  if (std::ranges::max(sample.weights) == 1) {
    return std::numeric_limits<double>::infinity();
  }
  const double norm2 = squared_norm(sample, image);
  return norm2 > 0 ? 1 / sampling_variance(sample, [&](std::size_t at) { return square(value(image, at)) / norm2; })
                   : 0;
}

SampledErrors sampled_errors(const PixelSample& sample, const Image& image, const Image& truth) {
  // Where the truth is dark, any light at all is an error of one.
  const double norm2 = std::max({squared_norm(sample, truth), squared_norm(sample, image), 1e-100});
  SampledErrors errors{};
  for (int which = 0; which < 4; ++which) {
    const auto term = [&](std::size_t at) { return square(value(image, at, which) - value(truth, at, which)) / norm2; };
    const double error2 = weighted_sum(sample, term);
    errors.likely[which] = std::sqrt(error2);
    errors.upper[which] = std::sqrt(error2 + 2 * std::sqrt(sampling_variance(sample, term)));
  }
  return errors;
}

double most_faraday_change(const PixelSample& sample, const Image& image, double frequency_share) {
  constexpr int kDepth = 4;
  const double change2 = weighted_sum(sample, [&](std::size_t pixel) {
    return square(std::min(2 * frequency_share * value(image, pixel, kDepth), 1.0) * value(image, pixel));
  });
  return std::sqrt(change2 / std::max(squared_norm(sample, image), 1e-100));
}

}  // namespace slowlight
