#include "grrt/measure/shape.hpp"

#include <algorithm>
#include <complex>
#include <numbers>

namespace slowlight {

Size measure_size(const SkyPlane& intensity) {
  double flux = 0;
  double x = 0;
  double y = 0;
  double xx = 0;
  double xy = 0;
  double yy = 0;
  for (int column = 0; column < intensity.west.count; ++column) {
    std::array<double, 3> moments{};
    for (int row = 0; row < intensity.north.count; ++row) {
      const double value = intensity.column(column)[row];
      moments[0] += value;
      moments[1] += value * intensity.north.at(row);
      moments[2] += value * square(intensity.north.at(row));
    }
    const double east = -intensity.west.at(column);
    flux += moments[0];
    x += moments[0] * east;
    y += moments[1];
    xx += moments[0] * east * east;
    xy += moments[1] * east;
    yy += moments[2];
  }
  x /= flux;
  y /= flux;
  xx = xx / flux - x * x;
  xy = xy / flux - x * y;
  yy = yy / flux - y * y;
  const auto fwhm = [&](double sign) {
    return std::sqrt(8 * std::numbers::ln2 * std::max((xx + yy) / 2 + sign * std::hypot((yy - xx) / 2, xy), 0.0));
  };
  return {x, y, fwhm(1), fwhm(-1), std::atan2(2 * xy, yy - xx) / 2};
}

/// A cut through the transform is the transform of a projection, and these four fall on whole pixels.
AmplitudeCuts::AmplitudeCuts(const SkyPlane& intensity) {
  const int width = intensity.west.count;
  const int height = intensity.north.count;
  std::array<std::vector<double>, 4> projections;
  projections.fill(std::vector<double>(width + height));
  for (int x = 0; x < width; ++x) {
    for (int y = 0; y < height; ++y) {
      const double value = intensity.column(x)[y];
      projections[0][y] += value;
      projections[1][width - 1 - x + y] += value;
      projections[2][x] += value;
      projections[3][x + y] += value;
    }
  }
  for (int direction = 0; direction < 4; ++direction) {
    const double spacing_rad = intensity.west.step / kUasPerRadian / (direction % 2 == 1 ? std::numbers::sqrt2 : 1);
    for (int point = 0; point < kPoints; ++point) {
      const double phase = 2 * std::numbers::pi * point * kStepGlambda * 1e9 * spacing_rad;
      const Complex<double> turn{std::cos(phase), std::sin(phase)};
      Complex<double> sum{};
      for (const double value : projections[direction]) {
        sum = sum * turn;
        sum.real += value;
      }
      amplitudes[direction][point] = std::sqrt(squared_norm(sum));
    }
  }
}

double AmplitudeCuts::null_glambda() const {
  double nearest = kUnknown;
  for (const std::array<double, kPoints>& cut : amplitudes) {
    for (int point = 1; point + 1 < kPoints; ++point) {
      const double baseline = point * kStepGlambda;
      if (cut[point] < cut[point - 1] && cut[point] < cut[point + 1] &&
          !(std::abs(nearest - 3) <= std::abs(baseline - 3))) {
        nearest = baseline;
      }
    }
  }
  return nearest;
}

double AmplitudeCuts::long_baseline_share() const {
  constexpr int kFirst = 30;
  constexpr int kLast = 40;
  double largest = 0;
  for (std::array<double, kPoints> cut : amplitudes) {
    std::sort(&cut[kFirst], &cut[kLast + 1]);
    largest = std::max(largest, cut[(kFirst + kLast) / 2]);
  }
  return largest / amplitudes[0][0];
}

}  // namespace slowlight
