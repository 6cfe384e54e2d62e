#pragma once

// What a run says of itself.

#include "grrt/pipeline/pipeline.hpp"

namespace slowlight {

std::string describe_job(const Job& job, const FluidCatalog& catalog);
std::string describe_plan(const MemoryPlan& plan, const Device& device);
std::string describe_reading(std::size_t bytes, std::size_t input_bytes);
/// Plans the scene.
std::string describe_dry_run(Renderer& renderer, Scene scene);
std::string describe_memory(const Device& device);
std::string describe_light(const Job& job);

/// What the pipelines of one run have done together.
struct RunAccount {
  explicit RunAccount(std::span<Pipeline* const> pipelines);

  std::vector<const Job*> jobs;
  RunTotals totals;
  ReadCounts read;
  std::size_t input_bytes = 0;
  double seconds;
};

std::string report_json(const RunAccount& account, const Device& device);

}  // namespace slowlight
