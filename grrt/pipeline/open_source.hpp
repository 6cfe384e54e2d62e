#pragma once

#include "fluid/fluid_source.hpp"
#include "grrt/config/render_config.hpp"

namespace slowlight {

/// The config's input, or its analytic source.
std::unique_ptr<FluidSource> open_source(const RenderConfig& config, Device& device, Reporter& reporter);

}  // namespace slowlight
