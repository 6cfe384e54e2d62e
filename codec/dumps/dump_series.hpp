#pragma once

#include <limits>
#include <map>

#include "codec/dumps/dump_header.hpp"
#include "codec/io/files.hpp"
#include "codec/io/reporter.hpp"

namespace slowlight {

struct DumpEntry {
  std::filesystem::path path;
  double time_tg;
};

/// The dumps of one run, one for each time, in order.
struct DumpSeries {
  DumpHeader first;
  std::vector<DumpEntry> dumps;
  std::size_t stored_bytes = 0;
};

/// Lists a folder's dumps, again and again if it is being watched. It opens only the files that are new or changed.
class DumpScanner {
 public:
  explicit DumpScanner(std::filesystem::path folder) : folder_(std::move(folder)) {}

  struct Listing {
    DumpSeries series;
    /// Files that cannot be read, with the error to give for each. A simulation may still be writing them.
    std::map<std::filesystem::path, std::string> unreadable;
    /// The dumps earlier than this have no unreadable file among them.
    double sound_before_tg = std::numeric_limits<double>::infinity();
    std::vector<std::string> foreign, repeats;
    bool changed = false;  ///< since the last scan

    /// Says what was skipped, and warns of gaps and of a newer format.
    void report(Reporter& reporter) const;
  };

  /// Throws if the dumps are not one history of one run.
  Listing scan();

 private:
  struct Finding {
    FileStamp stamp;
    std::optional<double> time_tg;  ///< nothing if it is foreign or unreadable
    std::string error;
  };

  Finding examine(const std::filesystem::path& path, const FileStamp& stamp);

  std::filesystem::path folder_;
  std::map<std::filesystem::path, Finding> findings_;
  std::optional<std::pair<std::filesystem::path, DumpHeader>> first_;
};

/// `path` is one dump or a folder. Files that are passed over are reported.
DumpSeries find_dumps(const std::filesystem::path& path, Reporter& reporter);

}  // namespace slowlight
