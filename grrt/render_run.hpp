#pragma once

#include <ostream>

#include "grrt/config/render_config.hpp"

namespace slowlight {

struct RunOptions {
  bool dry_run = false;
  bool overwrite = false;
};

/// Does what a config asks, from opening its input to its last picture, and writes an account to `results`.
void run_render(RenderConfig config, const RunOptions& options, Reporter& reporter, std::ostream& results);

}  // namespace slowlight
