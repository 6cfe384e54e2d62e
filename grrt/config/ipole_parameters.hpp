#pragma once

#include <filesystem>

#include "codec/io/reporter.hpp"

namespace slowlight {

/// The config that does what ipole does with a parameter file. Each option that it cannot carry over is reported, and
/// listed in a comment.
std::string config_from_ipole(const std::filesystem::path& path, Reporter& reporter);

}  // namespace slowlight
