#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace slowlight {

/// Runs a program, found on the PATH, in `directory` and without a shell. All that it prints goes to `log`. Returns
/// whether it started and succeeded.
bool run_process(std::vector<std::string> words, const std::filesystem::path& directory,
                 const std::filesystem::path& log);

}  // namespace slowlight
