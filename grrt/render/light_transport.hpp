#pragma once

#include "grrt/render/camera/ray_cache.hpp"
#include "grrt/render/frame.hpp"
#include "grrt/render/plasma_model.hpp"
#include "kernels/platform/staging.hpp"

namespace slowlight {

/// How one channel of one frame is stepped. Channels that share a launch take the finest steps among them.
struct Stepping {
  double brightness;  ///< typical of the image, in its units
  StepControl control;
};

/// A frame's part in one stage.
struct FrameVisit {
  FrameTask task;  ///< without its planes, brightness and control
  std::vector<Stepping> channels;
};

/// What the views of a scene share.
struct SceneContext {
  Device& device;
  const FluidCatalog& catalog;
  const Timeline& timeline;
  const GridMap& grid;
  const std::vector<ElectronModel>& electrons;
  RadiationLibrary& radiation;
  RayCache& rays;
};

/// Holds the light of a view's open frames, each in a slot, and carries it along the rays.
class LightTransport {
 public:
  LightTransport(const SceneContext& shared, const View& view, std::size_t variant_count);

  std::size_t bytes_per_ray() const { return planes_per_slot_ * sizeof(float); }
  /// On the host, for each pixel of a finished frame.
  std::size_t bytes_per_pixel() const { return variant_count_ * channels_.size() * planes_per_layer_ * sizeof(float); }
  /// On a GPU, for the threads of its launches.
  std::size_t stack_bytes() const;

  void reserve(int slots, std::size_t rays);
  void use_rays(const RaysView& rays) { job_.rays = rays; }
  void clear(int slot);
  void advance(const ResidentWindow& window, std::span<const FrameVisit> visits);

  /// Copies a slot's light into the band's pixels, and counts the samples that it took.
  void collect(int slot, const RayBand& band, const RayPattern& pattern, Frame& frame);

 private:
  /// Channels that share a launch.
  struct Group {
    std::size_t first_channel, channel_count;
    std::size_t first_plane;
  };

  std::size_t light_plane(const Group& group, std::size_t variant, std::size_t within) const {
    return group.first_plane + kRayPlanes + (variant * group.channel_count + within) * planes_per_layer_;
  }
  template <class Use>
  void with_kernel(std::span<const Channel> channels, const Use& use) const;
  void launch_transfer();
  void launch_and_capture();

  Device& device_;
  std::vector<Channel> channels_;
  std::vector<std::vector<float>> units_;  ///< of each channel's planes
  std::size_t variant_count_;
  std::size_t planes_per_layer_;
  std::vector<Group> groups_;
  std::size_t planes_per_slot_ = 0;
  TransferJob job_;
  DeviceArray<float> planes_;
  DeviceArray<FrameTask> tasks_;
  Readback<float> downloaded_;
  bool has_cells_, has_blocks_, paints_, captures_;
  DeviceArray<CapturedSample> capture_buffer_;
  std::map<int, std::vector<CapturedSample>> captured_;  ///< by slot
};

}  // namespace slowlight
