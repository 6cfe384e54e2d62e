#include "grrt/observe/closures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace slowlight {
namespace {

/// For each station, the points that join it to later ones.
using Baselines = std::map<int, std::map<int, int>>;

void add_triangles(const Baselines& baselines, std::vector<Triangle>& triangles) {
  for (const auto& [first, from_first] : baselines) {
    for (const auto& [second, first_side] : from_first) {
      if (!baselines.contains(second)) {
        continue;
      }
      for (const auto& [third, second_side] : baselines.at(second)) {
        if (const auto last_side = from_first.find(third); last_side != from_first.end()) {
          triangles.push_back({{first, second, third},
                               {first_side, second_side, last_side->second},
                               first == baselines.begin()->first});
        }
      }
    }
    if (triangles.size() > 2 * kMostUvPoints) {
      throw InputError(
          fmt::format("the data pass the limit of {} closure triangles. Average them in time.", 2 * kMostUvPoints));
    }
  }
}

}  // namespace

double Triangle::variance(std::span<const UvPoint> points, double systematic) const {
  double sum = 0;
  for (const int side : sides) {
    sum += square(points[side].sigma) / std::norm(points[side].intensity) + square(systematic);
  }
  return sum;
}

std::vector<Triangle> find_triangles(std::span<const UvPoint> points, double shortest) {
  std::map<double, Baselines> by_time;
  for (int index = 0; index < std::ssize(points); ++index) {
    const UvPoint& point = points[index];
    if (point.first_station != point.second_station && std::hypot(point.u, point.v) >= shortest) {
      const auto [first, second] = std::minmax(point.first_station, point.second_station);
      by_time[point.hours][first].emplace(second, index);
    }
  }
  std::vector<Triangle> triangles;
  std::ranges::for_each(by_time, [&](const auto& each) { add_triangles(each.second, triangles); });
  return triangles;
}

DataTerms::DataTerms(std::span<const UvPoint> points, double shortest, double systematic)
    : points_(points), systematic_(systematic), triangles_(find_triangles(points, shortest)) {
  for (std::size_t index = 0; index < points.size(); ++index) {
    if (std::hypot(points[index].u, points[index].v) >= shortest) {
      used_.push_back(index);
    }
  }
}

std::array<std::size_t, 3> DataTerms::counts() const {
  return {used_.size(), triangles_.size(),
          static_cast<std::size_t>(std::ranges::count(triangles_, true, &Triangle::is_minimal))};
}

ChiSquared DataTerms::chi_squared(std::span<const Visibility> model) const {
  ChiSquared sums{};
  for (const std::size_t index : used_) {
    const double amplitude = std::abs(points_[index].intensity);
    const double variance = square(points_[index].sigma) + square(systematic_ * amplitude);
    const double expected = std::abs(model[index][0]);
    sums.amplitude += square(amplitude - expected) / variance;
    sums.amplitude_debiased += square(std::sqrt(std::max(square(amplitude) - variance, 0.0)) - expected) / variance;
  }
  for (const Triangle& triangle : triangles_) {
    const double term = 2 * (1 - std::cos(triangle.data_phase(points_) - triangle.model_phase(points_, model))) /
                        triangle.variance(points_, systematic_);
    sums.closure_phase_all += term;
    sums.closure_phase_minimal += triangle.is_minimal ? term : 0;
  }
  const auto mean = [terms = counts()](double sum, int kind) { return sum / static_cast<double>(terms[kind]); };
  return {mean(sums.amplitude, 0), mean(sums.amplitude_debiased, 0), mean(sums.closure_phase_all, 1),
          mean(sums.closure_phase_minimal, 2)};
}

}  // namespace slowlight
