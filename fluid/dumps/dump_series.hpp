#pragma once

#include <limits>
#include <map>
#include <set>

#include "base/files.hpp"
#include "base/reporter.hpp"
#include "fluid/dumps/dump_name.hpp"
#include "fluid/dumps/restored_times.hpp"
#include "fluid/readers/dump_formats.hpp"

namespace slowlight {

struct StampedFile {
  std::filesystem::path path;
  FileStamp stamp;
};

struct DumpEntry {
  std::filesystem::path path;
  double time_tg;
  FileStamp stamp{};             ///< when it was listed
  bool is_steady = false;        ///< its stamp was the same at the scan before
  bool is_known_closed = false;  ///< no process has it open for writing; unknown on a shared file system
  /// What `checksum_of_files` gave, if they have been read. It holds only while they have their stamps.
  std::optional<std::uint64_t> checksum = {};
  std::vector<StampedFile> other_files = {};  ///< of other ranks, or of the magnetic field
  std::optional<StepClock> clock = {};        ///< from which the time may have been restored
  std::shared_ptr<const BlockMesh> mesh = {};

  bool has_rounded_time() const { return clock && clock->rounding_tg > 0; }
  bool has_changed() const;
  /// Unlike `has_changed`, this counts a rename, a link or a new owner.
  bool are_other_files_untouched() const;
  std::size_t stored_bytes() const;
  /// That of the file; or if there are several, that of their checksums.
  std::uint64_t checksum_of_files() const;
};

/// The dumps of one run, one for each time, in order.
struct DumpSeries {
  DumpHeader first;
  std::vector<DumpEntry> dumps;
  std::size_t stored_bytes = 0;
};

std::vector<double> times_of(std::span<const DumpEntry> dumps);

/// Restores the times again, to fit those that an archive of the run has.
void settle_times(DumpSeries& series, const CycleTimes& settled);

struct ScanOptions {
  bool lets_mesh_change = false;
  /// Those of an archive of the run. It is asked only if a dump's time is rounded, and then once.
  std::function<CycleTimes()> settled_times = {};
};

/// Lists a folder's dumps, again and again if it is being watched. It opens only the files that are new or changed.
class DumpScanner {
 public:
  explicit DumpScanner(std::filesystem::path folder, ScanOptions options = {})
      : folder_(std::move(folder)), options_(std::move(options)) {}

  struct Listing {
    DumpSeries series;
    /// All the dumps up to the time given to `continue_after`, copies too, in order. They are not in the series.
    std::vector<DumpEntry> earlier;
    double earlier_until_tg;
    /// Files that are unreadable or unfinished, with the error to give for each. A simulation may still be writing
    /// them.
    std::map<std::filesystem::path, std::string> unreadable;
    /// The dumps earlier than this have no unreadable file among them.
    double sound_before_tg = std::numeric_limits<double>::infinity();
    std::map<std::string, std::vector<std::string>> skipped;  ///< names, by their kind as in NotADump
    std::string first_skipped;                                ///< why one that is more than foreign cannot be used
    bool changed = false;                                     ///< since the last scan

    /// Says what was skipped, and gives the header's warning.
    void report(Reporter& reporter) const;
  };

  /// The series is to follow the state of this time, whose dump had that name.
  void continue_after(double time_tg, const std::string& name);
  /// Fixes the times of dumps that have been archived.
  void settle(std::span<const DumpEntry> dumps);
  /// Has `settled_times` asked again.
  void forget_settled() { settled_.reset(); }
  /// Throws if the series is not one history of one run.
  Listing scan();

 private:
  struct Finding {
    DumpEntry entry;
    bool is_dump = false;
    std::string error;                       ///< empty for a dump, and for a sound file without fluid
    std::optional<NotADump> skipped;         ///< why such a file is no dump
    std::optional<FileStamp> compared_with;  ///< of the dump whose time it repeats
  };

  Finding examine(const std::filesystem::path& path);
  /// Returns whether the file is new or changed.
  bool update(const DumpName& name, Finding& finding);
  void admit(const std::filesystem::path& path, DumpHeader header, DumpEntry& entry);
  void restore_times();
  static void require_true_repeat(const DumpEntry& dump, Finding& repeat, const Simulation& simulation);

  std::filesystem::path folder_;
  ScanOptions options_;
  std::optional<CycleTimes> settled_;
  std::shared_ptr<const BlockMesh> last_mesh_;
  double earlier_until_tg_ = -std::numeric_limits<double>::infinity();
  std::optional<DumpName> last_archived_;
  std::set<std::string> dump_prefixes_;  ///< of the numbered dumps that have been seen
  std::map<std::filesystem::path, Finding> findings_;
  std::optional<std::pair<std::filesystem::path, DumpHeader>> first_;
};

/// `path` is one dump or a folder. Files that are passed over are reported, and so are gaps in time.
DumpSeries find_dumps(const std::filesystem::path& path, Reporter& reporter, const ScanOptions& options = {});

}  // namespace slowlight
