#pragma once

#include "codec/encode/part_group.hpp"

namespace slowlight {

/// The middle state first, then the quarters, and so on, each from a cubic in time through its nearest known states.
std::vector<PredictionStep> plan_prediction(std::span<const double> times_tg);

/// sqrt(g_ii), as PartCoding holds it.
std::vector<std::int16_t> metric_log_weights(const Simulation& simulation, const Tiling& tiling);
/// The largest step that keeps the bound, and its inverse.
float largest_step(Rule rule, double bound);
double bound_of_logarithmic_step(float step);

/// Picks each channel's rule, and works out the weights or scales that it needs.
PartCoding choose_coding(const PartGroup& group);

}  // namespace slowlight
