#include "codec/watch/watched_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "base/open_writers.hpp"
#include "fluid/readers/athenak_dump.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

/// A dump's name has this prefix from its last check to its deletion.
constexpr std::string_view kHiddenPrefix = ".deleting.";

fs::path existing_folder(const fs::path& path) {
  if (!fs::is_directory(path)) {
    throw InputError(fmt::format("cannot watch '{}': no such folder. Name the folder that the simulation writes to.",
                                 path.string()));
  }
  return path;
}

}  // namespace

WatchedFolder::WatchedFolder(const fs::path& path, bool deletes, Reporter& reporter)
    : reporter_(reporter), folder_lock_(existing_folder(path), O_RDONLY | O_DIRECTORY) {
  const std::string if_taken = fmt::format(
      "another slowlight is watching '{}', and with --delete each would miss the dumps that the other takes. Stop it "
      "first.",
      path.string());
  const bool is_locked_here = folder_lock_.lock(deletes, if_taken);
  // The lock of a folder holds on this machine alone, and that of a file on all that share it.
  if ((!is_locked_here || !is_on_local_disk(path)) && (deletes || access(path.c_str(), W_OK) == 0) &&
      !file_lock_.emplace(path / ".slowlight-watch", O_RDWR | O_CREAT).lock(deletes, if_taken) && deletes) {
    throw InputError(fmt::format(
        "cannot lock '{}', so a second watcher could not be kept out. Leave out --delete, or use a file system with "
        "locks (on Lustre, the mount option `flock`).",
        path.string()));
  }
  std::vector<std::string> folders = rank_folders(path);
  folders.emplace_back();
  for (const std::string& folder : deletes ? folders : std::vector<std::string>()) {
    for (const fs::directory_entry& entry : fs::directory_iterator(path / folder)) {
      if (entry.path().filename().string().starts_with(kHiddenPrefix)) {
        put_back(entry.path());  // an earlier watcher was stopped
      }
    }
  }
}

void WatchedFolder::put_back(const fs::path& hidden) {
  const fs::path file = hidden.parent_path() / hidden.filename().string().substr(kHiddenPrefix.size());
  fs::path target = file;
  for (int copy = 1; !move_to_free_name(hidden, target); ++copy) {
    target = fmt::format("{}.kept-{}", file.string(), copy);
  }
  if (target != file) {
    reporter_.warn(fmt::format("'{}' was written again while it was being deleted. The earlier one is now '{}'.",
                               file.string(), target.string()));
  }
}

WatchedFolder::Deletion WatchedFolder::delete_unchanged(const fs::path& file, const FileStamp& stamp) {
  const auto examine = [&](const fs::path& path) {
    return find_writers(path) == Writers::kSome      ? Deletion::kInUse
           : stamp.has_same_contents(stamp_of(path)) ? Deletion::kDone
                                                     : Deletion::kChanged;
  };
  if (const Deletion outlook = stamp_of(file) == stamp ? examine(file) : Deletion::kChanged;
      outlook != Deletion::kDone) {
    return outlook;
  }
  // Under a name of our own, no writer can open or replace it between the check and the deletion.
  const fs::path hidden = file.parent_path() / (std::string(kHiddenPrefix) + file.filename().string());
  if (!move_to_free_name(file, hidden)) {
    return Deletion::kInUse;
  }
  const Deletion outcome = examine(hidden);
  if (outcome == Deletion::kDone) {
    fs::remove(hidden);
  } else {
    put_back(hidden);
  }
  return outcome;
}

}  // namespace slowlight
