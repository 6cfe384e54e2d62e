#pragma once

#include <filesystem>
#include <span>
#include <vector>

namespace slowlight {

/// The mean spacing of at least two states, without gaps and without states that are one step apart.
double usual_spacing_tg(std::span<const double> times_tg);

/// The states that a run would have kept at a longer cadence, by their recorded times, and its last. Throws, naming
/// the cadences that are possible, unless this is a whole multiple of the spacing.
std::vector<int> states_at_cadence(std::span<const double> times_tg, double cadence_tg,
                                   const std::filesystem::path& input);

}  // namespace slowlight
