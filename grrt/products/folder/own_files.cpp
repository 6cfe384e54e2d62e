#include "grrt/products/folder/own_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "grrt/products/folder/product_names.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kGrowing = 0;
constexpr std::size_t kSumDigits = 16;

/// The line break comes first, so that an entry that was cut short does not spoil the next.
std::string entry_of(const std::string& name, std::uint64_t sum) {
  return fmt::format("\n{:0{}x} {}", sum, kSumDigits, name);
}

bool matches(const fs::path& path, std::span<const std::uint64_t> sums) {
  std::error_code absent;
  try {
    // A power cut can leave a new file empty.
    return fs::is_regular_file(path, absent) &&
           (fs::is_empty(path, absent) || (sums.back() == kGrowing && begins_like_ours(path)) ||
            std::ranges::count(sums, checksum_of_file(path)) > 0);
  } catch (const InputError&) {
    return false;  // it cannot be read, or has just been removed
  }
}

}  // namespace

bool OwnFiles::read_list_if_changed() {
  const std::optional<FileStamp> stamp = stamp_of(list_path());
  if (stamp == list_stamp_) {
    return false;
  }
  list_stamp_ = stamp;
  checksums_.clear();
  const std::string text = stamp ? read_text(list_path(), SIZE_MAX) : "";
  for (const std::string_view line : split(text, '\n')) {
    if (std::uint64_t sum = 0;
        line.size() > kSumDigits + 1 && std::from_chars(&line.front(), &line[kSumDigits], sum, 16).ec == std::errc()) {
      checksums_[std::string(line.substr(kSumDigits + 1))].push_back(sum);
    }
  }
  return true;
}

bool OwnFiles::is_ours(const fs::path& path) {
  const std::lock_guard lock(mutex_);
  // Another member of the team may have written the file since the list was read.
  do {
    if (const auto found = checksums_.find(name_of(path)); found != checksums_.end() && matches(path, found->second)) {
      return true;
    }
  } while (read_list_if_changed());
  return false;
}

void OwnFiles::refuse(std::span<const fs::path> users_files) const {
  if (overwrite_ || users_files.empty()) {
    return;
  }
  const std::size_t others = users_files.size() - 1;
  throw InputError(fmt::format(
      "this run would replace '{}'{}, which slowlight did not write or which you have edited. Move {} away, set "
      "`output` to another folder, or pass --overwrite.",
      users_files[0].string(), others > 0 ? " and " + counted(others, "other file") : "", others > 0 ? "them" : "it"));
}

void OwnFiles::require_replaceable(const fs::path& path) {
  if (!overwrite_ && fs::exists(fs::symlink_status(path)) && !is_ours(path)) {
    refuse({&path, 1});
  }
}

void OwnFiles::start_list(std::span<const fs::path> paths) {
  std::string text = "# The checksums of the files that slowlight has written here.";
  for (const fs::path& path : paths) {
    text += entry_of(name_of(path), checksum_of_file(path));
  }
  make_folder(notes_folder(folder_));
  publish_text(list_path(), text, Durability::kAtomic);
}

void OwnFiles::append(const fs::path& path, std::uint64_t sum) {
  const std::lock_guard lock(mutex_);
  read_list_if_changed();
  std::vector<std::uint64_t>& sums = checksums_[name_of(path)];
  if (!sums.empty() && sums.back() == sum) {
    return;
  }
  OpenFile list(list_path(), O_WRONLY | O_CREAT | O_APPEND);
  list.append(bytes_of(entry_of(name_of(path), sum)));
  list.close();
  sums.push_back(sum);
  list_stamp_ = stamp_of(list_path());
}

void OwnFiles::publish(const fs::path& path, std::span<const std::uint8_t> bytes) {
  require_replaceable(path);
  append(path, checksum(bytes));
  publish_file(path, bytes, Durability::kAtomic);
}

void OwnFiles::enter_growing(const fs::path& path) { append(path, kGrowing); }

void OwnFiles::enter(const fs::path& path) { append(path, checksum_of_file(path)); }

}  // namespace slowlight
