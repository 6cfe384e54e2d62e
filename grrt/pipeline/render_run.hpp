#pragma once

#include <ostream>

#include "base/team.hpp"
#include "grrt/config/render_config.hpp"

namespace slowlight {

struct RunOptions {
  bool dry_run = false;
  bool overwrite = false;
  bool checks_errors = false;
};

/// Does what a config or a survey asks, from opening its input to its last picture, and writes an account to `results`.
void run_render(std::vector<RenderConfig> configs, const RunOptions& options, Team& team, Reporter& reporter,
                std::ostream& results);

}  // namespace slowlight
