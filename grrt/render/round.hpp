#pragma once

#include <deque>
#include <functional>

#include "grrt/render/render_statistics.hpp"
#include "grrt/render/view_state.hpp"

namespace slowlight {

/// A budget that is certainly enough for the scene, found without tracing a ray.
std::size_t ample_bytes(const Scene& scene, FluidSource& source, const Device& device);

/// What one round leaves for the next, of its own scene or of another.
struct Resident {
  RayCache rays;
  ResidentWindow window;

  std::size_t allocated_bytes() const { return rays.allocated_bytes() + window.allocated_bytes(); }
};

/// Renders frames that share their rays, by sweeping their states through a bounded window.
class Round {
 public:
  /// What the process took as its first round began. Later rounds cannot measure it, since the source and the sink
  /// have by then taken what was planned for them.
  struct Baseline {
    std::size_t device_bytes;
    std::size_t host_bytes = 0;
    std::size_t pattern_bytes = 0;  ///< of those on the host, that rays may take
  };

  /// Traces the rays and plans the work. There is an effort for each frame. The first round has no baseline yet.
  Round(Scene scene, std::vector<FrameEffort> efforts, FluidSource& source, Device& device, Resident& resident,
        const MemoryAllowance& memory, std::optional<Baseline> baseline);

  const MemoryPlan& plan() const { return plan_; }
  /// Whether it takes one pass, and at most this share of a budget that is not `low`.
  bool fits_in(double share) const;
  std::size_t ray_count() const;
  const Baseline& baseline() const { return baseline_; }
  std::size_t bytes_to_read() const;
  /// Gives the frames that are within the limits to `sink`, in order. Returns the others, with the efforts to try next.
  std::map<int, FrameEffort> render(const FrameSink& sink, RenderStatistics& statistics, Reporter& reporter,
                                    const std::string& activity);

 private:
  struct OpenFrame {
    std::vector<Frame> views;
    std::vector<std::vector<Calibration>> calibrations;  ///< for each view
  };
  struct Pass;

  void require_room_for_a_frame(FluidSource& source) const;
  std::deque<ViewState> make_view_states(FluidSource& source);
  TileNeeds make_needs(bool follows_checks);
  std::size_t refining_bytes(std::size_t probe_bytes) const;
  std::size_t budget_bytes() const;
  MemoryPlan make_plan();
  void calibrate_slow_light();
  bool measures_spacing() const;
  void compare_with_next_state(int state);
  std::vector<Calibration> forecast(const ViewState& view_state, int frame, const Effort& effort) const;
  void open(int frame, const FrameTask& task, Pass& pass);
  void sweep(const std::vector<Stage>& stages, const TileNeeds& needs, Pass& pass);
  void advance(const Stage& stage, FrameRange frames, Pass& pass);
  void collect(const Stage& stage, FrameRange frames, Pass& pass);
  void close(int frame, Pass& pass);
  FrameEffort effort_of(int frame, const OpenFrame& open) const;

  Scene scene_;
  std::vector<FrameEffort> efforts_;
  std::map<int, FrameEffort> postponed_;
  MemoryAllowance memory_;
  RayCache& rays_;
  bool is_first_;  ///< the first round also measures the light outside the view, and the change from state to state
  Baseline baseline_;
  std::size_t source_bytes_;  ///< on the device, from earlier rounds
  const Timeline& timeline_;
  const FluidCatalog& catalog_;
  VariantSet variant_set_;
  Device& device_;
  std::size_t free_bytes_;
  Schedule schedule_;
  DeviceArray<float> grid_patches_;
  GridMap grid_;
  std::vector<ElectronModel> electrons_;
  RadiationLibrary radiation_;
  ResidentWindow& window_;
  std::deque<ViewState> view_states_;
  TileNeeds needs_;
  MemoryPlan plan_;
};

}  // namespace slowlight
