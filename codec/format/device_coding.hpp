#pragma once

#include "codec/format/file_header.hpp"
#include "codec/kernels/group_view.hpp"
#include "kernels/platform/device_array.hpp"

namespace slowlight {

/// A part's coding as kernels take it.
class DeviceCoding {
 public:
  explicit DeviceCoding(Device& device) : steps_(device), weights_(device), scales_(device), terms_(device) {}

  void assign(const CodecSettings& settings, const MeshPart& part, const PartCoding& coding,
              const std::vector<PredictionStep>& steps);
  /// One for each channel, or for each three that form a vector.
  const std::vector<ChannelCoding>& channels() const { return channels_; }
  const PredictionStep* steps() const { return steps_.data(); }

 private:
  DeviceArray<PredictionStep> steps_;
  DeviceArray<float> weights_, scales_;
  std::vector<std::int16_t> log_weights_;  ///< which `weights_` are made from; a run's groups have the same
  Tiling tiling_{};
  DeviceArray<int> terms_;
  std::vector<ChannelCoding> channels_;
};

/// Owns a GroupBuffer.
class GroupStorage {
 public:
  explicit GroupStorage(Device& device) : values_(device), exact_(device), step_codes_(device) {}

  GroupBuffer reserve(std::size_t tiles, int states, int channels, int cells) {
    values_.resize(tiles * tile_stride(states, channels, cells));
    exact_.resize(values_.size() / kRowCells);
    step_codes_.resize(tiles * channels);
    return {values_.data(), exact_.data(), step_codes_.data(), states, channels, cells};
  }

  static std::size_t bytes(std::size_t tiles, int states, int channels, int cells) {
    const std::size_t values = tile_stride(states, channels, cells);
    return tiles * (values * sizeof(float) + values / kRowCells + 4 * channels);
  }

 private:
  static std::size_t tile_stride(int states, int channels, int cells) {
    return GroupBuffer{.states = states, .channels = channels, .cells = cells}.tile_stride();
  }

  DeviceArray<float> values_;
  DeviceArray<std::uint8_t> exact_, step_codes_;
};

}  // namespace slowlight
