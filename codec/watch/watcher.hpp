#pragma once

#include <set>

#include "codec/encode/encode_dumps.hpp"
#include "codec/score/verify.hpp"

namespace slowlight {

struct WatchOptions {
  EncodeOptions encode;
  bool deletes = false;
  bool keeps_anchors = false;
  std::optional<double> idle_seconds;  ///< ends the watch once the folder has been still for this long
  double poll_seconds = 2;
};

struct WatchSummary {
  std::size_t archived = 0, deleted = 0;
};

/// Archives the dumps of a running simulation. A dump is deleted only once a published manifest lists it, and what is
/// on disk has been decoded and checked against it.
class Watcher {
 public:
  Watcher(const std::filesystem::path& dumps, const std::filesystem::path& archive, WatchOptions options,
          Reporter& reporter);

  /// Looks at the folder once, and archives each GOP that is complete. When `finishing`, every dump counts as complete
  /// and the last GOP may be short. Returns whether the folder has changed since the last look.
  bool poll(bool finishing);
  WatchSummary run();

 private:
  void archive_step(std::span<const DumpEntry> dumps);
  void settle_earlier(std::span<const DumpEntry> dumps);
  void delete_checked(const std::vector<DumpCheck>& checks);

  WatchOptions options_;
  Reporter& reporter_;
  DumpScanner scanner_;
  Device host_;
  ArchiveWriter writer_;
  bool has_begun_ = false;
  std::set<std::filesystem::path> reported_;
  WatchSummary summary_;
};

}  // namespace slowlight
