#pragma once

#include "grrt/config/render_config.hpp"
#include "grrt/config/settings.hpp"

namespace slowlight {

/// Asks for every key of a config. `path` gives the default names. Faults are left in `settings`.
RenderConfig read_config(Settings& settings, const std::filesystem::path& path);

}  // namespace slowlight
