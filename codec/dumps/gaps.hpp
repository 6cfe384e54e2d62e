#pragma once

#include <span>
#include <vector>

#include "codec/io/reporter.hpp"

namespace slowlight {

struct Gap {
  double from_tg, to_tg;

  bool operator==(const Gap&) const = default;
};

/// The intervals that are well above the spacing around them. A lasting change of cadence is no gap.
std::vector<Gap> find_gaps(std::span<const double> times_tg);
void warn_of_gaps(std::span<const Gap> gaps, Reporter& reporter);

}  // namespace slowlight
