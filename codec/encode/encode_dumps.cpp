#include "codec/encode/encode_dumps.hpp"

#include <fmt/format.h>

#include "codec/io/stopwatch.hpp"
#include "codec/score/verify.hpp"

namespace slowlight {

void require_same_source(const Archive& archive, const DumpEntry& dump) {
  Device host;
  Reporter silent;
  if (const std::string fault = check_against(archive, {&dump, 1}, host, silent).front().fault; !fault.empty()) {
    throw InputError(fmt::format("'{}' already has t = {:.3f} M, but from a run that differs: {}. Name a new archive.",
                                 archive.folder().string(), dump.time_tg, fault));
  }
}

EncodeSummary encode_dumps(const DumpSeries& series, const std::filesystem::path& folder, const EncodeOptions& options,
                           Reporter& reporter) {
  ArchiveWriter writer(folder, options);
  writer.begin(series.first);
  const std::span<const DumpEntry> dumps = writer.still_to_append(series.dumps);
  if (const std::size_t known = series.dumps.size() - dumps.size(); known > 0) {
    require_same_source(writer.archive(), series.dumps[known - 1]);
    reporter.note(fmt::format("The archive already has {} of the {} dumps.", known, series.dumps.size()));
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
  return {dumps.size(), writer.reading_seconds()};
}

}  // namespace slowlight
