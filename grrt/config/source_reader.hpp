#pragma once

#include "grrt/config/render_config.hpp"
#include "grrt/config/settings.hpp"

namespace slowlight {

/// Without a model unless the config has a `source`.
SourceConfig read_source(Settings& settings);

}  // namespace slowlight
