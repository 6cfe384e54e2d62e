#pragma once

#include "grrt/render/round.hpp"

namespace slowlight {

/// Renders a scene within the limits of its quality. Most take one round. Frames that miss are rendered again, with
/// finer steps or more rays.
class Renderer {
 public:
  /// Traces the rays and plans the first round.
  Renderer(Scene scene, FluidSource& source, Device& device);

  const MemoryPlan& plan() const { return plan_; }
  /// The bytes that the first round will read.
  std::size_t bytes_to_read() const { return round_->bytes_to_read(); }
  /// Frames arrive as they are finished, and one that needs a further round comes after later ones. `activity` names
  /// the work in the reports of progress. A renderer is used once.
  RenderStatistics render(const FrameSink& sink, Reporter& reporter, const std::string& activity = "Rendering");
  /// Frames that are early wait in a temporary file.
  RenderStatistics render_in_order(const FrameSink& sink, Reporter& reporter,
                                   const std::string& activity = "Rendering");

 private:
  Round& begin_round();

  Scene scene_;
  FluidSource& source_;
  Device& device_;
  std::map<int, FrameEffort> pending_;
  std::vector<int> round_frames_;
  std::unique_ptr<Round> round_;
  MemoryPlan plan_;
};

}  // namespace slowlight
