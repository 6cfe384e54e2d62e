#pragma once

#include <map>

#include "codec/format/file_summary.hpp"

namespace slowlight {

/// An anchor's file or a group's, as `repair` finds it.
struct FoundFile {
  std::filesystem::path path;
  FileSummary summary;
  std::vector<double> times_tg;  ///< of its own states; none if its records are damaged
  CodecSettings settings;        ///< those that a group's header points to
  bool has_sound_records = true;
  bool is_listed = false;  ///< in a manifest, with this very header
};

struct FileSurvey {
  Manifest description;  ///< without states
  bool are_settings_known = false;
  int used_numbers = 0;                      ///< one more than the highest that an anchor is known to have had
  std::map<int, FoundFile> anchors, groups;  ///< by their numbers
  std::map<std::filesystem::path, std::string> faults;  ///< the other files, and what is wrong with each
};

/// Examines each numbered file on its own. `listed` is the folder's manifest, if that can be read.
FileSurvey survey_files(const std::filesystem::path& folder, const std::optional<Manifest>& listed, bool checks_tiles,
                        Reporter& reporter);

/// Nothing if the file is missing or damaged.
std::optional<Manifest> read_manifest_if_sound(const std::filesystem::path& file);

}  // namespace slowlight
