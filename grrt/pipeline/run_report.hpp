#pragma once

// What a run says of itself.

#include "grrt/pipeline/sweep.hpp"
#include "grrt/products/differences.hpp"
#include "grrt/render/renderer.hpp"

namespace slowlight {

std::string describe_job(const RenderConfig& config, const Timeline& timeline, const FluidCatalog& catalog);
std::string describe_plan(const MemoryPlan& plan, const Device& device);
std::string describe_reading(std::size_t bytes, const FluidCatalog& catalog);
std::string describe_dry_run(const Renderer& renderer, const Device& device, const FluidCatalog& catalog);
std::string describe_memory(const Device& device);
std::string describe_fit(const PlasmaConfig& plasma);

struct JobResult {
  const Job* job;
  std::vector<Measures> means;            ///< for each frequency
  std::vector<StokesErrors> errors;       ///< likewise, if they were checked
  std::vector<ErrorBudget> budgets = {};  ///< likewise, if any frame was rendered
};

std::string describe_light(const JobResult& result);
/// A row for each model and frequency.
Table survey_table(std::span<const JobResult> results, bool is_brief);

/// What has been done, summed over the sweeps.
struct RunTotals {
  std::size_t passes = 0;
  double frames = 0, rays = 0, samples = 0;
};

std::string report_json(std::span<const JobResult> results, const RunTotals& totals, double seconds,
                        const FluidSource& source, const Device& device);

}  // namespace slowlight
