#pragma once

#include <functional>

#include "grrt/camera/grid_table.hpp"
#include "grrt/plan/memory_plan.hpp"
#include "grrt/render/light_transport.hpp"

namespace slowlight {

struct RenderStatistics {
  double samples = 0;
  double transfer_seconds = 0;  ///< on the CPU; a GPU is not waited for
};

/// Renders the frames of a timeline by sweeping its states through a bounded window.
class Renderer {
 public:
  using FrameSink = std::function<void(Frame&&)>;

  /// Traces the rays and plans the run. `sink_host_bytes` is the memory that the receiver of frames needs.
  Renderer(const RenderConfig& config, const Timeline& timeline, FluidSource& source, Device& device,
           std::size_t sink_host_bytes);

  const MemoryPlan& plan() const { return plan_; }
  /// The bytes that the run will read from its input.
  std::size_t bytes_to_read() const;
  /// Frames arrive in order.
  RenderStatistics render(const FrameSink& sink, Reporter& reporter);

  static std::size_t frame_bytes(const RenderConfig& config);

 private:
  struct Pass;

  TileNeeds make_needs();
  MemoryPlan make_plan(std::size_t sink_host_bytes);
  std::vector<float> gauge(const Moment<float>& when);
  std::vector<float> slow_light_brightness(int frame);
  void sweep(const std::vector<Stage>& stages, const TileNeeds& needs, Pass& pass);
  void advance(const Stage& stage, FrameRange frames, Pass& pass);
  void collect(const Stage& stage, FrameRange frames, Pass& pass);

  const RenderConfig& config_;
  const Timeline& timeline_;
  FluidSource& source_;
  Device& device_;
  std::size_t free_bytes_;
  Schedule schedule_;
  GridTable grid_;
  ResidentWindow window_;
  CameraRays gauge_rays_, rays_;
  LightTransport gauge_light_, light_;
  TileNeeds needs_;
  MemoryPlan plan_;
  std::map<int, std::vector<float>> brightness_by_state_;
};

}  // namespace slowlight
