#include "codec/repair/repair.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codec/dumps/gaps.hpp"
#include "codec/encode/choose_coding.hpp"
#include "codec/repair/infer_settings.hpp"
#include "codec/repair/survey_files.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

/// The time of an anchor whose records are damaged, from a group beside it: each of the group's states knows its share
/// of the way from one anchor to the other.
std::optional<double> time_by_neighbours(const FileSurvey& survey, int number) {
  for (const bool is_after : {true, false}) {
    const auto group = survey.groups.find(is_after ? number : number - 1);
    const auto other = survey.anchors.find(is_after ? number + 1 : number - 1);
    if (group == survey.groups.end() || other == survey.anchors.end() || other->second.times_tg.empty()) {
      continue;
    }
    const PredictionStep& middle = group->second.summary.steps[0];
    const double other_tg = other->second.times_tg[0];
    const double share = is_after ? 1.0 - middle.line_weight : middle.line_weight;
    return other_tg + (group->second.times_tg[middle.target - 1] - other_tg) / share;
  }
  return std::nullopt;
}

/// Leaves the anchors whose times are known, and rise with their numbers.
void settle_anchors(FileSurvey& survey, Reporter& reporter) {
  const auto reject = [&](auto anchor, const char* fault) {
    survey.faults[anchor->second.path] = fault;
    return survey.anchors.erase(anchor);
  };
  for (auto anchor = survey.anchors.begin(); anchor != survey.anchors.end();) {
    FoundFile& file = anchor->second;
    const std::optional<double> time_tg =
        file.times_tg.empty() ? time_by_neighbours(survey, anchor->first) : file.times_tg[0];
    if (!time_tg) {
      anchor = reject(anchor, "its metadata cannot be read");
      continue;
    }
    file.times_tg = {*time_tg};
    if (!file.has_sound_records) {
      reporter.warn(fmt::format(
          "the metadata in '{}' is damaged, so t = {:.3f} M can be rendered but not decoded. The file stays, since its "
          "neighbours need it. If there is a copy, put it back and repair again.",
          file.path.string(), *time_tg));
    }
    ++anchor;
  }
  double last_tg = -std::numeric_limits<double>::infinity();
  for (auto anchor = survey.anchors.begin(); anchor != survey.anchors.end();) {
    const double time_tg = anchor->second.times_tg[0];
    const auto next = std::next(anchor);
    const double next_tg = next != survey.anchors.end() ? next->second.times_tg[0] : last_tg;
    if (time_tg > last_tg && (time_tg < next_tg || next_tg <= last_tg)) {
      last_tg = time_tg;
      ++anchor;
    } else {
      anchor = reject(anchor, "its time is out of order");
    }
  }
}

/// Whether the steps are those that the encoder plans, for a header that has no checksum of its own.
bool are_as_planned(const std::vector<PredictionStep>& steps, std::span<const double> times_tg, float tolerance) {
  const auto are_close = [&](float a, float b) { return std::abs(a - b) <= tolerance; };
  return std::ranges::equal(steps, plan_prediction(times_tg), [&](const PredictionStep& a, const PredictionStep& b) {
    return a.target == b.target && a.sources == b.sources && std::ranges::equal(a.weights, b.weights, are_close) &&
           a.step_factor == b.step_factor && are_close(a.line_weight, b.line_weight);
  });
}

/// Leaves the groups that lie between two anchors, and returns the paths of sound ones that do not.
std::vector<fs::path> settle_groups(FileSurvey& survey) {
  std::vector<fs::path> orphans;
  std::erase_if(survey.groups, [&](const auto& item) {
    const auto& [number, group] = item;
    const bool is_set_aside = group.path.parent_path().filename() == kSetAsideName;
    if (!survey.anchors.contains(number) || !survey.anchors.contains(number + 1)) {
      if (!is_set_aside) {
        orphans.push_back(group.path);
      }
      return true;
    }
    std::vector<double> times_tg = group.times_tg;
    times_tg.insert(times_tg.begin(), survey.anchors.at(number).times_tg[0]);
    times_tg.push_back(survey.anchors.at(number + 1).times_tg[0]);
    const FileSummary& summary = group.summary;
    const float tolerance =
        survey.anchors.at(number).has_sound_records && survey.anchors.at(number + 1).has_sound_records ? 0 : 1e-4F;
    const bool fits =
        group.is_listed || (fits_times(summary.steps, times_tg) &&
                            (summary.has_own_checksum || are_as_planned(summary.steps, times_tg, tolerance)));
    if (!fits && !is_set_aside) {
      survey.faults[group.path] = "it was not predicted from the anchors on its two sides";
    }
    return !fits;
  });
  return orphans;
}

Manifest assemble(const FileSurvey& survey) {
  Manifest manifest = survey.description;
  int expected = 0;
  for (const auto& [number, anchor] : survey.anchors) {
    for (; expected < number; ++expected) {
      manifest.skipped_numbers.push_back(expected);
    }
    const auto group = survey.groups.find(expected++ - 1);
    std::vector<double> times_tg = group != survey.groups.end() ? group->second.times_tg : std::vector<double>();
    times_tg.push_back(anchor.times_tg[0]);
    manifest.append(group != survey.groups.end() ? group->second.summary.entry : FileEntry(), anchor.summary.entry,
                    times_tg);
  }
  return manifest;
}

/// The length that all GOPs but the last have; or, if there is only a last one, one that it fits in.
int infer_gop(const Manifest& manifest) {
  const int longest = manifest.longest_gop();
  return manifest.group_count() > 1 ? longest : std::max(longest, CodecSettings().gop);
}

void report_missing(const fs::path& folder, const Manifest& listed, Reporter& reporter) {
  const Archive before(folder, listed);
  for (const FileId file : before.files()) {
    if (!fs::exists(before.path_of(file))) {
      reporter.warn(fmt::format("'{}' is missing. If there is a copy, put it back and repair again.",
                                before.path_of(file).string()));
    }
  }
}

}  // namespace

RepairSummary repair_archive(const fs::path& folder, const RepairOptions& options, Reporter& reporter) {
  if (find_numbered_files(folder).empty()) {
    throw InputError(fmt::format("cannot repair '{}': it holds no .anchor or .group files. Name the archive's folder.",
                                 folder.string()));
  }
  const ArchiveLock lock(folder);
  const std::optional<Manifest> listed = read_manifest_if_sound(folder / kManifestName);
  FileSurvey survey = survey_files(folder, listed, options.checks_tiles, reporter);
  settle_anchors(survey, reporter);
  const std::vector<fs::path> orphans = settle_groups(survey);
  if (survey.anchors.empty()) {
    throw InputError(
        fmt::format("cannot repair '{}': none of its anchors is sound. Restore one from a copy.", folder.string()));
  }
  if (listed) {
    report_missing(folder, *listed, reporter);
  }
  for (auto& [number, group] : survey.groups) {
    if (const fs::path place = folder / group_file_name(number); group.path != place) {
      ensure(move_to_free_name(group.path, place), "a group's place is taken");
      reporter.note(fmt::format("Took '{}' back.", group.path.string()));
    }
  }

  Manifest manifest = assemble(survey);
  // Without a group, an earlier repair had nothing to infer the settings from.
  if (!survey.are_settings_known || (fs::exists(folder / kInferredMarkName) && listed &&
                                     total_bytes(listed->groups) == 0 && !survey.groups.empty())) {
    manifest.settings = survey.groups.empty() ? CodecSettings() : survey.groups.begin()->second.settings;
    if (!manifest.settings.is_adaptive()) {
      manifest.settings = infer_paper_settings(Archive(folder, manifest), options.u_tile, options.threads);
    }
    manifest.settings.gop = infer_gop(manifest);
    reporter.note(
        fmt::format("No manifest is left to give the settings. The files point to: {}.", describe(manifest.settings)));
    publish_text(folder / kInferredMarkName, "", Durability::kDurable);
  }
  manifest.settings.gop = std::max(manifest.settings.gop, manifest.longest_gop());

  for (const auto& [path, fault] : survey.faults) {
    reporter.warn(fmt::format("'{}' is damaged: {}. It is now '{}'. If there is a copy, put it back and repair again.",
                              path.string(), fault, set_aside(path, ".damaged").string()));
  }
  for (const fs::path& path : orphans) {
    reporter.warn(fmt::format("'{}' cannot be decoded without both of its anchors. It waits for them as '{}'.",
                              path.string(), set_aside(path, "").string()));
  }
  const std::string text = manifest_text(manifest);
  const bool was_sound = listed && manifest_text(*listed) == text;
  if (!was_sound) {
    publish_text(folder / kManifestName, text, Durability::kDurable);
  }
  fs::remove(folder / kAppendingMarkName);
  warn_of_gaps(find_gaps(manifest.times_tg), reporter);
  return {manifest.times_tg.size(), survey.anchors.size() + survey.groups.size(), survey.faults.size() + orphans.size(),
          was_sound};
}

}  // namespace slowlight
