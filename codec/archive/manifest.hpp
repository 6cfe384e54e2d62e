#pragma once

#include "codec/archive/codec_settings.hpp"
#include "codec/dumps/dump_header.hpp"
#include "codec/fluid_source.hpp"

namespace slowlight {

inline constexpr int kFormatVersion = 1;
inline constexpr std::string_view kManifestName = "manifest.json";

/// What ties one file to its manifest.
struct FileEntry {
  std::uint64_t bytes = 0;
  std::uint64_t header_checksum = 0;
  std::uint64_t largest_fluid_unit = 0;
};

std::size_t total_bytes(const std::vector<FileEntry>& files);

struct Manifest {
  CodecSettings settings;
  DumpFormat dump_format = DumpFormat::kKharma;
  Simulation simulation;
  DumpLayout layout;                 ///< of the fields that are stored
  std::vector<std::string> dropped;  ///< the datasets that the user left out
  std::vector<double> times_tg;
  std::vector<int> anchor_states;
  std::vector<FileEntry> anchors;
  std::vector<FileEntry> groups;  ///< one fewer; a group with no inner states has no file, and no bytes

  int group_count() const { return static_cast<int>(groups.size()); }
  StateRange states_of(int group) const { return {anchor_states[group], anchor_states[group + 1]}; }
};

std::string anchor_file_name(int anchor);
std::string group_file_name(int group);

std::string manifest_text(const Manifest& manifest);
/// Throws Damage, or an InputError for a newer version.
Manifest parse_manifest(const std::string& text, const std::filesystem::path& archive);

}  // namespace slowlight
