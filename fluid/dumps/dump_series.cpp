#include "fluid/dumps/dump_series.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "base/open_writers.hpp"
#include "base/ranges.hpp"
#include "base/text.hpp"
#include "fluid/dumps/state_sample.hpp"
#include "fluid/gaps.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

/// Reads the header of a dump that its writers have closed, and lists its files. Throws a FileFault, which may be
/// NotADump.
DumpHeader read_finished_header(DumpEntry& entry) {
  Writers writers = Writers::kNone;
  // Writers are checked before the stamp is taken, so that the next scan notices one that comes or goes meanwhile.
  const auto stamp = [&](const fs::path& path) {
    const Writers found = find_writers(path);
    writers = writers == Writers::kSome || found == Writers::kNone ? writers : found;
    return stamp_of(path).value_or(FileStamp());
  };
  entry.stamp = stamp(entry.path);
  try {
    DumpHeader header = open_dump(entry.path).header;
    entry.other_files =
        transformed(header.other_files, [&](const fs::path& path) { return StampedFile{path, stamp(path)}; });
    entry.is_known_closed = writers == Writers::kNone;
    entry.time_tg = header.time_tg;
    entry.clock = header.clock;
    entry.mesh = header.simulation.mesh;
    if (writers != Writers::kSome) {
      return header;
    }
  } catch (const NotADump&) {
    throw;
  } catch (const FileFault&) {
    if (writers != Writers::kSome) {
      throw;
    }
  }
  throw unfinished_dump("a program has it open for writing");
}

void restore_times_of(std::vector<DumpEntry*> dumps, const CycleTimes& settled) {
  std::erase_if(dumps, [](const DumpEntry* dump) { return !dump->clock; });
  const std::vector<double> times_tg = restored_times(
      transformed(dumps, [](const DumpEntry* dump) { return dump->clock.value_or(StepClock()); }), settled);
  for (std::size_t index = 0; index < dumps.size(); ++index) {
    dumps[index]->time_tg = times_tg[index];
  }
}

void report_warning(const DumpHeader& header, Reporter& reporter) {
  if (!header.warning.empty()) {
    reporter.warn(header.warning);
  }
}

/// Numbers must rise with time, or two histories would be interleaved.
class HistoryCheck {
 public:
  void add(const DumpName& name, const DumpEntry& entry) {
    streams_.insert(name.stream());
    if (streams_.size() > 1) {
      throw InputError(fmt::format(
          "'{}' holds several streams of fluid dumps ({}). Put one, or links to it, in a folder of its own.",
          name.path.parent_path().string(), fmt::join(streams_, ", ")));
    }
    const DumpEntry before = std::exchange(latest_by_prefix_.try_emplace(name.prefix, entry).first->second, entry);
    if (name.is_numbered && before.time_tg > entry.time_tg) {
      throw InputError(fmt::format(
          "time runs backwards from '{}' (t = {:.3f} M) to '{}' (t = {:.3f} M), as after a restart from an earlier "
          "state. Move one of the two versions of that stretch out of the folder.",
          before.path.string(), before.time_tg, entry.path.string(), entry.time_tg));
    }
  }

  /// An unreadable file belongs somewhere after this time.
  double latest_before(const DumpName& name) const {
    const auto latest = latest_by_prefix_.find(name.prefix);
    return latest != latest_by_prefix_.end() ? latest->second.time_tg : -std::numeric_limits<double>::infinity();
  }

 private:
  std::set<std::string> streams_;
  std::map<std::string, DumpEntry> latest_by_prefix_;
};

}  // namespace

bool DumpEntry::has_changed() const {
  const auto differs = [](const StampedFile& file) { return !file.stamp.has_same_contents(stamp_of(file.path)); };
  return differs({path, stamp}) || std::ranges::any_of(other_files, differs);
}

bool DumpEntry::are_other_files_untouched() const {
  return std::ranges::all_of(other_files, [](const StampedFile& file) { return file.stamp == stamp_of(file.path); });
}

std::size_t DumpEntry::stored_bytes() const {
  return stamp.size + total_of(other_files, [](const StampedFile& file) { return file.stamp.size; });
}

std::uint64_t DumpEntry::checksum_of_files() const {
  std::vector<std::uint64_t> sums{checksum_of_file(path)};
  std::ranges::transform(other_files, std::back_inserter(sums),
                         [](const StampedFile& file) { return checksum_of_file(file.path); });
  return sums.size() == 1
             ? sums[0]
             : slowlight::checksum({reinterpret_cast<const std::uint8_t*>(sums.data()), sums.size() * sizeof(sums[0])});
}

std::vector<double> times_of(std::span<const DumpEntry> dumps) { return transformed(dumps, &DumpEntry::time_tg); }

void settle_times(DumpSeries& series, const CycleTimes& settled) {
  std::size_t agreed = 0;
  std::size_t known = 0;
  for (const DumpEntry& dump : series.dumps) {
    const std::optional<double> time_tg = dump.clock ? settled_time(*dump.clock, settled) : std::nullopt;
    known += time_tg ? 1 : 0;
    agreed += time_tg == dump.time_tg ? 1 : 0;
  }
  // Times that agree stay as they are, so that all who share the work on one listing have the same.
  if (!settled.empty() && (known == 0 || agreed < known)) {
    restore_times_of(transformed(series.dumps, [](DumpEntry& dump) { return &dump; }), settled);
  }
}

void DumpScanner::continue_after(double time_tg, const std::string& name) {
  earlier_until_tg_ = time_tg;
  const DumpName& last = last_archived_.emplace(name);
  if (last.is_numbered) {
    dump_prefixes_.insert(last.prefix);
  }
}

void DumpScanner::settle(std::span<const DumpEntry> dumps) {
  for (const DumpEntry& dump : dumps) {
    if (dump.clock && settled_) {
      settled_->emplace(dump.clock->cycle, dump.time_tg);
    }
  }
}

DumpScanner::Finding DumpScanner::examine(const fs::path& path) {
  Finding finding{{.path = path}};
  DumpHeader header;
  try {
    header = read_finished_header(finding.entry);
    if (finding.entry.has_changed()) {
      throw unfinished_dump("it changed while it was being read");
    }
  } catch (const NotADump& reason) {
    finding.skipped = reason;
    return finding;
  } catch (const FileFault& cause) {
    finding.error = explain_bad_dump(path, cause);
    return finding;
  } catch (const InputError& fault) {  // from OpenFile, which names the file itself
    finding.error = fault.what();
    return finding;
  }
  finding.is_dump = true;
  admit(path, std::move(header), finding.entry);
  return finding;
}

/// Throws unless the dump is of the same run as the first.
void DumpScanner::admit(const fs::path& path, DumpHeader header, DumpEntry& entry) {
  entry.mesh = last_mesh_ = is_same_mesh(entry.mesh, last_mesh_) ? last_mesh_ : entry.mesh;
  if (!first_) {
    first_.emplace(path, std::move(header));
    return;
  }
  const Simulation& first = first_->second.simulation;
  header.simulation.mesh = first.mesh;
  if (const auto difference = find_difference(first, header.simulation)) {
    throw InputError(
        fmt::format("'{}' and '{}' are not of one run: they differ in {}. Keep each run in its own folder.",
                    first_->first.string(), path.string(), *difference));
  }
  if (!options_.lets_mesh_change && !is_same_mesh(entry.mesh, first.mesh)) {
    throw InputError(fmt::format(
        "'{}' and '{}' have other blocks, as under adaptive refinement, and a mesh that changes in time cannot be "
        "archived. Keep those dumps, which render with `light: fast`; or give each stretch of one mesh its own folder.",
        first_->first.string(), path.string()));
  }
}

void DumpScanner::restore_times() {
  std::vector<DumpEntry*> dumps;
  for (Finding& finding : std::views::values(findings_)) {
    if (finding.is_dump) {
      dumps.push_back(&finding.entry);
    }
  }
  if (std::ranges::any_of(dumps, &DumpEntry::has_rounded_time)) {
    if (!settled_) {
      settled_ = options_.settled_times ? options_.settled_times() : CycleTimes();
    }
    restore_times_of(dumps, *settled_);
  }
}

bool DumpScanner::update(const DumpName& name, Finding& finding) {
  const bool is_same = !finding.entry.path.empty() &&
                       finding.entry.stamp == stamp_of(name.path).value_or(FileStamp()) &&
                       finding.entry.are_other_files_untouched();
  const bool may_be_completed = finding.skipped && finding.skipped->lacks_field() &&
                                (dump_prefixes_.empty() || dump_prefixes_.contains(name.prefix));
  if (is_same && finding.error.empty() && !may_be_completed) {
    finding.entry.is_steady = true;
    return false;
  }
  // Closing a file need not change its stamp.
  const bool was_unreadable = !finding.error.empty();
  const bool was_dump = finding.is_dump;
  finding = examine(name.path);
  if (finding.is_dump && name.is_numbered) {
    dump_prefixes_.insert(name.prefix);
  }
  return !is_same || was_unreadable == finding.error.empty() || was_dump != finding.is_dump;
}

/// A restart under new numbers may redo times that the folder has, with another outcome.
void DumpScanner::require_true_repeat(const DumpEntry& dump, Finding& repeat, const Simulation& simulation) {
  if (repeat.compared_with != dump.stamp &&
      !StateSample(dump, simulation).is_same_state(StateSample(repeat.entry, simulation))) {
    throw InputError(
        fmt::format("'{}' and '{}' both have t = {:.3f} M, but other fluid, as after a restart from an earlier state. "
                    "Move one of the two versions of that stretch out of the folder.",
                    dump.path.string(), repeat.entry.path.string(), dump.time_tg));
  }
  repeat.compared_with = dump.stamp;
}

void DumpScanner::Listing::report(Reporter& reporter) const {
  for (const auto& [kind, names] : skipped) {
    reporter.note(fmt::format("Skipped {} {}: {}{}", counted(names.size(), "file"), kind, names.front(),
                              names.size() > 1 ? ", ..." : ""));
  }
  report_warning(series.first, reporter);
}

DumpScanner::Listing DumpScanner::scan() {
  Listing listing{.earlier_until_tg = earlier_until_tg_};
  std::vector<DumpName> names = list_dump_names(folder_, last_archived_);
  for (const DumpName& name : names | std::views::filter(&DumpName::is_converted_copy)) {
    listing.skipped["converted from a .bin"].push_back(name.path.filename());
  }
  std::erase_if(names, std::mem_fn(&DumpName::is_converted_copy));
  std::map<fs::path, Finding> findings;
  for (const DumpName& name : names) {
    Finding& finding = findings[name.path] = std::move(findings_[name.path]);
    listing.changed = update(name, finding) || listing.changed;
  }
  findings_ = std::move(findings);
  restore_times();
  // A file may have been renamed meanwhile, and a link such as `latest` loses its dump when that is deleted.
  std::erase_if(names, [&](const DumpName& name) {
    return !findings_.at(name.path).error.empty() && !fs::exists(name.path) &&
           (!name.is_numbered || !fs::is_symlink(name.path));
  });
  if (first_) {
    listing.series.first = first_->second;
  }

  HistoryCheck history;
  std::map<double, const DumpEntry*> by_time;
  for (const DumpName& name : names) {
    Finding& finding = findings_.at(name.path);
    const DumpEntry& dump = finding.entry;
    if (finding.skipped && !(name.is_numbered && dump_prefixes_.contains(name.prefix))) {
      const NotADump& reason = *finding.skipped;
      if (reason.kind != nullptr) {
        listing.skipped[reason.kind].push_back(name.path.filename());
      }
      if (reason.remedy != nullptr && listing.first_skipped.empty()) {
        listing.first_skipped = explain_bad_dump(name.path, reason);
      }
    } else if (!finding.is_dump) {
      listing.unreadable[name.path] =
          finding.error.empty()
              ? explain_bad_dump(name.path, finding.skipped && finding.skipped->remedy != nullptr
                                                ? *finding.skipped
                                                : unfinished_dump("it is numbered among the dumps, but holds no fluid"))
              : finding.error;
      if (name.is_numbered) {
        listing.sound_before_tg = std::min(listing.sound_before_tg, std::nextafter(history.latest_before(name), 1e300));
      }
    } else if (dump.time_tg <= earlier_until_tg_) {
      listing.earlier.push_back(dump);
    } else if (const auto [first, is_new] = by_time.emplace(dump.time_tg, &dump); !is_new) {
      if (name.is_numbered) {
        require_true_repeat(*first->second, finding, listing.series.first.simulation);
      }
      listing.skipped["with a repeated time"].push_back(name.path.filename());
    } else {
      history.add(name, listing.series.dumps.emplace_back(dump));
      listing.series.stored_bytes += dump.stored_bytes();
    }
  }
  std::ranges::sort(listing.series.dumps, {}, &DumpEntry::time_tg);
  std::ranges::stable_sort(listing.earlier, {}, &DumpEntry::time_tg);
  return listing;
}

DumpSeries find_dumps(const fs::path& path, Reporter& reporter, const ScanOptions& options) {
  if (!fs::exists(path)) {
    throw InputError(fmt::format("cannot read '{}': no such file or folder. Check the path.", path.string()));
  }
  if (!fs::is_directory(path)) {
    try {
      DumpEntry entry{.path = path};
      const DumpHeader header = read_finished_header(entry);
      report_warning(header, reporter);
      restore_times_of({&entry}, {});
      return {header, {entry}, entry.stored_bytes()};
    } catch (const FileFault& cause) {
      throw InputError(explain_bad_dump(path, cause));
    }
  }
  DumpScanner::Listing listing = DumpScanner(path, options).scan();
  if (!listing.unreadable.empty()) {
    throw InputError(listing.unreadable.begin()->second);
  }
  listing.report(reporter);
  if (listing.series.dumps.empty()) {
    throw InputError(fmt::format("'{}' holds no {} dumps. Name the folder that the dumps are in.{}", path.string(),
                                 list_dump_formats(),
                                 listing.first_skipped.empty() ? "" : "\nslowlight " + listing.first_skipped));
  }
  warn_of_gaps(find_gaps(times_of(listing.series.dumps)), reporter);
  return std::move(listing.series);
}

}  // namespace slowlight
