#pragma once

#include "grrt/pipeline/render_run.hpp"

namespace slowlight {

/// Compares the variants of each config, and combines their tables in `comparison` inside the first's output.
void run_comparison(std::vector<RenderConfig> configs, const RunOptions& options, Team& team, Reporter& reporter,
                    std::ostream& results);

/// Compares two images in ipole's layout, or two folders of them. The second is the reference.
void compare_images(const std::filesystem::path& images, const std::filesystem::path& references, double blur_uas,
                    bool as_json, Reporter& reporter, std::ostream& results);

}  // namespace slowlight
