#pragma once

#include <deque>

#include "grrt/pipeline/flux_fit.hpp"
#include "grrt/products/folder/output_folder.hpp"
#include "grrt/products/folder/run_record.hpp"
#include "grrt/render/render_statistics.hpp"
#include "grrt/render/scene.hpp"

namespace slowlight {

/// One model of a run, with its folder.
struct Job {
  Job(RenderConfig settings, const FluidCatalog& catalog, RunRecord::Kind kind, bool overwrite)
      : config(std::move(settings)),
        timeline(resolve_timeline(config, catalog)),
        record(config, catalog, kind, overwrite),
        // A capture's pixels are summed from its rows, and differ from a render's in the last bits.
        output(config, catalog, timeline, record.files(),
               [kind](int /*frame*/) { return kind == RunRecord::Kind::kCapture ? "capture" : ""; }) {}

  RenderConfig config;
  Timeline timeline;
  RunRecord record;
  OutputFolder output;
  FluxCorrection correction;
  std::vector<ErrorBudget> budgets;  ///< of the frames that this process has rendered, for each frequency
};

/// Jobs that share one sweep through the input. Those of a view share their rays too.
struct Sweep {
  std::vector<std::vector<Job*>> views;

  std::vector<Job*> jobs() const;
  /// That may leave it without views.
  void remove(const Job* job);
  /// Of the jobs' configs as they are now.
  Scene scene() const;
  /// Calls `use(job, frame)` with each job's images out of one frame of each view.
  void distribute(std::vector<Frame>& frames, const std::function<void(Job&, Frame&&)>& use) const;
  void distribute(const std::vector<std::vector<ErrorBudget>>& budgets) const;
};

std::vector<Sweep> group_into_sweeps(std::deque<Job>& jobs, const Simulation& simulation);

}  // namespace slowlight
