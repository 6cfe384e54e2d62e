#include "codec/encode/archived_dumps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/parallel_for.hpp"
#include "codec/verify/verify.hpp"
#include "fluid/dumps/state_sample.hpp"

namespace slowlight {
namespace {

constexpr std::string_view kRemedy =
    "An archive holds one history, and only grows forwards. After a restart from an earlier state, name a new archive; "
    "if the file is a stray, move it out of the folder";

int state_of(const Archive& archive, const DumpEntry& dump) {
  const std::optional<int> state = archive.state_at(dump.time_tg);
  if (!state) {
    throw InputError(fmt::format("'{}' (t = {:.3f} M) is not in '{}', which already reaches t = {:.3f} M. {}.",
                                 dump.path.string(), dump.time_tg, archive.folder().string(),
                                 archive.manifest().times_tg.back(), kRemedy));
  }
  return *state;
}

/// Whether a dump was last touched so long before its state was archived that no two clocks could disagree about it.
bool is_older_than_its_state(const Archive& archive, const DumpEntry& dump) {
  constexpr std::int64_t kMarginNs = std::int64_t{3600} * 1'000'000'000;
  const std::optional<int> state = archive.state_at(dump.time_tg);
  const std::optional<FileStamp> archived = state ? stamp_of(archive.path_of(archive.file_of(*state))) : std::nullopt;
  return archived && dump.stamp.changed_ns < archived->modified_ns - kMarginNs;
}

/// For a dump that is not as the encoder found it, but may differ only in its metadata or by rounding.
void require_same_values(const Archive& archive, std::span<const DumpEntry> dumps, Device& host) {
  Reporter silent;
  for (const DumpCheck& check : check_against(archive, dumps, host, silent)) {
    if (check.fault.empty()) {
      continue;
    }
    // A job that goes on from the last state writes it again under a new name, from variables that it has recovered.
    if (check.dump.time_tg == archive.manifest().times_tg.back()) {
      const RestoredState last = restore_last_state(archive, host);
      if (check.dump.path.filename() != last.record.name &&
          StateSample(last.values).is_same_state(StateSample(check.dump, archive.manifest().simulation))) {
        continue;
      }
    }
    throw InputError(fmt::format("'{}' already has t = {:.3f} M, but from a history that differs: {}. {}.",
                                 archive.folder().string(), check.dump.time_tg, check.fault, kRemedy));
  }
}

}  // namespace

std::size_t count_archived(const Archive& archive, std::span<const DumpEntry> dumps) {
  const std::vector<double>& times_tg = archive.manifest().times_tg;
  return times_tg.empty() ? 0
                          : std::ranges::upper_bound(dumps, times_tg.back(), {}, &DumpEntry::time_tg) - dumps.begin();
}

std::vector<DumpEntry> require_archived(const Archive& archive, std::span<const DumpEntry> dumps, Device& host,
                                        Reporter& reporter) {
  std::vector<DumpEntry> originals;
  for (std::span<const DumpEntry> rest = dumps; !rest.empty();) {
    const FileId file = archive.file_of(state_of(archive, rest[0]));
    const auto is_in_file = [&](const DumpEntry& dump) { return archive.file_of(state_of(archive, dump)) == file; };
    const auto batch = rest.first(std::ranges::find_if_not(rest, is_in_file) - rest.begin());
    rest = rest.subspan(batch.size());
    const std::vector<StateRecord> records = archive.records(file);
    const auto record_of = [&](const DumpEntry& dump) -> const StateRecord& {
      return records[state_of(archive, dump) - archive.states_in(file).first];
    };
    // Reading a file costs less than decoding a GOP, so values are compared only where the bytes differ.
    std::vector<DumpEntry> summed(batch.begin(), batch.end());
    parallel_for(summed.size(), host.threads(),
                 [&](std::size_t index) { summed[index].checksum = summed[index].checksum_of_files(); });
    std::vector<DumpEntry> changed;
    for (const DumpEntry& dump : summed) {
      if (dump.checksum != record_of(dump).source_checksum) {
        changed.push_back(dump);
      }
      if (dump.path.filename() == record_of(dump).name) {
        originals.push_back(dump);
      }
    }
    if (!changed.empty()) {
      require_same_values(archive, changed, host);
    }
    reporter.progress("Checking", 1 - static_cast<double>(rest.size()) / static_cast<double>(dumps.size()),
                      fmt::format("{} of {} archived dumps", dumps.size() - rest.size(), dumps.size()));
  }
  return originals;
}

void require_same_history(const Archive& archive, std::span<const DumpEntry> dumps, Device& host, Reporter& reporter) {
  // Resuming must not read terabytes again. The last dump is always read, since two runs can share their times.
  std::vector<DumpEntry> doubtful;
  std::ranges::copy_if(dumps, std::back_inserter(doubtful), [&](const DumpEntry& dump) {
    return &dump == &dumps.back() || !is_older_than_its_state(archive, dump);
  });
  require_archived(archive, doubtful, host, reporter);
}

}  // namespace slowlight
