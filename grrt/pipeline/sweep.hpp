#pragma once

#include "grrt/config/resolve.hpp"
#include "grrt/measure/constraints.hpp"
#include "grrt/pipeline/flux_fit.hpp"
#include "grrt/products/differences.hpp"

namespace slowlight {

/// One model of a run, and what the run learns of it.
struct Job {
  const RenderConfig config;
  const Timeline timeline;
  Fit fit{{config.plasma.flux}, config.plasma.mass_unit_g};
  FluxCorrection correction = {};
  double spin = 0;
  std::optional<Verdict> verdict = {};  ///< if the run has constraints
  // These are for each frequency.
  std::vector<int> band_points = {};      ///< once they have been chosen
  std::vector<ErrorBudget> budgets = {};  ///< of the frames that this process has rendered
  std::vector<Measures> means = {};       ///< once all frames are there
  std::vector<StokesErrors> errors = {};  ///< if they were checked

  RenderConfig fitted_config() const { return with_fit(config, fit); }
};

/// Jobs that share one sweep through the input. Those of a view share their rays too.
struct Sweep {
  std::vector<std::vector<Job*>> views;

  std::vector<Job*> jobs() const;
  /// That may leave it without views.
  void remove(const Job* job);
  /// With the mass units as they are now.
  Scene scene() const;
  /// Calls `use(job, frame)` with each job's images out of one frame of each view.
  void distribute(std::vector<Frame>& frames, const std::function<void(Job&, Frame&&)>& use) const;
  void distribute(const std::vector<std::vector<ErrorBudget>>& budgets) const;
};

/// Adds it to the first sweep that can take it.
void add_to_sweeps(std::vector<Sweep>& sweeps, Job& job, const Simulation& simulation);

}  // namespace slowlight
