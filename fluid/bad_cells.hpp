#pragma once

#include <map>

#include "base/reporter.hpp"
#include "kernels/grid/tiling.hpp"

namespace slowlight {

/// A tally of the cells that are not finite, or have no positive density, energy or entropy.
class BadCells {
 public:
  /// A state may be looked at again, in whole or in part.
  void add(double time_tg, std::size_t count, const Index3& one_of_them);
  void merge(const BadCells& other);

  /// If there are any. `fate` says what becomes of them.
  void report(std::string_view fate, Reporter& reporter) const;

 private:
  std::map<double, std::pair<std::size_t, Index3>> by_time_;
};

}  // namespace slowlight
