#pragma once

#include "grrt/products/measures.hpp"

namespace slowlight {

/// What the frames of one frequency add up to. They are added in order, so that the sums have the same bits always.
class MovieSummary {
 public:
  void add(const StoredImage& image, const Measures& measures);

  int frame_count() const { return frame_count_; }
  double peak_intensity() const { return peak_intensity_; }
  const Measures& mean_measures() const { return means_; }
  /// Needs `keeps_pixels`.
  StoredImage mean_image() const;

  bool keeps_pixels = false;

 private:
  int frame_count_ = 0;
  double peak_intensity_ = 0;
  Measures means_;
  StoredImage scalar_sums_{};
  std::vector<double> pixel_sums_, depth_sums_;
};

}  // namespace slowlight
