#pragma once

#include "grrt/config/render_config.hpp"

namespace slowlight {

/// The mass unit with which the first state of the input accretes this share of the Eddington rate, as ipole measures
/// it.
double mass_unit_for_accretion(const RenderConfig& config, double eddington_share);

}  // namespace slowlight
