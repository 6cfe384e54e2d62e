#pragma once

#include <map>
#include <mutex>

#include "base/files.hpp"

namespace slowlight {

/// Where slowlight keeps its own notes on an output folder.
inline std::filesystem::path notes_folder(const std::filesystem::path& folder) { return folder / ".slowlight"; }

/// The checksums of the files that slowlight has written in an output folder, which tell them from the user's files
/// and from those that the user has edited. Frames are not listed, since they hold their own checksums.
/// Safe from several threads.
class OwnFiles {
 public:
  OwnFiles(std::filesystem::path folder, bool overwrite) : folder_(std::move(folder)), overwrite_(overwrite) {}

  const std::filesystem::path& folder() const { return folder_; }
  /// Folders of version 0.1.0 have no list, and a copy may have lost it.
  bool has_list() const { return std::filesystem::exists(list_path()); }
  bool is_ours(const std::filesystem::path& path);
  /// Throws if any of the user's files is in the way, unless it may be overwritten.
  void refuse(std::span<const std::filesystem::path> users_files) const;
  /// Throws likewise if the user has a file there.
  void require_replaceable(const std::filesystem::path& path);

  /// Makes a new list of these files, as they are now.
  void start_list(std::span<const std::filesystem::path> paths);
  void publish(const std::filesystem::path& path, std::span<const std::uint8_t> bytes);
  /// For a file that is written bit by bit. It is ours until `enter` fixes its content.
  void enter_growing(const std::filesystem::path& path);
  /// For a whole file that was made otherwise.
  void enter(const std::filesystem::path& path);

 private:
  std::filesystem::path list_path() const { return notes_folder(folder_) / "files"; }
  std::string name_of(const std::filesystem::path& path) const { return path.lexically_relative(folder_); }
  bool read_list_if_changed();
  void append(const std::filesystem::path& path, std::uint64_t sum);

  std::filesystem::path folder_;
  bool overwrite_;
  std::mutex mutex_;
  std::optional<FileStamp> list_stamp_;
  /// A file's earlier contents count too, since a run may be killed between listing a file and renaming it.
  std::map<std::string, std::vector<std::uint64_t>> checksums_;
};

}  // namespace slowlight
