#pragma once

#include "codec/format/archive.hpp"

namespace slowlight {

/// Adds to a manifest the files that continue it: those that a writer was stopped before publishing, or that came after
/// a manifest that was restored from a copy. Returns how many states they hold. Throws if any other file is unlisted,
/// but for the group of the next GOP, which a stopped writer leaves without its anchor.
std::size_t adopt_unlisted_files(const std::filesystem::path& folder, Manifest& manifest);

/// Has `write` make a file of an archive. One that has that name and other bytes is set aside.
void write_without_loss(const std::filesystem::path& path,
                        const std::function<void(const std::filesystem::path&)>& write, Reporter& reporter);
/// Sets aside a file whose name must be free, if there is one.
void clear_name(const std::filesystem::path& path, Reporter& reporter);

}  // namespace slowlight
