#pragma once

#include "codec/dumps/dump_values.hpp"

namespace slowlight {

/// The primitives in a few hundred cells from all over the grid: enough to tell one history from another.
class StateSample {
 public:
  explicit StateSample(const DumpValues& values);
  StateSample(const DumpEntry& dump, const Simulation& simulation);

  /// The relative difference that nine cells in ten stay under, summed over the primitives.
  double distance_to(const StateSample& other) const;
  /// But for rounding, as when a restart writes the state that it began from.
  bool is_same_state(const StateSample& other) const { return distance_to(other) < 1e-4; }

 private:
  std::array<std::vector<float>, kChannels> values_;
};

}  // namespace slowlight
