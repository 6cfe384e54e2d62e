#include "codec/encode/encode_dumps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/stopwatch.hpp"
#include "codec/encode/archived_dumps.hpp"
#include "codec/encode/restart_front.hpp"
#include "fluid/gaps.hpp"

namespace slowlight {
namespace {

/// Warns of the gaps that `find_dumps` could not see, since they lie in the archive or at its end.
void warn_of_other_gaps(const DumpSeries& series, const Manifest& manifest, Reporter& reporter) {
  const std::vector<Gap> among_dumps = find_gaps(times_of(series.dumps));
  std::vector<Gap> gaps = manifest.gaps();
  std::erase_if(gaps, [&](const Gap& gap) { return std::ranges::count(among_dumps, gap) > 0; });
  warn_of_gaps(gaps, reporter);
}

}  // namespace

EncodeSummary encode_dumps(DumpSeries series, const std::filesystem::path& folder, const EncodeOptions& options,
                           Reporter& reporter) {
  ArchiveWriter writer(folder, options, reporter);
  writer.begin(series.first, series.dumps[0].path);
  series = writer.archive().with_own_times(std::move(series));
  const std::size_t known = count_archived(writer.archive(), series.dumps);
  if (known > 0) {
    require_same_history(writer.archive(), std::span(series.dumps).first(known), writer.host(), reporter);
    if (known == series.dumps.size() && writer.has_new_parameters()) {
      throw InputError(fmt::format(
          "cannot add a spin or an adiabatic index to '{}': they are stored with new states, and it has all these "
          "dumps. Give them in each config, or name a new archive.",
          folder.string()));
    }
    reporter.note(fmt::format("The archive already has {} of the {} dumps.", known, series.dumps.size()));
  }
  const auto dumps = std::span(series.dumps).subspan(known);
  if (const auto front = RestartFront().find(dumps, writer.archive(), writer.host())) {
    reporter.warn(RestartFront::explain(dumps[*front], dumps[*front + 1]));
  }
  Stopwatch since_published;
  for (std::size_t done = 0; done < dumps.size();) {
    const std::size_t count = std::min(writer.step_size(), dumps.size() - done);
    writer.append(dumps.subspan(done, count));
    // The manifest grows with the run, so small groups do not each rewrite it.
    if (done == 0 || done + count == dumps.size() || since_published.seconds() > 1) {
      writer.publish();
      since_published = {};
    }
    done += count;
    reporter.progress("Encoding", static_cast<double>(done) / static_cast<double>(dumps.size()),
                      fmt::format("{} of {} dumps", done, dumps.size()));
  }
  writer.report_bad_cells(reporter);
  warn_of_other_gaps(series, writer.manifest(), reporter);

  std::vector<DumpEntry> rewritten;
  std::ranges::copy_if(series.dumps, std::back_inserter(rewritten),
                       [](const DumpEntry& dump) { return dump.has_changed() && stamp_of(dump.path); });
  require_archived(writer.archive(), rewritten, writer.host(), reporter);
  return {dumps.size(), writer.reading_seconds()};
}

}  // namespace slowlight
