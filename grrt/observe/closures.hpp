#pragma once

#include "grrt/observe/visibilities.hpp"

namespace slowlight {

/// Three stations at one time, in the order of their table.
struct Triangle {
  std::array<int, 3> stations;
  std::array<int, 3> sides;  ///< the points from each station to the next
  bool is_minimal;           ///< it has the first station of its time

  /// arg(V_12 V_23 V_31), where `value` gives a point's visibility.
  template <class Value>
  double phase(std::span<const UvPoint> points, const Value& value) const {
    std::complex<double> product = 1;
    for (int side = 0; side < 3; ++side) {
      const std::complex<double> visibility = value(sides[side]);
      product *= points[sides[side]].first_station == stations[side] ? visibility : std::conj(visibility);
    }
    return std::arg(product);
  }
  double data_phase(std::span<const UvPoint> points) const {
    return phase(points, [&](int point) { return points[point].intensity; });
  }
  double model_phase(std::span<const UvPoint> points, std::span<const Visibility> model) const {
    return phase(points, [&](int point) { return model[point][0]; });
  }
  /// Of the data's phase, with a share of each amplitude added to its error.
  double variance(std::span<const UvPoint> points, double systematic = 0) const;
};

/// Of the baselines that are at least that long. Throws an InputError if there are too many.
std::vector<Triangle> find_triangles(std::span<const UvPoint> points, double shortest = 0);

/// Each is a plain mean over its terms, with no gains fitted.
struct ChiSquared {
  double amplitude, amplitude_debiased, closure_phase_all, closure_phase_minimal;
};

/// The terms of the data that count.
class DataTerms {
 public:
  DataTerms(std::span<const UvPoint> points, double shortest, double systematic);

  ChiSquared chi_squared(std::span<const Visibility> model) const;
  /// Of visibilities, all triangles, and the minimal ones.
  std::array<std::size_t, 3> counts() const;

 private:
  std::span<const UvPoint> points_;
  double systematic_;
  std::vector<std::size_t> used_;
  std::vector<Triangle> triangles_;
};

}  // namespace slowlight
