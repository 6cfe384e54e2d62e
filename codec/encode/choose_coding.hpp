#pragma once

#include "codec/encode/part_group.hpp"

namespace slowlight {

/// The middle state first, then the quarters, and so on, each from a cubic in time through its nearest known states.
std::vector<PredictionStep> plan_prediction(std::span<const double> times_tg);

/// Picks each channel's rule, and works out the weights or scales that it needs.
PartCoding choose_coding(const PartGroup& group);

}  // namespace slowlight
