#pragma once

#include "base/read_ahead.hpp"
#include "codec/decode/unit_batch.hpp"
#include "codec/format/device_coding.hpp"

namespace slowlight {

/// Some tiles through a range of states, on the device for the work that the receiver queues.
struct DecodedTiles {
  const float* values;  ///< [tile][state][channel][cell]
  std::size_t tile_stride, state_stride;
  std::size_t first_slot, count;  ///< their places in the request
};

/// Decodes an archive's tiles on a device, a batch at a time, while other threads read the next batches.
class TileDecoder {
 public:
  using Receiver = std::function<void(const DecodedTiles&)>;

  TileDecoder(const Archive& archive, Device& device);

  /// Every tile, so that a tile's slot is its number. The states are as in TileRequest.
  void decode_all(int part, StateRange states, const Receiver& receive);
  /// The same, into the first states of a buffer. The device must be the host.
  void decode_into(const GroupBuffer& target, int part, StateRange states);

  /// Names the next requests, so that they are read ahead, and an anchor that two share is decoded once.
  void announce(std::span<const TileRequest> requests);
  /// Decodes without waiting for the device. The values can be trusted after `settle`.
  void queue(const TileRequest& request, const Receiver& receive);
  /// Throws if a stream did not decode.
  void settle();

  /// The working memory for requests of at most that many tiles of a part.
  LoadCost cost(int part, std::size_t tiles) const;
  /// Takes the device's share of that at once, since each later allocation would stall a GPU.
  void reserve(int part, std::size_t tiles);
  std::size_t bytes_read() const { return bytes_read_; }

 private:
  /// Holds one batch. Entropy decoding leaves most of a GPU idle, so each has its own stream.
  struct Workbench {
    explicit Workbench(Device& device)
        : landing(device), storage(device), filters(device), failed(device), verdict(device), stream(device) {}

    DeviceArray<std::uint8_t> landing;
    GroupStorage storage;
    DeviceArray<AxisFilters> filters;
    DeviceArray<int> failed;
    Readback<int> verdict;
    Stream stream;
    std::vector<FileId> unchecked;
  };
  struct BatchSizes {
    std::size_t tiles, anchor_tiles;  ///< of a group, and of an anchor alone
    int states;
  };

  BatchSizes batch_sizes(int part, std::size_t most_tiles, int least_states = 1) const;
  std::size_t parcel_bytes(int part, const BatchSizes& sizes) const;
  std::vector<Batch> batches_of(const std::shared_ptr<const OpenRequest>& request) const;
  void queue_batch(const Batch& batch, const Receiver& receive);
  void check(Workbench& workbench);
  void abandon();
  void renew_workbenches();

  const Archive& archive_;
  Device& device_;
  std::size_t most_tiles_ = SIZE_MAX;
  std::deque<std::shared_ptr<OpenRequest>> announced_;
  std::shared_ptr<OpenRequest> last_;
  DeviceCoding coding_;
  std::array<DeviceArray<float>, 2> anchors_;  ///< handed on by the last request, and by this one, in turns
  std::size_t requests_done_ = 0, batches_done_ = 0, bytes_read_ = 0;
  std::deque<Workbench> workbenches_;
  ReadAhead<Batch, PackedBatch> reader_;
};

}  // namespace slowlight
