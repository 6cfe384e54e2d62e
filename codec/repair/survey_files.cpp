#include "codec/repair/survey_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "codec/archive/archive.hpp"
#include "codec/encode/choose_coding.hpp"
#include "codec/repair/infer_settings.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

struct ListedFile {
  FileEntry entry;
  std::vector<double> times_tg;
};

/// By name. Empty if the manifest fits none of the files, and so is another archive's.
std::map<std::string, ListedFile> listed_files(const fs::path& folder, const Manifest& manifest) {
  const Archive archive(folder, manifest);
  std::map<std::string, ListedFile> files;
  bool fits = false;
  for (const FileId id : archive.files()) {
    const StateRange states = archive.states_in(id);
    files[archive.path_of(id).filename()] = {archive.entry_of(id),
                                             {&manifest.times_tg[states.first], &manifest.times_tg[states.last] + 1}};
    try {
      fits = fits || archive.open(id) != nullptr;
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the survey will report it
    }
  }
  return fits ? files : std::map<std::string, ListedFile>();
}

Manifest without_states(const Manifest& manifest) {
  return {manifest.settings, manifest.dump_format, manifest.simulation, manifest.layout, manifest.dropped};
}

/// An archive's fields are those of its first dump, so the earliest anchor that reads describes it.
Manifest describe_by_anchor(const fs::path& folder, const std::set<int>& anchors) {
  std::string first_fault = "there is none";
  for (const int number : anchors) {
    const fs::path path = folder / anchor_file_name(number);
    try {
      const DumpHeader header = anchor_dump_header(path);
      summarize_file(path, mesh_parts(header.layout));
      return {{}, header.format, header.simulation, header.layout};
    } catch (const Damage& damage) {
      first_fault = number == *anchors.begin() ? fmt::format("of '{}', {}", path.string(), damage.what()) : first_fault;
    }
  }
  throw InputError(fmt::format("cannot repair '{}': no anchor can be read; {}. Restore one from a copy.",
                               folder.string(), first_fault));
}

class Surveyor {
 public:
  Surveyor(const fs::path& folder, const Manifest& description, std::map<std::string, ListedFile> listed,
           const std::set<int>& groups)
      : description_(description), parts_(mesh_parts(description.layout)), listed_(std::move(listed)) {
    find_likely_weights(folder, groups);
  }

  /// Throws Damage.
  FoundFile examine(const fs::path& path, bool is_anchor, bool checks_tiles) const {
    FoundFile file{path};
    bool is_likely = true;
    file.summary = summarize_file(path, parts_, [&](const FileHeader& header) {
      expect(header.steps.empty() == is_anchor, "it is not what its name says");
      if (!is_anchor) {
        file.settings = settings_behind(header);
        is_likely = header.parts[0].coding.log_weights == likely_weights_;
      }
    });
    if (const auto listed = listed_.find(path.filename()); listed != listed_.end()) {
      expect(file.summary.entry == listed->second.entry, "its header is not the one that the manifest lists");
      file.times_tg = listed->second.times_tg;
      file.is_listed = true;
    } else {
      expect(is_likely || file.summary.has_own_checksum, "its weights are not those of the grid");
      file.times_tg = read_times(file, is_anchor);
      file.has_sound_records = !file.times_tg.empty();
    }
    if (checks_tiles) {
      UnitFile whole(path, file.summary.entry, parts_);
      for (int part = 0; part < std::ssize(parts_); ++part) {
        whole.read_units(part, all_tiles(parts_[part].tiling));
      }
      try {
        whole.read_records();
      } catch (const Damage&) {
        expect(is_anchor, "the checksum of its metadata does not match");
        file.has_sound_records = false;
      }
    }
    return file;
  }

 private:
  std::vector<double> read_times(const FoundFile& file, bool is_anchor) const {
    if (!is_anchor) {
      return group_times(file.path, description_.layout, file.summary.steps.size());
    }
    try {
      return {anchor_dump_header(file.path).time_tg};
    } catch (const Damage&) {
      return {};  // its tiles still serve the groups on both sides
    }
  }

  /// Those of the grid; or, if the encoder read the dumps' header otherwise, those that two groups agree on.
  void find_likely_weights(const fs::path& folder, const std::set<int>& groups) {
    likely_weights_ = metric_log_weights(description_.simulation, parts_[0].tiling);
    std::vector<std::int16_t> earlier;
    std::vector<std::int16_t> weights;
    for (const int number : groups) {
      try {
        summarize_file(folder / group_file_name(number), parts_,
                       [&](const FileHeader& header) { weights = header.parts[0].coding.log_weights; });
      } catch (const Damage&) {
        continue;
      }
      if (weights.empty() || weights == likely_weights_ || weights == std::exchange(earlier, weights)) {
        likely_weights_ = weights;
        return;
      }
    }
  }

  const Manifest& description_;
  std::vector<MeshPart> parts_;
  std::map<std::string, ListedFile> listed_;
  std::vector<std::int16_t> likely_weights_;
};

}  // namespace

std::optional<Manifest> read_manifest_if_sound(const fs::path& file) {
  const std::string text = fs::is_regular_file(file) ? read_text(file, kMostManifestBytes) : "";
  try {
    return has_manifest_checksum(text) ? std::optional(parse_manifest(text, file.parent_path())) : std::nullopt;
  } catch (const Damage&) {
    return std::nullopt;
  }
}

FileSurvey survey_files(const fs::path& folder, const std::optional<Manifest>& listed, bool checks_tiles,
                        Reporter& reporter) {
  const NumberedFiles present = find_numbered_files(folder);
  std::map<std::string, ListedFile> known = listed ? listed_files(folder, *listed) : decltype(known)();
  const std::optional<Manifest> describing =
      known.empty() ? read_manifest_if_sound(folder / kFirstManifestName) : listed;
  FileSurvey survey{describing ? without_states(*describing) : describe_by_anchor(folder, present.anchors),
                    describing.has_value()};
  const Surveyor surveyor(folder, survey.description, std::move(known), present.groups);
  const auto count = static_cast<double>(present.anchors.size() + present.groups.size());
  double done = 0;
  for (const bool is_anchor : {true, false}) {
    for (const int number : is_anchor ? present.anchors : present.groups) {
      const fs::path path = folder / (is_anchor ? anchor_file_name(number) : group_file_name(number));
      try {
        (is_anchor ? survey.anchors : survey.groups).emplace(number, surveyor.examine(path, is_anchor, checks_tiles));
      } catch (const Damage& damage) {
        survey.faults[path] = damage.what();
      }
      reporter.progress("Examining", ++done / count, fmt::format("{} of {} files", done, count));
    }
  }
  // These lacked an anchor at an earlier repair, and it may have been restored since.
  for (const int number : find_numbered_files(folder / kSetAsideName).groups) {
    try {
      if (!present.groups.contains(number)) {
        survey.groups.emplace(number,
                              surveyor.examine(folder / kSetAsideName / group_file_name(number), false, checks_tiles));
      }
    } catch (const Damage&) {  // NOLINT(bugprone-empty-catch): it stays where it is
    }
  }
  return survey;
}

}  // namespace slowlight
