#pragma once

#include "codec/decode/tile_decoder.hpp"

namespace slowlight {

struct RestoredState {
  int state;
  StateRecord record;
  DumpValues values;
};

/// Gives states in the form of their dumps, with one file's in memory at a time. It is fastest in rising order.
class StateCursor {
 public:
  /// Fields that `wanted` says no to stay empty.
  StateCursor(const Archive& archive, Device& device, std::vector<bool> wanted = {});

  /// Decodes some states of one file. `next` are those that the following call will name, if any.
  void load(StateRange states, std::optional<StateRange> next = {});
  /// Loads the rest of its file if need be. Valid until the next call.
  const RestoredState& at(int state);

 private:
  /// A part that has a wanted field, and its tiles through the loaded states.
  struct LoadedPart {
    LoadedPart(int part, Device& host) : index(part), values(host) {}

    int index;
    DeviceArray<float> values;
    GroupBuffer buffer{};
  };

  bool is_wanted(int field) const { return wanted_.empty() || wanted_[field]; }

  const Archive& archive_;
  Device& device_;
  Device host_;
  std::vector<bool> wanted_;
  std::deque<TileDecoder> decoders_;
  std::deque<LoadedPart> parts_;
  StateRange loaded_{0, -1};
  std::vector<StateRecord> records_;  ///< of the loaded states
  RestoredState restored_;
};

/// Some states of one file.
std::vector<RestoredState> restore_states(const Archive& archive, StateRange states, Device& device);
RestoredState restore_last_state(const Archive& archive, Device& device);

struct DecodeRequest {
  std::optional<double> from_tg, to_tg;
  std::optional<double> nearest_tg;
  bool anchors_only = false;
  std::vector<std::string> datasets;  ///< all if empty
  bool overwrite = false;
};

struct DecodeSummary {
  std::size_t dumps = 0, bytes = 0;
  std::size_t present = 0;  ///< the dumps that the folder already had, with the same values
};

/// Writes dumps under their original names. A damaged file is an error once all that is sound has been written.
DecodeSummary decode_archive(const Archive& archive, const std::filesystem::path& folder, const DecodeRequest& request,
                             Device& device, Reporter& reporter);

}  // namespace slowlight
