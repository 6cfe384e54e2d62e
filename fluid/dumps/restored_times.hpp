#pragma once

#include <span>

#include "fluid/readers/dump_header.hpp"

namespace slowlight {

/// The settled time of a dump, if it has one.
std::optional<double> settled_time(const StepClock& clock, const CycleTimes& settled);

/// The times of some dumps of one run, given in any order. Where their rounding would make them unevenly spaced, or
/// equal, they are put on a line through (cycle, time). Each stays within twice the rounding of what was printed.
std::vector<double> restored_times(std::span<const StepClock> clocks, const CycleTimes& settled);

}  // namespace slowlight
