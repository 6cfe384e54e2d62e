#pragma once

#include <set>

#include "fluid/dumps/dump_series.hpp"

namespace slowlight {

/// Tells the simulation's own dumps from a user's copies by their names. A copy can be all that is left of a time, and
/// so be archived, but it must not be deleted.
class SimulationNames {
 public:
  /// The simulation's names are those of the newest dump whose name is usual or shared by several, and those that many
  /// dumps share, or most of those that wait. Returns whether it has found a new kind.
  bool learn(const DumpScanner::Listing& listing);
  bool has(const std::filesystem::path& dump) const;

 private:
  std::set<std::string> patterns_;
};

}  // namespace slowlight
