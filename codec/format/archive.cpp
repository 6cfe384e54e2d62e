#include "codec/format/archive.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "base/text.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

bool is_zip_file(const fs::path& path) {
  std::array<char, 4> magic{};
  return fs::is_regular_file(path) && std::ifstream(path, std::ios::binary).read(magic.data(), magic.size()) &&
         magic == std::array{'P', 'K', '\x03', '\x04'};
}

Manifest load_manifest(const fs::path& folder) {
  if (is_zip_file(folder)) {
    throw InputError(fmt::format(
        "cannot read '{}': it is a ZIP file, like the .ddc files of the dense-dump-codec package by the paper's "
        "authors, which is another format. Decode it with that package, then run `slowlight encode` on the dumps.",
        folder.string()));
  }
  if (!fs::exists(folder / kManifestName) && !find_numbered_files(folder).empty()) {
    throw InputError(
        fmt::format("cannot read the archive '{}': it has no {}. Run `slowlight repair` on it, to rebuild that from "
                    "the other files.",
                    folder.string(), kManifestName));
  }
  if (!fs::exists(folder / kManifestName)) {
    throw InputError(fmt::format(
        "cannot read the archive '{}': {}. An archive is a folder that `slowlight encode` or `watch` has made.",
        folder.string(), fs::exists(folder) ? fmt::format("it has no {}", kManifestName) : "no such file or folder"));
  }
  try {
    return parse_manifest(read_text(folder / kManifestName, kMostManifestBytes), folder);
  } catch (const Damage& damage) {
    throw InputError(
        fmt::format("'{}' is damaged: {}. Run `slowlight repair` on the archive, to rebuild it from the other files.",
                    (folder / kManifestName).string(), damage.what()));
  }
}

/// From the first of these files whose records are sound. Throws an InputError if none are.
DumpHeader first_readable_header(const Archive& archive, std::vector<FileId> files) {
  if (std::ranges::count(archive.manifest().layout.fields, ValueType::kFloat64, &FieldLayout::type) > 0) {
    // The records of an anchor in double precision are as large as the dump.
    std::ranges::stable_sort(files, {}, &FileId::is_anchor);
  }
  std::string first_fault;
  for (const FileId file : files) {
    try {
      return archive.dump_header(file);
    } catch (const InputError& fault) {
      first_fault = first_fault.empty() ? fault.what() : first_fault;
    }
  }
  throw InputError(first_fault);
}

}  // namespace

bool looks_like_archive(const fs::path& path) {
  return fs::exists(path / kManifestName) || !find_numbered_files(path).empty() || is_zip_file(path);
}

Archive::Archive(const fs::path& folder) : Archive(folder, load_manifest(folder)) {
  try {
    Simulation& simulation = manifest_.simulation = first_readable_header(*this, files()).simulation;
    if (const std::vector<FileId> all = files(); simulation.lacks_spin || simulation.lacks_gamma) {
      // They may have been given only when the archive was continued.
      known_parameters(first_readable_header(*this, {all.rbegin(), all.rend()}).simulation)
          .apply_to(simulation, folder_);
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): whatever reads those files will name the damage
  }
}

Archive::Archive(fs::path folder, Manifest manifest)
    : folder_(std::move(folder)), manifest_(std::move(manifest)), parts_(mesh_parts(manifest_.layout)) {}

std::size_t Archive::stored_bytes() const {
  return total_bytes(manifest_.anchors) + total_bytes(manifest_.groups) + fs::file_size(folder_ / kManifestName);
}

fs::path Archive::path_of(FileId file) const {
  const int number = manifest_.file_number(file.number);
  return folder_ / (file.is_anchor ? anchor_file_name(number) : group_file_name(number));
}

std::optional<int> Archive::state_at(double time_tg) const {
  const auto found = std::ranges::equal_range(manifest_.times_tg, time_tg);
  return found.empty() ? std::nullopt : std::optional(static_cast<int>(found.begin() - manifest_.times_tg.begin()));
}

FileId Archive::file_of(int state) const {
  const std::vector<int>& anchors = manifest_.anchor_states;
  const auto number = static_cast<int>(std::ranges::upper_bound(anchors, state) - anchors.begin()) - 1;
  return {anchors[number] == state, number};
}

StateRange Archive::states_in(FileId file) const {
  const int anchor = manifest_.anchor_states[file.number];
  return file.is_anchor ? StateRange{anchor, anchor}
                        : StateRange{anchor + 1, manifest_.anchor_states[file.number + 1] - 1};
}

std::vector<FileId> Archive::files() const {
  std::vector<FileId> files{{true, 0}};
  for (int group = 0; group < manifest_.group_count(); ++group) {
    if (states_in({false, group}).count() > 0) {
      files.push_back({false, group});
    }
    files.push_back({true, group + 1});
  }
  return files;
}

NumberedFiles Archive::unlisted_files() const {
  NumberedFiles unlisted = find_numbered_files(folder_);
  for (const FileId file : manifest_.anchors.empty() ? std::vector<FileId>() : files()) {
    (file.is_anchor ? unlisted.anchors : unlisted.groups).erase(manifest_.file_number(file.number));
  }
  return unlisted;
}

void Archive::report(Reporter& reporter) const {
  if (const NumberedFiles unlisted = unlisted_files(); !unlisted.empty()) {
    reporter.warn(explain_unlisted(folder_, unlisted));
  }
  warn_of_gaps(manifest_.gaps(), reporter);
}

void Archive::require_one_run() const {
  const std::vector<FileId> all = files();
  const auto require_same = [&](const Simulation& other) {
    if (const auto difference = find_difference(manifest_.simulation, other)) {
      throw InputError(
          fmt::format("'{}' is not of one run: its dumps differ in {}. Decode it, and render each run's dumps apart.",
                      folder_.string(), *difference));
    }
  };
  const DumpHeader last = first_readable_header(*this, {all.rbegin(), all.rend()});
  require_same(last.simulation);
  for (const FileId file : last.refines_adaptively ? all : std::vector<FileId>()) {
    for (const StateRecord& record : records(file)) {
      require_same(blaming(file, [&] { return record.dump_header(); }).simulation);
    }
  }
}

void Archive::reject(FileId file, std::string_view problem) const {
  StateRange lost = states_in(file);
  if (file.is_anchor) {  // the groups on both sides are predicted from it
    lost.first = file.number > 0 ? manifest_.anchor_states[file.number - 1] + 1 : lost.first;
    lost.last = file.number < manifest_.group_count() ? manifest_.anchor_states[file.number + 1] - 1 : lost.last;
  }
  throw InputError(
      fmt::format("'{}' is damaged: {}. This affects t = {:.3f} to {:.3f} M, and no other times. Restore the file from "
                  "a copy, or go on without it after `slowlight repair --check-tiles`.",
                  path_of(file).string(), problem, manifest_.times_tg[lost.first], manifest_.times_tg[lost.last]));
}

std::unique_ptr<UnitFile> Archive::open(FileId file) const {
  return blaming(file, [&] {
    expect(fs::exists(path_of(file)), "it is missing");
    auto opened = std::make_unique<UnitFile>(path_of(file), entry_of(file), parts_);
    check_file_header(opened->header(), manifest_.settings, parts_, file.is_anchor ? 0 : states_in(file).count());
    return opened;
  });
}

std::vector<StateRecord> Archive::records(FileId file) const {
  return blaming(file,
                 [&] { return unpack_records(open(file)->read_records(), manifest_.layout, states_in(file).count()); });
}

DumpHeader Archive::dump_header(FileId file) const {
  return blaming(file, [&] {
    DumpHeader header = records(file)[0].dump_header();
    expect(header.simulation.cells == manifest_.simulation.cells, "its dump's grid is not the manifest's");
    const BlockMesh* mesh = header.simulation.mesh.get();
    const Index3& size = parts_[0].block_size;
    expect(mesh != nullptr ? mesh->block_size() == size &&
                                 parts_[0].tiling.cells == Index3{size[0], size[1], size[2] * mesh->block_count()}
                           : header.layout.blocks.refined == manifest_.layout.blocks.refined,
           "its dump's blocks are not the manifest's");
    return header;
  });
}

CycleTimes Archive::cycle_times() const {
  CycleTimes times;
  for (const FileId file : manifest_.anchors.empty() ? std::vector<FileId>() : files()) {
    try {
      std::ranges::for_each(records(file),
                            [&](const StateRecord& record) { add_noted_time(record.skeleton.image, times); });
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): its reader will name the damage
    }
  }
  return times;
}

DumpSeries Archive::with_own_times(DumpSeries series) const {
  if (std::ranges::any_of(series.dumps, &DumpEntry::has_rounded_time)) {
    settle_times(series, cycle_times());
  }
  return series;
}

Archive open_archive(const fs::path& folder, Reporter& reporter) {
  Archive archive(folder);
  archive.report(reporter);
  return archive;
}

std::string explain_unlisted(const fs::path& folder, const NumberedFiles& unlisted) {
  const std::vector<std::string> names = unlisted.names();
  return fmt::format(
      "'{}' holds {} that no manifest lists ({}{}), as when the manifest is lost or an older copy, or a writer is at "
      "work or was stopped. `slowlight repair` takes them in.",
      folder.string(), counted(names.size(), "file"), names.front(), names.size() > 1 ? " to " + names.back() : "");
}

}  // namespace slowlight
