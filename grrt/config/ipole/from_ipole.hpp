#pragma once

#include <filesystem>
#include <span>

#include "base/reporter.hpp"

namespace slowlight {

/// The config that gives the image that ipole makes from a parameter file, followed by `arguments` on its command line.
/// Whatever cannot carry over is reported, and listed in a comment.
std::string config_from_ipole(const std::filesystem::path& path, std::span<const std::string> arguments,
                              Reporter& reporter);

}  // namespace slowlight
