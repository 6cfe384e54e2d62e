#pragma once

#include <array>
#include <span>
#include <vector>

namespace slowlight {

/// I, Q, U and V. A share of zero is NaN.
using StokesErrors = std::array<double, 4>;

/// The largest that is defined, or NaN.
double largest(std::span<const double> values);

/// Normalized root-mean-square errors of a series of images against a reference.
class Differences {
 public:
  /// Both are laid out as `Image::polarized`.
  void add(std::span<const float> image, std::span<const float> reference);

  /// Over all pixels of all images, each over its own norm.
  StokesErrors pooled() const;
  /// The same, each over the norm of I.
  StokesErrors shares_of_intensity() const;
  /// Of the images' sums of I.
  double integrated() const;
  const std::vector<StokesErrors>& by_image() const { return by_image_; }
  double worst_image() const;

 private:
  StokesErrors squares_{}, norms_{};
  double flux_squares_ = 0, flux_norm_ = 0;
  std::vector<StokesErrors> by_image_;
};

/// `part` / `whole`, or NaN if that is zero.
double share_of(double part, double whole);

}  // namespace slowlight
