#include "codec/encode/unlisted_files.hpp"

#include <fmt/format.h>

#include "codec/format/file_summary.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

/// Throws Damage unless the anchor of that number, and the group before it if there is one, continue the manifest.
void adopt_gop(const fs::path& folder, int number, bool has_group, Manifest& manifest) {
  const std::vector<MeshPart> parts = mesh_parts(manifest.layout);
  const FileSummary anchor = summarize_file(folder / anchor_file_name(number), parts);
  const DumpHeader dump = anchor_dump_header(folder / anchor_file_name(number));
  const bool is_first = manifest.times_tg.empty();
  expect(anchor.steps.empty() && (is_first ? !has_group && !find_difference(dump.simulation, manifest.simulation)
                                           : dump.time_tg > manifest.times_tg.back()),
         "it is of another run");
  FileSummary group;
  std::vector<double> times_tg;
  if (has_group) {
    group = summarize_file(folder / group_file_name(number - 1), parts);
    times_tg = group_times(folder / group_file_name(number - 1), manifest.layout, group.steps.size());
    times_tg.insert(times_tg.begin(), manifest.times_tg.back());
  }
  times_tg.push_back(dump.time_tg);
  expect(!has_group || (manifest.can_take_group() &&
                        group.anchors ==
                            AnchorFingerprints{summarize_file(folder / anchor_file_name(number - 1), parts).fingerprint,
                                               anchor.fingerprint} &&
                        fits_times(group.steps, times_tg) && std::ssize(group.steps) < manifest.settings.gop),
         "its group does not fit");
  manifest.append(group.entry, anchor.entry, std::span(times_tg).subspan(has_group ? 1 : 0));
}

}  // namespace

std::size_t adopt_unlisted_files(const fs::path& folder, Manifest& manifest) {
  const std::size_t listed_states = manifest.times_tg.size();
  NumberedFiles unlisted = Archive(folder, manifest).unlisted_files();
  int number = manifest.next_number();
  try {
    // Without a manifest, only a first anchor is taken, since a group's settings could not be checked.
    for (; unlisted.anchors.contains(number) && (listed_states > 0 || number == 0); ++number) {
      adopt_gop(folder, number, unlisted.groups.contains(number - 1), manifest);
      unlisted.anchors.erase(number);
      unlisted.groups.erase(number - 1);
    }
  } catch (const Damage&) {  // NOLINT(bugprone-empty-catch): the file stays unlisted, which is reported below
  }
  if (listed_states > 0) {
    unlisted.groups.erase(number - 1);
  }
  if (!unlisted.empty()) {
    throw InputError(fmt::format("cannot continue the archive: {}", explain_unlisted(folder, unlisted)));
  }
  return manifest.times_tg.size() - listed_states;
}

void write_without_loss(const fs::path& path, const std::function<void(const fs::path&)>& write, Reporter& reporter) {
  if (!fs::exists(path)) {
    write(path);
    return;
  }
  PartialFile again(path);
  write(again.path());
  if (checksum_of_file(again.path()) != checksum_of_file(path)) {
    clear_name(path, reporter);
    again.publish();
    flush_folder(path.parent_path());
  }
}

void clear_name(const fs::path& path, Reporter& reporter) {
  if (fs::exists(path)) {
    reporter.warn(fmt::format("'{}' was not in the manifest, and has no anchor to end it. It is now '{}'.",
                              path.string(), set_aside(path, kUnusedSuffix).string()));
  }
}

}  // namespace slowlight
