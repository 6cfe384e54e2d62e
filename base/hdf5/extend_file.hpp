#pragma once

#include <fcntl.h>
#include <fmt/format.h>

#include "base/files.hpp"
#include "base/hdf5/hdf5.hpp"

namespace slowlight::hdf5 {

/// Has `action` add about so many bytes to a file. The library does not survive a full disk, so the space is claimed
/// first.
template <class Action>
void extend_file(const std::filesystem::path& path, std::size_t bytes, const Action& action) {
  constexpr std::size_t kMetadataBytes = 1 << 20;
  OpenFile(path, O_WRONLY).reserve(std::filesystem::file_size(path) + bytes + bytes / 16 + kMetadataBytes);
  try {
    File file = File::open_for_writing(path);
    action(file);
    file.close();
  } catch (const Error& cause) {
    throw InputError(fmt::format("cannot write '{}': {}. Check the disk.", path.string(), cause.what()));
  }
  std::filesystem::resize_file(path, std::filesystem::file_size(path));  // which gives back what was not needed
}

}  // namespace slowlight::hdf5
