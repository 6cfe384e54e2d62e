#pragma once

#include "grrt/render/render_statistics.hpp"
#include "grrt/render/scene.hpp"

namespace slowlight {

/// Renders each band as several frequencies, and averages their images by Gauss and Legendre's rule.
class SubFrequencies {
 public:
  SubFrequencies() = default;
  /// Puts them in the place of the scene's bands.
  explicit SubFrequencies(Scene& scene);

  void average(std::vector<Frame>& views) const;
  /// A band gets that of its least accurate frequency.
  void average(std::vector<std::vector<ErrorBudget>>& budgets) const;

 private:
  /// For each view and band. Empty if there is nothing to average.
  std::vector<std::vector<std::vector<double>>> weights_;
};

}  // namespace slowlight
