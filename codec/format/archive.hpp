#pragma once

#include "base/errors.hpp"
#include "codec/format/state_record.hpp"
#include "codec/format/unit_file.hpp"

namespace slowlight {

/// One of an archive's files.
struct FileId {
  bool is_anchor;
  int number;  ///< its place in the manifest

  bool operator==(const FileId&) const = default;
};

/// Whether the path is meant as an archive, sound or not.
bool looks_like_archive(const std::filesystem::path& path);

/// An archive as its manifest described it when it was opened. It may have grown since.
class Archive {
 public:
  /// Its simulation is from the first header of a dump that can be read. The manifest has less, and only as the version
  /// that wrote it understood the dumps.
  explicit Archive(const std::filesystem::path& folder);
  Archive(std::filesystem::path folder, Manifest manifest);

  const std::filesystem::path& folder() const { return folder_; }
  const Manifest& manifest() const { return manifest_; }
  const std::vector<MeshPart>& parts() const { return parts_; }
  /// With the manifest.
  std::size_t stored_bytes() const;

  std::filesystem::path path_of(FileId file) const;
  const FileEntry& entry_of(FileId file) const {
    return (file.is_anchor ? manifest_.anchors : manifest_.groups)[file.number];
  }
  std::optional<int> state_at(double time_tg) const;
  /// The file that holds a state.
  FileId file_of(int state) const;
  /// The states that a file holds. A group with no inner states has none, and no file.
  StateRange states_in(FileId file) const;
  /// All that exist, in the order of their states.
  std::vector<FileId> files() const;
  /// The numbered files in its folder that the manifest lacks.
  NumberedFiles unlisted_files() const;
  /// Warns of those, and of gaps in time.
  void report(Reporter& reporter) const;
  /// Throws if the headers of its first and last dumps differ, or any two meshes. Version 0.1.0 let such dumps pass for
  /// one run.
  void require_one_run() const;

  /// Runs `action`, and turns a fault into an InputError that names the file and the times that are lost with it.
  template <class Action>
  auto blaming(FileId file, const Action& action) const {
    try {
      return action();
    } catch (const Damage& damage) {
      reject(file, damage.what());
    }
  }

  std::unique_ptr<UnitFile> open(FileId file) const;
  /// One for each state of the file.
  std::vector<StateRecord> records(FileId file) const;
  /// That of the dump of the file's first state.
  DumpHeader dump_header(FileId file) const;
  /// Of the states whose dumps have a clock. Those in damaged files are left out.
  CycleTimes cycle_times() const;
  /// Gives the dumps that it holds the times that it has for them, if theirs were rounded.
  DumpSeries with_own_times(DumpSeries series) const;

 private:
  [[noreturn]] void reject(FileId file, std::string_view problem) const;

  std::filesystem::path folder_;
  Manifest manifest_;
  std::vector<MeshPart> parts_;
};

/// For a command that reads it: opens it and reports on it.
Archive open_archive(const std::filesystem::path& folder, Reporter& reporter);
/// The problem, cause and remedy.
std::string explain_unlisted(const std::filesystem::path& folder, const NumberedFiles& unlisted);

}  // namespace slowlight
