#pragma once

#include "grrt/render/plan/memory_plan.hpp"
#include "grrt/render/scene.hpp"

namespace slowlight {

/// Plans all the sweeps of a run before the first begins, so that one refusal names a budget that is enough for all.
class MemoryCheck {
 public:
  /// By how many bytes a sweep that follows others misses its budget, or zero. Nothing is remembered.
  static std::size_t shortfall(Scene scene, FluidSource& source, Device& device);

  /// In the order in which they will run.
  void add(Scene scene, FluidSource& source, Device& device);
  /// The sweeps that find the scene's mass units, if it lacks any.
  void add_flux_fit(const Scene& scene, FluidSource& source, Device& device);
  /// Other work, which takes `bytes` on the host.
  void add_host_work(std::size_t bytes, const MemoryBudget& budget, FluidSource& source, const Device& device);
  /// Throws for the largest need that was not met. After it, the budgets count as `is_checked`.
  void require_room() const;

 private:
  void remember(const std::optional<MemoryShortage>& shortage);

  bool has_sweep_ = false;
  std::optional<MemoryShortage> worst_;
};

}  // namespace slowlight
