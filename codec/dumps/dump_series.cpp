#include "codec/dumps/dump_series.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <utility>

#include "codec/io/text.hpp"
#include "kernels/platform/errors.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

/// A name such as torus.out0.00012.phdf or dump_00000012.h5.
struct DumpName {
  bool unnumbered;  ///< such as `final`; sorts last, so that a numbered file of the same time is preferred
  std::string prefix;
  std::uint64_t number;
  fs::path path;

  explicit DumpName(const fs::path& file) : number(0), path(file) {
    const std::string stem = file.stem().string();
    const std::size_t digits = stem.find_last_not_of("0123456789") + 1;
    unnumbered = std::from_chars(stem.data() + digits, stem.data() + stem.size(), number).ec != std::errc();
    prefix = stem.substr(0, digits);
  }
  auto operator<=>(const DumpName&) const = default;

  /// KHARMA's output block, such as "out0".
  std::string stream() const {
    const std::string block = path.stem().stem().extension().string();
    return block.starts_with(".out") ? block.substr(1) : "";
  }
};

std::vector<DumpName> candidates(const fs::path& folder) {
  std::vector<DumpName> names;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const fs::path extension = entry.path().extension();
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (!hidden && (extension == ".phdf" || extension == ".h5" || extension == ".hdf5")) {
      names.emplace_back(entry.path());
    }
  }
  if (error) {
    throw InputError(fmt::format("cannot list '{}': {}. Check its permissions.", folder.string(), error.message()));
  }
  std::ranges::sort(names, std::less());
  return names;
}

void report_skipped(const std::vector<std::string>& names, std::string_view reason, Reporter& reporter) {
  if (!names.empty()) {
    reporter.note(fmt::format("Skipped {} {}: {}{}", counted(names.size(), "file"), reason, names.front(),
                              names.size() > 1 ? ", ..." : ""));
  }
}

void warn_of_gaps(const std::vector<DumpEntry>& dumps, Reporter& reporter) {
  const auto spacing = [&](std::size_t index) { return dumps[index + 1].time_tg - dumps[index].time_tg; };
  std::vector<std::size_t> gaps;
  for (std::size_t index = 2; index + 3 < dumps.size(); ++index) {
    if (spacing(index) >
        1.8 * std::max({spacing(index - 2), spacing(index - 1), spacing(index + 1), spacing(index + 2)})) {
      gaps.push_back(index);
    }
  }
  if (!gaps.empty()) {
    reporter.warn(
        fmt::format("the dumps have {} well above their spacing, first from t = {:.2f} to {:.2f} M. Are files missing?",
                    counted(gaps.size(), "gap"), dumps[gaps[0]].time_tg, dumps[gaps[0] + 1].time_tg));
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
    if (!name.unnumbered && before.time_tg > entry.time_tg) {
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

DumpScanner::Finding DumpScanner::examine(const fs::path& path, const FileStamp& stamp) {
  try {
    DumpHeader header = read_dump_header(hdf5::File::open(path));
    const double time_tg = header.time_tg;
    if (!first_) {
      first_.emplace(path, std::move(header));
    } else if (const auto difference = header.refined_blocks != first_->second.refined_blocks
                                           ? "their refined blocks, which must be static"
                                           : find_difference(first_->second.simulation, header.simulation)) {
      throw InputError(
          fmt::format("'{}' and '{}' are not of one run: they differ in {}. Keep each run in its own folder.",
                      first_->first.string(), path.string(), *difference));
    }
    return {stamp, time_tg};
  } catch (const NotADump&) {
    return {stamp};
  } catch (const hdf5::Error& cause) {
    return {stamp, std::nullopt, explain_bad_dump(path, cause)};
  }
}

void DumpScanner::Listing::report(Reporter& reporter) const {
  report_skipped(foreign, "without fluid", reporter);
  report_skipped(repeats, "with a repeated time", reporter);
  warn_of_gaps(series.dumps, reporter);
  warn_of_newer_format(series.first, reporter);
}

DumpScanner::Listing DumpScanner::scan() {
  Listing listing;
  HistoryCheck history;
  std::set<double> times;
  std::map<fs::path, Finding> findings;
  for (const DumpName& name : candidates(folder_)) {
    const FileStamp stamp = stamp_of(name.path).value_or(FileStamp());
    const auto earlier = findings_.find(name.path);
    const bool is_known = earlier != findings_.end() && earlier->second.stamp == stamp;
    const Finding& finding = findings[name.path] = is_known ? earlier->second : examine(name.path, stamp);
    listing.changed = listing.changed || !is_known;
    if (!finding.error.empty()) {
      listing.unreadable[name.path] = finding.error;
      if (!name.unnumbered) {
        listing.sound_before_tg = std::min(listing.sound_before_tg, std::nextafter(history.latest_before(name), 1e300));
      }
    } else if (!finding.time_tg) {
      listing.foreign.push_back(name.path.filename());
    } else if (!times.insert(*finding.time_tg).second) {
      listing.repeats.push_back(name.path.filename());
    } else {
      history.add(name, listing.series.dumps.emplace_back(DumpEntry{name.path, *finding.time_tg}));
      listing.series.stored_bytes += stamp.size;
    }
  }
  findings_ = std::move(findings);
  std::ranges::sort(listing.series.dumps, {}, &DumpEntry::time_tg);
  if (first_) {
    listing.series.first = first_->second;
  }
  return listing;
}

DumpSeries find_dumps(const fs::path& path, Reporter& reporter) {
  if (!fs::exists(path)) {
    throw InputError(fmt::format("cannot read '{}': no such file or folder. Check the path.", path.string()));
  }
  if (!fs::is_directory(path)) {
    try {
      const DumpHeader header = read_dump_header(hdf5::File::open(path));
      warn_of_newer_format(header, reporter);
      return {header, {{path, header.time_tg}}, fs::file_size(path)};
    } catch (const hdf5::Error& cause) {
      throw InputError(explain_bad_dump(path, cause));
    }
  }
  DumpScanner::Listing listing = DumpScanner(path).scan();
  if (!listing.unreadable.empty()) {
    throw InputError(listing.unreadable.begin()->second);
  }
  listing.report(reporter);
  if (listing.series.dumps.empty()) {
    throw InputError(fmt::format(
        "'{}' holds no KHARMA (.phdf) or iharm (.h5) dumps. Name the folder that the dumps are in.", path.string()));
  }

  return std::move(listing.series);
}

}  // namespace slowlight
