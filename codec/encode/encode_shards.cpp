#include "codec/encode/encode_shards.hpp"

#include <fmt/format.h>

#include "codec/encode/archived_dumps.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

struct Shard {
  DumpSeries series;  ///< from the anchor before its first GOP
  fs::path folder;

  bool is_complete() const {
    return fs::exists(folder / kManifestName) && Archive(folder).manifest().times_tg.size() == series.dumps.size();
  }
};

/// Makes sure that the archive has begun, and returns how many of the dumps it has.
std::size_t begin_archive(DumpSeries& series, const fs::path& folder, const EncodeOptions& options,
                          Reporter& reporter) {
  ArchiveWriter writer(folder, options, reporter);
  writer.begin(series.first, series.dumps[0].path);
  series = writer.archive().with_own_times(std::move(series));
  if (const std::size_t known = count_archived(writer.archive(), series.dumps);
      !writer.manifest().can_take_group() && known < series.dumps.size()) {
    require_same_history(writer.archive(), std::span(series.dumps).first(known), writer.host(), reporter);
    writer.append(std::span(series.dumps).subspan(known, 1));
    writer.publish();
  }
  return count_archived(writer.archive(), series.dumps);
}

std::optional<Shard> shard_of(const Team& member, const DumpSeries& series, std::size_t known, std::size_t gop,
                              const fs::path& folder) {
  const auto [first_group, end_group] = member.part_of((series.dumps.size() - known + gop - 1) / gop);
  if (first_group == end_group) {
    return std::nullopt;
  }
  const std::size_t first = known - 1 + first_group * gop;
  const std::size_t count = std::min((end_group - first_group) * gop + 1, series.dumps.size() - first);
  const auto dumps = std::span(series.dumps).subspan(first, count);
  return Shard{{series.first, {dumps.begin(), dumps.end()}},
               folder / kShardsName / fmt::format("{}-{}", first, first + count - 1)};
}

}  // namespace

std::optional<EncodeSummary> encode_in_team(DumpSeries series, const fs::path& folder, const EncodeOptions& options,
                                            Team& team, Reporter& reporter) {
  make_folder(folder);
  std::size_t known = 0;
  {
    const FolderTurn turn(folder);
    known = begin_archive(series, folder, options, reporter);
  }
  if (known == 0) {
    throw InputError(
        fmt::format("cannot share the work: the dumps do not include the last state of '{}', from which the next "
                    "GOP is predicted. Add that dump, or encode with one process.",
                    folder.string()));
  }
  // Each checks its share of what is archived, and all of them the state that they go on from.
  const auto [first, end] = team.part_of(known - 1);
  std::vector<DumpEntry> archived(series.dumps.begin() + static_cast<std::ptrdiff_t>(first),
                                  series.dumps.begin() + static_cast<std::ptrdiff_t>(end));
  archived.push_back(series.dumps[known - 1]);
  Device host(Backend::kCpu, options.threads);  // not a writer's, whose lock would keep the other members out
  require_same_history(Archive(folder), archived, host, reporter);
  team.wait();
  EncodeSummary summary;
  if (const std::optional<Shard> own = shard_of(team, series, known, options.settings.gop, folder)) {
    summary = encode_dumps(own->series, own->folder, options, reporter);
  }
  team.wait();
  if (team.is_connected() && team.index > 0) {
    return std::nullopt;
  }

  const FolderTurn turn(folder);
  std::vector<Shard> shards;
  const bool is_joined = begin_archive(series, folder, options, reporter) == series.dumps.size();
  for (int index = 0; index < team.count && !is_joined; ++index) {
    if (std::optional<Shard> shard = shard_of(Team(index, team.count), series, known, options.settings.gop, folder)) {
      if (!shard->is_complete()) {
        reporter.note(fmt::format("This shard is done. The last to end joins them; shard {}/{} has not yet.", index + 1,
                                  team.count));
        return std::nullopt;
      }
      shards.push_back(std::move(*shard));
    }
  }
  ArchiveWriter writer(folder, options, reporter);
  writer.begin(series.first, series.dumps[0].path);
  for (const Shard& shard : shards) {
    const Archive part(shard.folder);
    try {
      require_same_history(part, shard.series.dumps, writer.host(), reporter);
    } catch (const InputError& cause) {
      throw InputError(
          fmt::format("cannot join the shards, since dumps have changed after one was encoded. Remove '{}', and run "
                      "the shards again.\n{}",
                      shard.folder.string(), cause.what()));
    }
    writer.join(part);
  }
  writer.publish();
  fs::remove_all(folder / kShardsName);
  return summary;
}

}  // namespace slowlight
