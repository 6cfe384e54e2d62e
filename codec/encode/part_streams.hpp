#pragma once

#include <functional>

#include "codec/encode/plane_writer.hpp"

namespace slowlight {

struct EncodedPart {
  SymbolFrequencies frequencies;
  std::vector<Unit> units;
};

/// The streams of all tiles of a part. None can be coded until the symbols of all have been counted.
class PartStreams {
 public:
  /// Writes the streams of a tile, on any of the threads.
  using Fill = std::function<void(int tile, std::span<PlaneWriter> streams)>;

  /// The streams are kept from counting to coding as far as they fit in `most_kept_bytes`.
  PartStreams(int tiles, int streams_per_unit, int threads, std::size_t most_kept_bytes = std::size_t{128} << 20);

  /// Replaces what was counted before.
  void count(const Fill& fill);
  /// `fill` is for the tiles that were not kept, and must write what was counted.
  EncodedPart encode(const Fill& fill);

 private:
  struct alignas(128) Workspace {
    std::vector<PlaneWriter> streams;
    SymbolCounts counts;
  };

  Workspace& filled(int tile, const Fill& fill);

  std::size_t most_kept_bytes_;
  std::vector<Workspace> workspaces_;           ///< one for each thread
  std::vector<std::vector<PlaneWriter>> kept_;  ///< [tile][stream]
};

}  // namespace slowlight
