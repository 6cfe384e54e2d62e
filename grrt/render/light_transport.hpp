#pragma once

#include "grrt/camera/camera_rays.hpp"
#include "grrt/plan/timeline.hpp"
#include "grrt/render/frame.hpp"
#include "kernels/transfer/transfer_job.hpp"

namespace slowlight {

/// A frame's part in one stage.
struct FrameVisit {
  int slot;
  FrameTask task;                     ///< without its planes and brightness
  std::span<const float> brightness;  ///< for each frequency
};

/// Holds the light of the open frames, each in a slot, and carries it along the rays.
class LightTransport {
 public:
  LightTransport(Device& device, const RenderConfig& config, const Simulation& simulation, const Timeline& timeline,
                 const GridMap& grid, const StepControl& steps);

  std::size_t bytes_per_ray() const { return planes_per_slot() * sizeof(float); }
  /// The emission model at the lowest frequency.
  const ThermalSynchrotron& lowest_radiation() const { return radiation_[lowest_frequency_]; }

  void reserve(int slots, std::size_t rays);
  void use_rays(const RaysView& rays) { job_.rays = rays; }
  void clear(int slot);
  void advance(const WindowView& window, std::span<const FrameVisit> visits);

  /// Copies a slot's light into the band's pixels, and returns the number of samples that it took.
  double collect(int slot, const RayBand& band, const PixelOrder& pixels, Frame& frame);
  /// The root mean square of I in a slot, for each frequency.
  std::vector<float> brightness(int slot);

 private:
  std::size_t planes_per_slot() const;
  /// Of a frequency's first light plane.
  static std::size_t light_plane(std::size_t frequency);
  std::span<const float> download(int slot);

  Device& device_;
  std::vector<double> frequencies_hz_;
  std::vector<ThermalSynchrotron> radiation_;
  std::size_t lowest_frequency_;
  TransferJob job_;
  DeviceArray<float> planes_;
  DeviceArray<FrameTask> tasks_;
  std::vector<float> downloaded_;
};

}  // namespace slowlight
