#include "grrt/measure/time_series.hpp"

#include <algorithm>
#include <map>
#include <numbers>

#include "base/ranges.hpp"
#include "grrt/measure/fourier.hpp"
#include "grrt/model/physics.hpp"

namespace slowlight {
namespace {

constexpr std::size_t kFewestFrames = 4;

double defined_mean(std::span<const double> values) {
  double sum = 0;
  double count = 0;
  for (const double value : values) {
    sum += std::isnan(value) ? 0 : value;
    count += std::isnan(value) ? 0 : 1;
  }
  return sum / count;
}

/// The values in each whole stretch of that length, from the first time on. The last frame lasts for one step.
std::map<double, std::vector<double>> in_windows(const TimeSeries& series, double window_tg) {
  const auto place = [&](double time_tg) { return std::floor((time_tg - series.times_tg[0]) / window_tg + 1e-9); };
  const double whole = place(series.times_tg.back() + series.mean_step_tg());
  std::map<double, std::vector<double>> windows;
  for (std::size_t frame = 0; frame < series.values.size() && place(series.times_tg[frame]) < whole; ++frame) {
    windows[place(series.times_tg[frame])].push_back(series.values[frame]);
  }
  return windows;
}

}  // namespace

std::vector<double> TimeSeries::resampled() const {
  std::vector<double> even(values.size());
  for (std::size_t index = 0, later = 1; index < even.size(); ++index) {
    const double time_tg = times_tg.front() + static_cast<double>(index) * mean_step_tg();
    while (later + 1 < values.size() && times_tg[later] < time_tg) {
      ++later;
    }
    even[index] = std::lerp(values[later - 1], values[later],
                            (time_tg - times_tg[later - 1]) / (times_tg[later] - times_tg[later - 1]));
  }
  return even;
}

Scatter::Scatter(std::span<const double> values) : Scatter(values, defined_mean(values), 0) {}

Scatter::Scatter(std::span<const double> values, double known_mean, double period)
    : mean(known_mean), spread(std::sqrt(defined_mean(transformed(values, [&](double value) {
        return square(period > 0 ? std::remainder(value - known_mean, period) : value - known_mean);
      })))) {}

std::vector<double> modulation_indices(const TimeSeries& flux, double window_tg) {
  std::vector<double> indices;
  for (const auto& [window, values] : in_windows(flux, window_tg)) {
    if (const Scatter scatter(values); values.size() >= kFewestFrames) {
      indices.push_back(scatter.spread / scatter.mean);
    }
  }
  return indices;
}

Curve structure_function(const TimeSeries& flux) {
  Curve curve;
  const std::vector<double> even = flux.values.size() > 1 ? flux.resampled() : flux.values;
  for (std::size_t lag = 1; lag <= even.size() / 2; lag += 1 + lag / 16) {
    double sum = 0;
    for (std::size_t frame = lag; frame < even.size(); ++frame) {
      sum += square(even[frame] - even[frame - lag]);
    }
    curve.x.push_back(static_cast<double>(lag) * flux.mean_step_tg());
    curve.y.push_back(sum / static_cast<double>(even.size() - lag));
  }
  return curve;
}

Curve power_spectrum(const TimeSeries& flux) {
  const std::size_t count = flux.values.size();
  if (count < kFewestFrames) {
    return {};
  }
  const std::vector<double> even = flux.resampled();
  const double mean = defined_mean(even);
  std::vector<std::complex<double>> values(count);
  double taper_power = 0;
  for (std::size_t frame = 0; frame < count; ++frame) {
    const double hann =
        square(std::sin(std::numbers::pi * (static_cast<double>(frame) + 0.5) / static_cast<double>(count)));
    values[frame] = hann * (even[frame] / mean - 1);
    taper_power += hann * hann;
  }
  fourier_transform(values, count);
  Curve curve;
  for (std::size_t cycles = 1; cycles <= count / 2; ++cycles) {
    curve.x.push_back(static_cast<double>(cycles) / static_cast<double>(count) / flux.mean_step_tg());
    curve.y.push_back((2 * cycles == count ? 1 : 2) * flux.mean_step_tg() * std::norm(values[cycles]) / taper_power);
  }
  return curve;
}

/// (Q' U'' - U' Q'') / (Q'^2 + U'^2) is the rate at which the path's heading turns.
Loops measure_loops(const TimeSeries& q, const TimeSeries& u) {
  constexpr double kFastestDegPerTg = 72;
  constexpr double kSegmentTg = 25;
  constexpr double kLongestStepTg = 10.01;  // or a loop could turn too far between frames to be followed
  if (q.values.size() < kFewestFrames || q.mean_step_tg() > kLongestStepTg) {
    return {};
  }
  const auto stride = [&](std::size_t to) {
    return std::complex(q.values[to] - q.values[to - 1], u.values[to] - u.values[to - 1]);
  };
  TimeSeries rates{q.times_tg, std::vector(q.values.size(), kUnknown)};
  double turned_deg = 0;
  double elapsed_tg = 0;
  for (std::size_t frame = 1; frame + 1 < q.values.size(); ++frame) {
    const std::complex<double> turn = stride(frame + 1) * std::conj(stride(frame));
    const double step_tg = (q.times_tg[frame + 1] - q.times_tg[frame - 1]) / 2;
    if (const double rate = std::arg(turn) * kDegreesPerRadian / step_tg;
        turn != 0.0 && std::abs(rate) <= kFastestDegPerTg) {
      rates.values[frame] = rate;
      turned_deg += rate * step_tg;
      elapsed_tg += step_tg;
    }
  }
  return {turned_deg / elapsed_tg, defined_mean(transformed(in_windows(rates, kSegmentTg), [](const auto& segment) {
            const double rate = defined_mean(segment.second);
            return std::isnan(rate) ? rate : rate < 0 ? 1.0 : 0.0;
          }))};
}

}  // namespace slowlight
