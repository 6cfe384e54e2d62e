#include "codec/watch/watcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "codec/io/stopwatch.hpp"
#include "codec/io/text.hpp"

namespace slowlight {

namespace fs = std::filesystem;

namespace {

fs::path existing_folder(const fs::path& path) {
  if (!fs::is_directory(path)) {
    throw InputError(fmt::format("cannot watch '{}': no such folder. Name the folder that the simulation writes to.",
                                 path.string()));
  }
  return path;
}

}  // namespace

Watcher::Watcher(const fs::path& dumps, const fs::path& archive, WatchOptions options, Reporter& reporter)
    : options_(std::move(options)),
      reporter_(reporter),
      scanner_(existing_folder(dumps)),
      host_(Backend::kCpu, options_.encode.threads),
      writer_(archive, options_.encode) {}

void Watcher::delete_checked(const std::vector<DumpCheck>& checks) {
  for (const DumpCheck& check : checks) {
    if (!options_.deletes || (check.is_anchor && options_.keeps_anchors)) {
      continue;
    }
    if (!check.dispensable || check.dispensable != stamp_of(check.dump.path)) {
      reporter_.warn(
          fmt::format("kept '{}': it has changed since it was archived, or holds something that the archive does not.",
                      check.dump.path.string()));
      continue;
    }
    fs::remove(check.dump.path);
    ++summary_.deleted;
  }
}

/// Dumps that an earlier watcher archived, but was stopped before deleting.
void Watcher::settle_earlier(std::span<const DumpEntry> dumps) {
  if (dumps.empty()) {
    return;
  }
  const Archive archive = writer_.archive();
  require_same_source(archive, dumps.back());
  std::vector<DumpEntry> deletable;
  std::ranges::copy_if(dumps, std::back_inserter(deletable), [&](const DumpEntry& dump) {
    return options_.deletes &&
           !(options_.keeps_anchors && archive.file_of(archive.state_at(dump.time_tg).value_or(0)).is_anchor);
  });
  if (!deletable.empty()) {
    writer_.publish();  // the earlier one may have been stopped before its manifest was safe on disk
    delete_checked(check_against(archive, deletable, host_, reporter_));
  }
}

void Watcher::archive_step(std::span<const DumpEntry> dumps) {
  writer_.append(dumps);
  writer_.release_memory();
  writer_.report_bad_cells(reporter_);
  Reporter silent;
  const std::vector<DumpCheck> checks = check_against(writer_.archive(), dumps, host_, silent);
  for (const DumpCheck& check : checks) {
    if (!check.fault.empty()) {
      throw InputError(fmt::format(
          "{}. Was it rewritten just now? Nothing of this GOP was published or deleted; run the command again.",
          check.fault));
    }
  }
  writer_.publish();
  summary_.archived += dumps.size();
  const std::size_t deleted_before = summary_.deleted;
  delete_checked(checks);
  reporter_.note(fmt::format("Archived {} up to t = {:.3f} M, and deleted {}.", counted(dumps.size(), "dump"),
                             dumps.back().time_tg, summary_.deleted - deleted_before));
}

bool Watcher::poll(bool finishing) {
  const DumpScanner::Listing listing = scanner_.scan();
  const std::vector<DumpEntry>& dumps = listing.series.dumps;
  if (finishing || (!has_begun_ && !dumps.empty() && !options_.idle_seconds)) {
    listing.report(reporter_);
  }
  std::span<const DumpEntry> waiting;
  if (!dumps.empty()) {
    const bool is_first_look = !std::exchange(has_begun_, true);
    if (is_first_look) {
      writer_.begin(listing.series.first);
    }
    waiting = writer_.still_to_append(dumps);
    if (is_first_look) {
      settle_earlier(std::span(dumps).first(dumps.size() - waiting.size()));
    }
  }
  // A dump is complete once it reads, and either a later one exists or it has not changed between two looks.
  const auto is_sound = [&](const DumpEntry& dump) { return dump.time_tg < listing.sound_before_tg; };
  std::size_t complete = std::ranges::find_if_not(waiting, is_sound) - waiting.begin();
  if (complete > 0 && complete == waiting.size() && listing.changed && !finishing) {
    --complete;
  }
  // Before a gap, a short GOP would stay short for good, so it waits for the file to be mended.
  const bool takes_the_rest = finishing && complete == waiting.size();
  for (std::size_t done = 0; complete - done >= (takes_the_rest ? 1 : writer_.step_size());) {
    const std::size_t count = std::min(writer_.step_size(), complete - done);
    archive_step(waiting.subspan(done, count));
    done += count;
  }
  for (const auto& [path, error] : listing.unreadable) {
    if (finishing) {
      throw InputError(error);
    }
    if (!listing.changed && complete < waiting.size() && reported_.insert(path).second) {
      reporter_.warn("waiting, because slowlight " + error);
    }
  }
  return listing.changed;
}

WatchSummary Watcher::run() {
  for (Stopwatch idle;; std::this_thread::sleep_for(
           std::chrono::duration<double>(std::min(options_.poll_seconds, options_.idle_seconds.value_or(1e9) / 2)))) {
    if (poll(false)) {
      idle = {};
    } else if (idle.seconds() >= options_.idle_seconds.value_or(1e300)) {
      poll(true);
      return summary_;
    }
  }
}

}  // namespace slowlight
