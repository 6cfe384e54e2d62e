#pragma once

#include "grrt/render/round.hpp"
#include "grrt/render/sub_frequencies.hpp"

namespace slowlight {

/// Renders scenes of one source, each within the limits of its quality. Most take one round. Frames that miss are
/// rendered again, with finer steps or more rays.
///
/// Traced rays and resident states stay from one scene to the next, as long as the budget has room to spare. That
/// changes no bit of an image.
class Renderer {
 public:
  Renderer(FluidSource& source, Device& device, const MemoryBudget& budget = {})
      : source_(source), device_(device), memory_{budget}, resident_{{}, {device, source.catalog()}} {}

  FluidSource& source() const { return source_; }
  Device& device() const { return device_; }
  const MemoryAllowance& memory() const { return memory_; }
  /// Once every scene to come has been found to fit.
  void trust_budget() { memory_.is_checked = true; }
  /// Frees what it has kept.
  void forget();
  std::size_t traced_rays() const { return resident_.rays.traced_rays(); }

  /// Traces the rays of the next scene, and plans its first round.
  MemoryPlan plan(Scene scene);
  /// The bytes that this round will read.
  std::size_t bytes_to_read() const { return round_->bytes_to_read(); }
  /// Renders the scene that was planned. Frames arrive as they are finished, and one that needs a further round comes
  /// after later ones. `activity` names the work in the reports of progress.
  RenderStatistics render(const FrameSink& sink, Reporter& reporter, const std::string& activity = "Rendering");
  /// For a scene with all its frames. Those that are early wait in a temporary file.
  RenderStatistics render_in_order(const FrameSink& sink, Reporter& reporter,
                                   const std::string& activity = "Rendering");

 private:
  int mesh_of(int frame) const;
  void begin_round(const MemoryAllowance& memory, const std::optional<Round::Baseline>& baseline);
  void end_round();

  FluidSource& source_;
  Device& device_;
  MemoryAllowance memory_;
  Resident resident_;
  Scene scene_;
  SubFrequencies sub_frequencies_;
  std::map<int, FrameEffort> pending_;
  std::vector<int> round_frames_;
  int mesh_ = 0;  ///< the number of the round's
  std::unique_ptr<Round> round_;
};

}  // namespace slowlight
