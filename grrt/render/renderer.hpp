#pragma once

#include <deque>
#include <functional>

#include "grrt/camera/grid_table.hpp"
#include "grrt/render/observer.hpp"

namespace slowlight {

struct RenderStatistics {
  std::vector<double> samples;  ///< for each view
  double transfer_seconds = 0;  ///< a GPU is waited for only if the scene has variants
  std::map<const FluidSource*, double> loading_seconds;
  BadCells bad_cells;

  void report_bad_cells(Reporter& reporter) const {
    bad_cells.report("They count as vacuum; only those near the rays were looked at.", reporter);
  }
};

/// Renders a scene by sweeping its states through a bounded window.
class Renderer {
 public:
  /// Takes one frame of each view.
  using FrameSink = std::function<void(std::vector<Frame>&&)>;

  /// Traces the rays and plans the run.
  Renderer(Scene scene, FluidSource& source, Device& device);

  const MemoryPlan& plan() const { return plan_; }
  /// The bytes that the run will read.
  std::size_t bytes_to_read() const;
  /// Frames arrive in order. `activity` names the work in the reports of progress.
  RenderStatistics render(const FrameSink& sink, Reporter& reporter, const std::string& activity = "Rendering");

 private:
  struct Pass;

  void require_room_for_a_frame() const;
  std::deque<Observer> make_observers();
  TileNeeds make_needs();
  MemoryPlan make_plan();
  void gauge_slow_light();
  std::vector<float> slow_light_brightness(const Observer& observer, int frame) const;
  void sweep(const std::vector<Stage>& stages, const TileNeeds& needs, Pass& pass);
  void advance(const Stage& stage, FrameRange frames, Pass& pass);
  void collect(const Stage& stage, FrameRange frames, Pass& pass);

  Scene scene_;
  const Timeline& timeline_;
  const FluidCatalog& catalog_;
  Histories histories_;
  Device& device_;
  std::size_t free_bytes_;
  Schedule schedule_;
  GridTable grid_;
  std::vector<ElectronModel> electrons_;
  RadiationLibrary radiation_;
  ResidentWindow window_;
  std::deque<Observer> observers_;
  TileNeeds needs_;
  MemoryPlan plan_;
};

}  // namespace slowlight
