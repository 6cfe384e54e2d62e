#include "grrt/measure/pattern_speed.hpp"

#include <algorithm>
#include <deque>
#include <numbers>
#include <numeric>

#include "base/ranges.hpp"
#include "grrt/measure/fourier.hpp"
#include "grrt/measure/ring.hpp"
#include "grrt/measure/time_series.hpp"

namespace slowlight {
namespace {

using Spectrum = std::vector<std::complex<double>>;

/// Also swaps the two axes, of which the second has that length.
Spectrum transformed_rows(Spectrum values, std::size_t length) {
  fourier_transform(values, length);
  Spectrum swapped(values.size());
  for (std::size_t at = 0; at < values.size(); ++at) {
    swapped[at % length * (values.size() / length) + at / length] = values[at];
  }
  return swapped;
}

std::vector<double> cylinder_of(std::span<const double> times_tg, std::span<const Circle> circles) {
  float brightest = 0;
  std::ranges::for_each(circles,
                        [&](const Circle& circle) { brightest = std::max(brightest, std::ranges::max(circle)); });
  // The far side of a lone spot is dark, and the logarithm of its rounding errors would swamp the rest.
  const double darkest = 1e-3 * brightest;
  std::vector<double> cylinder(circles.size() * kAzimuths);
  for (int azimuth = 0; azimuth < kAzimuths; ++azimuth) {
    const auto level = [&](const Circle& circle) { return std::log(std::max<double>(circle[azimuth], darkest)); };
    const std::vector<double> levels = TimeSeries{times_tg, transformed(circles, level)}.resampled();
    const double mean = Scatter(levels).mean;
    for (std::size_t frame = 0; frame < levels.size(); ++frame) {
      cylinder[frame * kAzimuths + azimuth] = levels[frame] - mean;
    }
  }
  for (auto row = cylinder.begin(); row != cylinder.end(); row += kAzimuths) {
    const double mean = std::accumulate(row, row + kAzimuths, 0.0) / kAzimuths;
    std::for_each(row, row + kAzimuths, [&](double& value) { value -= mean; });
  }
  return cylinder;
}

/// The power of a real array is even, so its forward transform is the inverse too.
std::vector<double> autocorrelation_of(const std::vector<double>& cylinder) {
  const auto in_both_axes = [&](Spectrum values) {
    return transformed_rows(transformed_rows(std::move(values), kAzimuths), cylinder.size() / kAzimuths);
  };
  Spectrum values = in_both_axes({cylinder.begin(), cylinder.end()});
  std::ranges::for_each(values, [](std::complex<double>& value) { value = std::norm(value); });
  values = in_both_axes(std::move(values));
  return transformed(values, [&](std::complex<double> value) { return value.real() / values[0].real(); });
}

/// In azimuths for each frame, from the second moments of the peak at no lag. It may wind round the cylinder.
double slope_of_peak(const std::vector<double>& correlation) {
  const auto frames = static_cast<int>(correlation.size() / kAzimuths);
  // One wave alone has a spread of 0.7, so that three spreads would leave nothing. And the peak must reach the next
  // frame.
  const double in_next_frame = std::ranges::max(std::span(correlation).subspan(kAzimuths, kAzimuths));
  if (!(in_next_frame > 0.5)) {
    return kUnknown;
  }
  const double threshold = std::min({3 * Scatter(correlation).spread, 0.8, 0.8 * in_next_frame});
  std::vector<bool> is_taken(correlation.size());
  double mixed = 0;
  double squared = 0;
  for (std::deque<std::array<int, 2>> pending{{0, 0}}; !pending.empty(); pending.pop_front()) {
    const auto [lag, turn] = pending.front();
    const std::size_t at =
        static_cast<std::size_t>((lag + frames) % frames) * kAzimuths + (turn % kAzimuths + kAzimuths) % kAzimuths;
    if (2 * std::abs(lag) < frames && !is_taken[at] && correlation[at] > threshold) {
      is_taken[at] = true;
      mixed += correlation[at] * lag * turn;
      squared += correlation[at] * lag * lag;
      pending.insert(pending.end(), {{lag + 1, turn}, {lag - 1, turn}, {lag, turn + 1}, {lag, turn - 1}});
    }
  }
  return mixed / squared;
}

}  // namespace

Circle sample_circle(const SkyPlane& intensity, const StoredImage& image) {
  Circle circle;
  const double uas_per_rg = image.scale.hole().uas_per_rg();
  if (!(uas_per_rg > 0 && std::isfinite(uas_per_rg))) {
    circle.fill(static_cast<float>(kUnknown));
    return circle;
  }
  const SkyAxis axis = SkyAxis::centred(uas_per_rg / 8, 121);
  const double blur_uas = std::max(20 * sky_scale(image.scale), 2 * intensity.west.step);
  const SkyPlane smooth = blurred(intensity, blur_uas, axis, axis);
  // With its axis to the north, a prograde hole recedes on the west, and its shadow lies that way.
  const double spin = std::isnan(image.scale.spin) ? 0 : image.scale.spin;
  const std::complex<double> centre = 2 * spin * std::sin(image.pointing.inclination_deg / kDegreesPerRadian) *
                                      std::polar(1.0, image.pointing.position_angle_deg / kDegreesPerRadian);
  for (int azimuth = 0; azimuth < kAzimuths; ++azimuth) {
    const std::complex<double> place =
        uas_per_rg * (centre + std::polar(std::sqrt(27.0), std::numbers::pi * (0.5 + 2.0 * azimuth / kAzimuths)));
    circle[azimuth] = static_cast<float>(smooth.at(place.real(), place.imag()) / square(axis.step));
  }
  return circle;
}

Pattern measure_pattern(std::span<const double> times_tg, std::span<const Circle> circles) {
  if (constexpr std::size_t kShortestMovie = 8; circles.size() < kShortestMovie || std::isnan(circles[0][0])) {
    return {};
  }
  Pattern pattern{cylinder_of(times_tg, circles)};
  pattern.autocorrelation = autocorrelation_of(pattern.cylinder);
  pattern.speed_deg_per_tg =
      slope_of_peak(pattern.autocorrelation) * 360 / kAzimuths / TimeSeries{times_tg}.mean_step_tg();
  return pattern;
}

}  // namespace slowlight
