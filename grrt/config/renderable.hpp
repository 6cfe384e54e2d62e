#pragma once

#include "fluid/grid/simulation.hpp"
#include "grrt/config/render_config.hpp"

namespace slowlight {

GivenParameters given_parameters(const RenderConfig& config);

/// Throws an InputError if the images of this config would misrepresent the run.
void require_renderable(const Simulation& simulation, const RenderConfig& config);

}  // namespace slowlight
