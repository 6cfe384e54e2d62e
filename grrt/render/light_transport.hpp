#pragma once

#include "grrt/camera/camera_rays.hpp"
#include "grrt/render/frame.hpp"
#include "grrt/source/plasma_model.hpp"

namespace slowlight {

/// A frame's part in one stage.
struct FrameVisit {
  FrameTask task;                 ///< without its planes and brightness
  std::vector<float> brightness;  ///< for each channel
};

/// What the views of a scene share.
struct SceneContext {
  Device& device;
  const FluidCatalog& catalog;
  const Timeline& timeline;
  const GridMap& grid;
  const std::vector<ElectronModel>& electrons;
  RadiationLibrary& radiation;
};

/// Holds the light of a view's open frames, each in a slot, and carries it along the rays.
class LightTransport {
 public:
  LightTransport(const SceneContext& shared, const View& view, const StepControl& steps, std::size_t tracks);

  std::size_t bytes_per_ray() const { return planes_per_slot_ * sizeof(float); }
  /// On the host, for each pixel of a finished frame.
  std::size_t bytes_per_pixel() const { return track_count_ * channels_.size() * planes_per_beam_ * sizeof(float); }
  /// The channel in which flicker is measured: the first model's lowest frequency.
  const ThermalSynchrotron& flicker_radiation() const { return channels_[flicker_channel_].radiation.thermal; }

  void reserve(int slots, std::size_t rays);
  void use_rays(const RaysView& rays) { job_.rays = rays; }
  void clear(int slot);
  void advance(const ResidentWindow& window, std::span<const FrameVisit> visits);

  /// Copies a slot's light into the band's pixels, and returns the number of samples that it took.
  double collect(int slot, const RayBand& band, const RayPattern& pattern, Frame& frame);
  /// The root mean square of I in a slot, for each channel.
  std::vector<float> brightness(int slot);

 private:
  /// Channels that share a launch.
  struct Group {
    std::size_t first_channel, channel_count;
    std::size_t first_plane;
  };

  std::size_t light_plane(const Group& group, std::size_t track, std::size_t within) const {
    return group.first_plane + kRayPlanes + (track * group.channel_count + within) * planes_per_beam_;
  }
  void launch_transfer();
  void launch_and_capture();
  std::span<const float> download(int slot);

  Device& device_;
  std::vector<Channel> channels_;
  std::vector<std::vector<float>> units_;  ///< of each channel's planes
  std::size_t flicker_channel_;
  std::size_t track_count_;
  std::size_t planes_per_beam_;
  std::vector<Group> groups_;
  std::size_t planes_per_slot_ = 0;
  TransferJob job_;
  DeviceArray<float> planes_;
  DeviceArray<FrameTask> tasks_;
  std::vector<float> downloaded_;
  bool captures_;
  DeviceArray<CapturedSample> capture_buffer_;
  std::map<int, std::vector<CapturedSample>> captured_;  ///< by slot
};

}  // namespace slowlight
