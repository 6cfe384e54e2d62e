#include "fluid/dumps/dump_name.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "fluid/readers/athenak_dump.hpp"
#include "fluid/readers/dump_formats.hpp"

namespace slowlight {

namespace fs = std::filesystem;

namespace {

/// Gives the time of the last write instead, where the file system keeps no other.
std::int64_t creation_time_ns(const fs::path& path) {
  struct statx status{};
  statx(AT_FDCWD, path.c_str(), 0, STATX_BTIME | STATX_MTIME, &status);
  const statx_timestamp& time = (status.stx_mask & STATX_BTIME) != 0 ? status.stx_btime : status.stx_mtime;
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

std::vector<fs::path> list_files(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (!entry.path().filename().string().starts_with('.') && has_dump_extension(entry.path())) {
      files.push_back(entry.path());
    }
  }
  if (error) {
    throw InputError(fmt::format("cannot list '{}': {}. Check its permissions.", folder.string(), error.message()));
  }
  return files;
}

/// A dump in one file for each rank goes by the first. The second shows a dump whose first file is missing, unless that
/// is archived: a watcher may have been stopped while it deleted the files.
std::vector<fs::path> list_files_of_ranks(const fs::path& folder, const std::optional<DumpName>& last_archived) {
  std::vector<std::string> ranks = rank_folders(folder);
  ranks.resize(std::min<std::size_t>(ranks.size(), 2));
  std::vector<fs::path> files = list_files(folder);
  std::set<fs::path> names;
  for (const std::string& rank : ranks) {
    std::ranges::copy_if(list_files(folder / rank), std::back_inserter(files), [&](const fs::path& file) {
      return names.insert(file.filename()).second && (rank == ranks[0] || !DumpName(file).is_reached_by(last_archived));
    });
  }
  return files;
}

void mark_converted_copies(std::vector<DumpName>& names, const std::optional<DumpName>& last_archived) {
  std::set<fs::path> originals;
  for (const DumpName& name : names) {
    if (name.path.extension() == ".bin") {
      originals.insert(name.path.stem());
    }
  }
  for (DumpName& name : names) {
    name.is_converted_copy =
        name.path.extension() == ".athdf" &&
        (originals.contains(name.path.stem()) ||
         (last_archived && last_archived->path.extension() == ".bin" && name.is_reached_by(last_archived)));
  }
}

}  // namespace

DumpName::DumpName(const fs::path& file) : path(file) {
  const std::string stem = file.stem().string();
  const std::size_t digits = stem.find_last_not_of("0123456789") + 1;
  is_numbered = std::from_chars(stem.data() + digits, stem.data() + stem.size(), number).ec == std::errc();
  prefix = stem.substr(0, digits);
  for (const char letter : stem) {
    const bool is_digit = letter >= '0' && letter <= '9';
    if (!is_digit || !pattern.ends_with('#')) {
      pattern += is_digit ? '#' : letter;
    }
  }
  for (const std::string_view word : {"final", "now"}) {
    if (pattern.ends_with(word)) {
      pattern.replace(pattern.size() - word.size(), word.size(), "#");
    }
  }
}

std::string DumpName::stream() const {
  const std::string block = path.stem().stem().extension().string();
  const bool names_its_output =
      path.extension() == ".bin" || path.extension() == ".cbin" || path.extension() == ".athdf";
  return block.starts_with(".out") || (names_its_output && is_numbered && !block.empty()) ? block.substr(1) : "";
}

std::vector<DumpName> list_dump_names(const fs::path& folder, const std::optional<DumpName>& last_archived) {
  struct Family {
    std::ptrdiff_t count = 0;
    std::int64_t created_ns = 0;  ///< of one of its files
  };
  std::map<std::string, Family> families;
  std::vector<DumpName> names;
  for (const fs::path& path : list_files_of_ranks(folder, last_archived)) {
    Family& family = families[names.emplace_back(path).pattern];
    if (++family.count == 1) {
      family.created_ns = creation_time_ns(path);
    }
  }
  mark_converted_copies(names, last_archived);
  const std::string known_pattern = last_archived ? last_archived->pattern : "";
  std::ranges::sort(names, {}, [&](const DumpName& name) {
    const Family& family = families.at(name.pattern);
    return std::tuple(!name.pattern.ends_with('#'), name.pattern != known_pattern, -family.count, family.created_ns,
                      std::string_view(name.pattern), !name.is_numbered, std::string_view(name.prefix), name.number,
                      std::string_view(name.path.native()));
  });
  return names;
}

}  // namespace slowlight
