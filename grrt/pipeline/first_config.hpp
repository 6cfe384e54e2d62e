#pragma once

#include "fluid/grid/simulation.hpp"
#include "grrt/config/render_config.hpp"

namespace slowlight {

/// The text of a commented config for that input, to be saved as `path`. Its flux has been tried on one small image.
std::string first_config(const std::filesystem::path& input, const std::filesystem::path& path, bool is_sgra,
                         const GivenParameters& given, Reporter& reporter);

}  // namespace slowlight
