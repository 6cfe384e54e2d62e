#pragma once

#include <complex>
#include <span>
#include <vector>

#include "grrt/model/accretion.hpp"

namespace slowlight {

/// Values at rising times, in M.
struct TimeSeries {
  std::span<const double> times_tg;
  std::vector<double> values;

  double mean_step_tg() const {
    return (times_tg.back() - times_tg.front()) / static_cast<double>(times_tg.size() - 1);
  }
  /// As many values, at even times. It needs two.
  std::vector<double> resampled() const;
};

struct Curve {
  std::vector<double> x, y;
};

/// Of the values that are not NaN.
struct Scatter {
  explicit Scatter(std::span<const double> values);
  /// About a mean that is known. Angles wrap, if they have a period.
  Scatter(std::span<const double> values, double known_mean, double period);

  double mean, spread;
};

/// The standard deviation over the mean, in each whole window that has at least four frames.
std::vector<double> modulation_indices(const TimeSeries& flux, double window_tg);
/// The mean of [F(t + lag) - F(t)]^2, at lags up to half of the movie.
Curve structure_function(const TimeSeries& flux);
/// One-sided and tapered, against cycles per M. It integrates to the variance over the squared mean.
Curve power_spectrum(const TimeSeries& flux);

/// Ricarte et al. (2025). A positive rate is counter-clockwise, with Q to the right and U up.
struct Loops {
  double rate_deg_per_tg = kUnknown, clockwise_share = kUnknown;
};
Loops measure_loops(const TimeSeries& q, const TimeSeries& u);

}  // namespace slowlight
