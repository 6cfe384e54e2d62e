#pragma once

#include "base/table.hpp"
#include "grrt/products/polarimetry.hpp"

namespace slowlight {

/// The measures that a light curve has for each image.
struct Measures {
  Polarimetry polarimetry;
  double early_share;
  double mass_rate_msun_yr;

  static std::vector<std::string> heading();
  std::vector<Table::Cell> cells() const;
};

/// What the frames of one frequency add up to. They are added in order, so that the sums have the same bits always.
class MovieSummary {
 public:
  Measures add(const StoredImage& image, const RenderConfig& config);

  int frame_count() const { return frame_count_; }
  double peak_intensity() const { return peak_intensity_; }
  /// The means over the frames. Angles are those of the mean flux and of the mean beta_2.
  Measures mean_measures() const;
  /// Needs `keeps_pixels`.
  StoredImage mean_image() const;

  bool keeps_pixels = false;

 private:
  int frame_count_ = 0;
  double peak_intensity_ = 0;
  Measures sums_{};
  StoredImage scalar_sums_{};
  std::vector<double> pixel_sums_, depth_sums_;
};

std::vector<Measures> mean_measures(std::span<const MovieSummary> summaries);

}  // namespace slowlight
