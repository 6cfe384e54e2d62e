#pragma once

#include "grrt/config/render_config.hpp"
#include "grrt/config/settings.hpp"

namespace slowlight {

PlasmaConfig read_plasma(Settings& settings);

}  // namespace slowlight
