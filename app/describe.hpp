#pragma once

#include <filesystem>

#include "base/reporter.hpp"

namespace slowlight {

/// What a dump, a folder of dumps, an archive, an image or a capture holds, as a table or as JSON.
std::string describe_path(const std::filesystem::path& path, bool as_json, Reporter& reporter);

}  // namespace slowlight
