#include "codec/watch/watcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <thread>
#include <utility>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "codec/encode/archived_dumps.hpp"
#include "fluid/gaps.hpp"

namespace slowlight {
namespace {

/// A backlog is worked through for at most this long between scans of the folder, so that a restart is noticed.
constexpr double kLongestWithoutLookSeconds = 30;

/// How many of the first dumps are complete: they read, no writer has them open, and they have stopped changing.
std::size_t count_complete(const DumpScanner::Listing& listing, bool finishing) {
  const std::vector<DumpEntry>& dumps = listing.series.dumps;
  const auto is_complete = [&](const DumpEntry& dump) {
    // Where writers cannot be seen, only the next dump shows that the simulation is done with one.
    const bool is_done_with = dump.is_known_closed || &dump != &dumps.back();
    return dump.time_tg < listing.sound_before_tg && dump.is_steady && (is_done_with || finishing);
  };
  return std::ranges::find_if_not(dumps, is_complete) - dumps.begin();
}

}  // namespace

Watcher::Watcher(const std::filesystem::path& dumps, const std::filesystem::path& archive, WatchOptions options,
                 Reporter& reporter)
    : options_(std::move(options)),
      reporter_(reporter),
      folder_(dumps, options_.deletes, reporter),
      scanner_(dumps, {.settled_times =
                           [this] {
                             return writer_.manifest().anchors.empty() ? CycleTimes() : writer_.archive().cycle_times();
                           }}),
      writer_(archive, options_.encode, reporter) {
  follow_archive();
}

void Watcher::follow_archive() {
  scanner_.forget_settled();
  if (!writer_.manifest().times_tg.empty()) {
    scanner_.continue_after(writer_.manifest().times_tg.back(), writer_.last_dump_name());
  }
}

void Watcher::warn_once(const std::string& message) {
  if (warnings_.insert(message).second) {
    reporter_.warn(message);
  }
}

void Watcher::delete_checked(const std::vector<DumpCheck>& checks, bool has_later_dump) {
  using Deletion = WatchedFolder::Deletion;
  for (const DumpCheck& check : checks) {
    const DumpEntry& dump = check.dump;
    const auto keep = [&](std::string_view reason) {
      warn_once(fmt::format("kept '{}': {}.", dump.path.string(), reason));
    };
    if (!options_.deletes || (check.is_anchor && options_.keeps_anchors)) {
      settled_[dump.path] = dump.stamp;
    } else if (!check.dispensable) {
      keep("it has changed since it was archived, or holds something that the archive does not");
      settled_[dump.path] = dump.stamp;
    } else if (!names_.has(dump.path)) {
      keep("it is archived, but is not named like the simulation's dumps");
      settled_[dump.path] = dump.stamp;
    } else if (!dump.is_known_closed && !has_later_dump && dump.time_tg == writer_.manifest().times_tg.back()) {
      keep("on this file system, only a later dump can show that its writer is done with it");
      settled_[held_newest_ = dump.path] = dump.stamp;
    } else if (const Deletion outcome = folder_.delete_unchanged(dump.path, *check.dispensable);
               outcome == Deletion::kDone) {
      ++summary_.deleted;
      deleted_.insert(dump.path);
      // These go last, since a listing takes no notice of them without the first.
      for (const StampedFile& file : dump.other_files) {
        if (folder_.delete_unchanged(file.path, file.stamp) != Deletion::kDone) {
          warn_once(fmt::format("kept '{}': it has changed since it was archived, or is open for writing.",
                                file.path.string()));
        }
      }
    } else {  // the next look takes it up again
      keep(outcome == Deletion::kInUse ? "a program has it open for writing" : "it has changed since it was archived");
    }
  }
}

/// Checks the dumps of archived times: those that an earlier watcher left, copies, or the first of a restart.
void Watcher::settle_archived(std::span<const DumpEntry> dumps, bool has_later_dump) {
  if (has_later_dump) {
    settled_.erase(std::exchange(held_newest_, {}));
  }
  std::vector<DumpEntry> unsettled;
  std::ranges::copy_if(dumps, std::back_inserter(unsettled), [&](const DumpEntry& dump) {
    const auto settled = settled_.find(dump.path);
    return settled == settled_.end() || settled->second != dump.stamp;
  });
  if (unsettled.empty()) {
    return;
  }
  const Archive archive = writer_.archive();
  std::vector<DumpEntry> deletable;
  if (options_.deletes) {
    deletable = require_archived(archive, unsettled, writer_.host(), reporter_);
    std::erase_if(deletable, [&](const DumpEntry& dump) {
      return options_.keeps_anchors && archive.file_of(archive.state_at(dump.time_tg).value_or(0)).is_anchor;
    });
  } else {
    require_same_history(archive, unsettled, writer_.host(), reporter_);
  }
  for (const DumpEntry& dump : unsettled) {
    settled_[dump.path] = dump.stamp;
  }
  for (const DumpEntry& dump : deletable) {
    settled_.erase(dump.path);
  }
  if (!deletable.empty()) {
    writer_.publish();  // the earlier one may have been stopped before its manifest was safe on disk
    delete_checked(check_against(archive, deletable, writer_.host(), reporter_), has_later_dump);
  }
}

void Watcher::archive_gop(std::span<const DumpEntry> dumps, bool has_later_dump) {
  writer_.append(dumps);
  writer_.release_memory();
  writer_.report_bad_cells(reporter_);
  Reporter silent;
  const std::vector<DumpCheck> checks = check_against(writer_.archive(), dumps, writer_.host(), silent);
  for (const DumpCheck& check : checks) {
    if (!check.fault.empty() || check.dump.has_changed()) {
      throw InputError(
          fmt::format("{}. Nothing of this GOP was published or deleted; run the command again.",
                      check.fault.empty() ? fmt::format("'{}' has changed", check.dump.path.string()) : check.fault));
    }
  }
  writer_.publish();
  scanner_.continue_after(dumps.back().time_tg, dumps.back().path.filename());
  scanner_.settle(dumps);
  summary_.archived += dumps.size();
  const std::size_t deleted_before = summary_.deleted;
  delete_checked(checks, has_later_dump);
  reporter_.note(fmt::format("Archived {} up to t = {:.3f} M, and deleted {}.", counted(dumps.size(), "dump"),
                             dumps.back().time_tg, summary_.deleted - deleted_before));
}

void Watcher::report_gaps(std::span<const DumpEntry> waiting, bool finishing) {
  std::vector<double> times_tg = writer_.manifest().times_tg;
  std::ranges::copy(times_of(waiting), std::back_inserter(times_tg));
  std::vector<Gap> gaps = writer_.manifest().gaps(times_of(waiting));
  // The latest intervals may yet turn out to begin a new cadence.
  const std::size_t undecided = finishing ? 0 : std::min(times_tg.size(), kShortestCadence);
  std::erase_if(gaps, [&](const Gap& gap) {
    return gap.from_tg < gaps_reported_until_tg_ ||
           (undecided > 0 && gap.from_tg >= times_tg[times_tg.size() - undecided]);
  });
  warn_of_gaps(gaps, reporter_);
  gaps_reported_until_tg_ = gaps.empty() ? gaps_reported_until_tg_ : gaps.back().to_tg;
}

bool Watcher::work_through(const Listing& listing, bool finishing) {
  const Stopwatch since_look;
  const std::span<const DumpEntry> waiting = listing.series.dumps;
  if (!has_begun_ && !(waiting.empty() && listing.earlier.empty())) {
    const bool was_empty = writer_.manifest().times_tg.empty();
    writer_.begin(listing.series.first, (listing.earlier.empty() ? waiting[0] : listing.earlier[0]).path);
    has_begun_ = true;
    if (was_empty && !writer_.manifest().times_tg.empty()) {  // it found a first anchor without a manifest
      follow_archive();
      return false;
    }
  }
  if (options_.deletes && names_.learn(listing)) {
    settled_.clear();
  }
  settle_archived(listing.earlier, !waiting.empty());

  std::size_t complete = count_complete(listing, finishing);
  std::vector<std::string> obstacles;
  std::ranges::copy(std::views::values(listing.unreadable), std::back_inserter(obstacles));
  if (const auto front =
          waiting.empty() ? std::nullopt : restart_front_.find(waiting, writer_.archive(), writer_.host())) {
    complete = std::min(complete, *front);  // the newer dump stays too, as the evidence
    obstacles.push_back("cannot archive two histories: " + RestartFront::explain(waiting[*front], waiting[*front + 1]));
  }
  report_gaps(waiting.first(complete), finishing);
  // Before an obstacle, a short GOP would stay short for good, so it waits for the file to be mended.
  const bool takes_the_rest = finishing && complete == waiting.size();
  for (std::size_t done = 0; complete - done >= (takes_the_rest ? 1 : writer_.step_size());) {
    if (done > 0 && since_look.seconds() > kLongestWithoutLookSeconds && !finishing) {
      return false;
    }
    const std::size_t count = std::min(writer_.step_size(), complete - done);
    archive_gop(waiting.subspan(done, count), done + count < waiting.size());
    done += count;
  }
  for (const std::string& obstacle : obstacles) {
    if (finishing) {
      throw InputError(obstacle);
    }
    if (!listing.changed && complete < waiting.size()) {
      warn_once("waiting, because slowlight " + obstacle);
    }
  }
  return true;
}

bool Watcher::poll(bool may_finish) {
  const Listing listing = scanner_.scan();
  deleted_.clear();
  const bool finishing = may_finish && !listing.changed;
  if (finishing || (!has_begun_ && !listing.series.dumps.empty() && !options_.idle_seconds)) {
    listing.report(reporter_);
  }
  if (finishing && listing.series.dumps.empty() && writer_.manifest().times_tg.empty() &&
      !listing.first_skipped.empty()) {
    throw InputError(listing.first_skipped);
  }
  try {
    return !work_through(listing, finishing) || listing.changed;
  } catch (const InputError&) {
    writer_.discard_unpublished();
    follow_archive();
    // A dump that was rewritten or moved under us is no fault. The next look finds out what has become of it.
    const auto is_disturbed = [&](const DumpEntry& dump) {
      return dump.has_changed() && !deleted_.contains(dump.path);
    };
    if (std::ranges::none_of(listing.series.dumps, is_disturbed) &&
        std::ranges::none_of(listing.earlier, is_disturbed)) {
      throw;
    }
    return true;
  }
}

WatchSummary Watcher::run() {
  for (Stopwatch idle;; std::this_thread::sleep_for(
           std::chrono::duration<double>(std::min(options_.poll_seconds, options_.idle_seconds.value_or(1e9) / 2)))) {
    const bool is_idle = idle.seconds() >= options_.idle_seconds.value_or(1e300);
    if (poll(is_idle)) {
      idle = {};
    } else if (is_idle) {
      return summary_;
    }
  }
}

}  // namespace slowlight
