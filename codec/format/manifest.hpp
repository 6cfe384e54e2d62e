#pragma once

#include "codec/format/archive_folder.hpp"
#include "codec/format/codec_settings.hpp"
#include "fluid/fluid_source.hpp"
#include "fluid/gaps.hpp"
#include "fluid/readers/dump_formats.hpp"

namespace slowlight {

inline constexpr std::size_t kMostManifestBytes = std::size_t{1} << 30;

/// What ties one file to its manifest.
struct FileEntry {
  std::uint64_t bytes = 0;
  std::uint64_t header_checksum = 0;
  std::uint64_t largest_fluid_unit = 0;

  bool operator==(const FileEntry&) const = default;
};

std::size_t total_bytes(const std::vector<FileEntry>& files);

struct Manifest {
  CodecSettings settings;
  std::string dump_format;  ///< its name in the table of formats
  Simulation simulation;
  DumpLayout layout;                 ///< of the fields that are stored
  std::vector<std::string> dropped;  ///< the datasets that the user left out
  std::vector<double> times_tg;
  std::vector<int> anchor_states;
  std::vector<FileEntry> anchors;
  std::vector<FileEntry> groups;     ///< one fewer; a group with no inner states has no file, and no bytes
  std::vector<int> skipped_numbers;  ///< those of anchors that were lost, rising
  int version_as_read = 0;

  /// The lowest that can describe it, and all that may be added to it.
  int version() const;
  int group_count() const { return static_cast<int>(groups.size()); }
  StateRange states_of(int group) const { return {anchor_states[group], anchor_states[group + 1]}; }
  int longest_gop() const;
  /// The number in the file name of an anchor, and of the group that follows it.
  int file_number(int anchor) const;
  int next_number() const { return file_number(static_cast<int>(anchors.size())); }
  /// Not if it is empty, or the anchor before the next one was lost.
  bool can_take_group() const { return !anchors.empty() && next_number() == file_number(group_count()) + 1; }
  /// Among its times and some later ones. Lost groups count, however many lie in a row.
  std::vector<Gap> gaps(std::span<const double> later_times_tg = {}) const;
  /// Adds a GOP, whose times end with that of its anchor. The first anchor has no group.
  void append(const FileEntry& group, const FileEntry& anchor, std::span<const double> new_times_tg);
  void keep_first(std::size_t anchor_count);
};

std::string manifest_text(const Manifest& manifest);
bool has_manifest_checksum(std::string_view text);
/// Throws Damage, or an InputError for a newer version.
Manifest parse_manifest(const std::string& text, const std::filesystem::path& archive);

}  // namespace slowlight
