#pragma once

// The host's share of decoding, which any thread may do: from an archive's files to what the kernels take.

#include <future>

#include "codec/format/archive.hpp"
#include "codec/kernels/decode_kernels.hpp"
#include "kernels/platform/staging.hpp"

namespace slowlight {

/// Rising tiles of one part, in states that are one anchor, or lie within one group and its anchors.
struct TileRequest : LoadRequest {
  int part = 0;
  ChannelRange channels = {};  ///< which may not split a vector; the inner states of the others are left undefined

  bool operator==(const TileRequest&) const = default;
};

/// The files that those states need, in the order of RequestFile.
std::vector<FileId> files_for(const Archive& archive, StateRange states);

/// A request with its files. Each is opened by the first thread that needs it.
struct OpenRequest : TileRequest {
  struct File {
    FileId id;
    std::shared_future<std::unique_ptr<UnitFile>> units;
    std::shared_future<std::unique_ptr<DecodingTables>> tables;
    bool is_shared;  ///< with the request before
  };

  /// Shares the files that `before` has too. If that is not null and `is_pending`, it may also hand on its last anchor.
  OpenRequest(const Archive& archive, TileRequest request, OpenRequest* before, bool is_pending);

  const Archive& archive;
  StateRange held;  ///< all that are decoded
  std::vector<File> files;
  std::vector<int> earlier_slots;  ///< of each tile in the request before, if its first anchor comes from there, or -1
  bool takes_anchor_over = false, hands_anchor_on = false;
};

/// Consecutive tiles of a request, which are decoded together.
struct Batch {
  std::shared_ptr<const OpenRequest> request;
  std::size_t first_slot, count;

  bool covers(const Batch& other) const { return request == other.request && first_slot == other.first_slot; }
};

/// A batch's checked units, and all else that its kernels read.
struct PackedBatch {
  explicit PackedBatch(const Device& device) : parcel(device) {}

  /// The most that one of that many tiles holds beside its words.
  static std::size_t overhead_bytes(std::size_t tiles, int states, int channels);
  /// Throws an InputError if a file is damaged.
  void read(const Batch& batch);

  Parcel parcel;
  std::array<const DecodingTables*, kRequestFiles> tables{};
  std::span<std::uint16_t> words;
  std::span<StreamSpan> spans;
  std::span<AnchorPlace> anchors;
  const PredictionStep* steps = nullptr;
  const int *tiles = nullptr, *earlier_slots = nullptr;
};

}  // namespace slowlight
