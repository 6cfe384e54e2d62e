#pragma once

#include "base/files.hpp"
#include "base/team.hpp"

namespace slowlight {

/// Keeps other runs out of an output folder while this process lives. The members of one team share the folder.
class FolderLock {
 public:
  /// `run_key` stands for the settings and frames, in which the members must agree. Throws if the folder is in use.
  FolderLock(const std::filesystem::path& folder, const Team& team, std::uint64_t run_key);

  /// False on a file system without locks.
  bool is_held() const { return is_held_; }

 private:
  OpenFile file_;
  bool is_held_ = false;
};

}  // namespace slowlight
