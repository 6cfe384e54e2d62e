#pragma once

#include "grrt/measure/measures.hpp"
#include "grrt/measure/pattern_speed.hpp"
#include "grrt/measure/time_series.hpp"

namespace slowlight {

/// All that is kept of one image. Several may be made at once.
struct MeasuredImage {
  MeasuredImage(const StoredImage& image, const MeasureSettings& settings);

  Measures measures;
  AmplitudeCuts cuts;
  Circle circle;
};

/// What the frames of one frequency add up to. They are added in order, so that the sums have the same bits always.
class MovieSummary {
 public:
  explicit MovieSummary(bool keeps_pixels = false) : keeps_pixels_(keeps_pixels) {}

  void add(const StoredImage& image, const MeasuredImage& measured);

  /// The first image, without its pixels.
  const StoredImage& header() const { return header_; }
  int frame_count() const { return static_cast<int>(times_tg_.size()); }
  const std::vector<double>& times_tg() const { return times_tg_; }
  const std::vector<Measures>& frames() const { return frames_; }
  TimeSeries series(std::string_view column) const;
  Scatter scatter(std::string_view column) const;
  const std::vector<Circle>& circles() const { return circles_; }
  double peak_intensity() const { return peak_intensity_; }
  /// It must keep its pixels.
  StoredImage mean_image() const;
  /// The means over the frames, and the standard deviations.
  std::pair<AmplitudeCuts, AmplitudeCuts> amplitudes() const;

  /// Comes after the last frame. `partner` is the summary of another frequency, or null.
  void complete(const MovieSummary* partner);
  const Measures& mean_measures() const { return means_; }

 private:
  bool keeps_pixels_;
  StoredImage header_{};
  std::vector<double> times_tg_;
  std::vector<Measures> frames_;
  std::vector<Circle> circles_;
  Measures means_;
  double peak_intensity_ = 0;
  double early_flux_sum_ = 0;
  Accretion accretion_sum_;
  AmplitudeCuts amplitude_sums_, amplitude_squares_;
  std::vector<double> pixel_sums_, depth_sums_;
};

/// That of the nearest other frequency, by ratio. Null if there is none.
const MovieSummary* partner_of(const MovieSummary& summary, std::span<const MovieSummary> all);
void complete_summaries(std::span<MovieSummary> summaries);

}  // namespace slowlight
