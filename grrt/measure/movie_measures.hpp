#pragma once

#include "grrt/measure/movie_summary.hpp"

namespace slowlight {

/// What only a whole movie shows.
struct MovieMeasures {
  explicit MovieMeasures(const MovieSummary& summary);

  static std::vector<std::string> names();
  /// The values of a quantity of that name: one for each window, or one, or none if the movie cannot give it.
  std::vector<double> values_of(std::string_view name) const;

  std::vector<double> modulation;  ///< M_3
  Curve structure, power;
  Loops loops;
  Pattern pattern;
};

}  // namespace slowlight
