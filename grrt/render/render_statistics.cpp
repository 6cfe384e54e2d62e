#include "grrt/render/render_statistics.hpp"

#include <algorithm>

namespace slowlight {

void ErrorBudget::add(const ImageErrors& errors) {
  const auto [i, q, u, v] = errors.steps;
  steps_miss = steps_miss || i > kNotableError || std::max({q, u, v}) > std::max(kNotableError, errors.polarized_limit);
  std::ranges::transform(worst.steps, errors.steps, worst.steps.begin(), std::ranges::max);
  worst.polarized_limit = std::max(worst.polarized_limit, errors.polarized_limit);
  flux_sum += errors.flux;
  ++frames;
  worst.pixels = std::max(worst.pixels, errors.pixels);
  worst.frozen_share = std::max(worst.frozen_share, errors.frozen_share);
}

}  // namespace slowlight
