#pragma once

#include <filesystem>
#include <limits>

namespace slowlight {

/// What batch systems and containers allow a process, through its control group or one of that group's parents.
struct ControlGroupLimits {
  std::size_t bytes = std::numeric_limits<std::size_t>::max();
  double cores = std::numeric_limits<double>::infinity();  ///< CPU time for each unit of wall time
};

/// Reads both versions of control groups, from `proc` and `sys` under `root`.
ControlGroupLimits control_group_limits(const std::filesystem::path& root = "/");

}  // namespace slowlight
