#include "codec/encode/part_streams.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>

#include "base/parallel_for.hpp"
#include "base/ranges.hpp"

namespace slowlight {

PartStreams::PartStreams(int tiles, int streams_per_unit, int threads, std::size_t most_kept_bytes)
    : most_kept_bytes_(most_kept_bytes),
      workspaces_(threads, {std::vector<PlaneWriter>(streams_per_unit)}),
      kept_(tiles) {}

PartStreams::Workspace& PartStreams::filled(int tile, const Fill& fill) {
  Workspace& workspace = workspaces_[omp_get_thread_num()];
  std::ranges::for_each(workspace.streams, &PlaneWriter::clear);
  fill(tile, workspace.streams);
  return workspace;
}

void PartStreams::count(const Fill& fill) {
  for (Workspace& workspace : workspaces_) {
    workspace.counts.assign(kTableEntries, 0);
  }
  kept_.assign(kept_.size(), {});
  std::atomic<std::size_t> bytes = 0;
  parallel_for(kept_.size(), static_cast<int>(workspaces_.size()), [&](std::size_t tile) {
    Workspace& workspace = filled(static_cast<int>(tile), fill);
    for (const PlaneWriter& stream : workspace.streams) {
      stream.count_symbols(workspace.counts);
    }
    const std::size_t total = bytes += total_of(workspace.streams, &PlaneWriter::bytes);
    if (total <= most_kept_bytes_) {
      kept_[tile] = workspace.streams;
    }
  });
}

EncodedPart PartStreams::encode(const Fill& fill) {
  SymbolCounts counts(kTableEntries);
  for (const Workspace& workspace : workspaces_) {
    std::ranges::transform(counts, workspace.counts, counts.begin(), std::plus());
  }
  EncodedPart part{to_frequencies(counts), std::vector<Unit>(kept_.size())};
  const CodingTable table = PlaneWriter::coding_table(part.frequencies);
  parallel_for(kept_.size(), static_cast<int>(workspaces_.size()), [&](std::size_t tile) {
    const std::vector<PlaneWriter> kept = std::move(kept_[tile]);
    part.units[tile] = join_streams(transformed(kept.empty() ? filled(static_cast<int>(tile), fill).streams : kept,
                                                [&](const PlaneWriter& stream) { return stream.encode(table); }));
  });
  return part;
}

}  // namespace slowlight
