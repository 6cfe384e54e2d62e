#pragma once

#include <deque>

#include "grrt/pipeline/compare/contenders.hpp"
#include "grrt/pipeline/flux_fit.hpp"
#include "grrt/pipeline/memory_check.hpp"
#include "grrt/products/folder/output_folder.hpp"
#include "grrt/products/folder/run_record.hpp"
#include "grrt/render/renderer.hpp"

namespace slowlight {

/// Renders one config from its input and from each variant, into `config.output`, and measures the differences.
class ModelComparison {
 public:
  /// Only checks, so that every config's faults show before the long work.
  ModelComparison(RenderConfig config, bool overwrite, Reporter& reporter);

  /// Adds all its sweeps to the check, which must pass before anything else is called.
  void plan_memory(MemoryCheck& check);
  std::uint64_t run_key() const { return record_.run_key(); }
  std::string describe_plan();
  /// Fits the flux, makes the archives, and renders this member's part of what is missing.
  void render(Team& team);
  bool is_complete();
  /// Needs every frame.
  Comparison measure();
  const Device& device() const { return device_; }

 private:
  Scene scene(const Timeline& timeline) const;
  void take_stock();
  /// Of a frame of the reference that has been rendered.
  int pixel_level(int frame) const;
  /// Of the variants from `first` up to `end`, which share a sweep.
  void render_missing(std::size_t first, std::size_t end, Team& team);
  void store(std::size_t first_variant, std::vector<Frame>& views);
  void record_seconds(std::size_t first, std::size_t end, RenderStatistics statistics, std::size_t frames) const;
  void measure_frame(int frame);
  std::filesystem::path sample_path(std::size_t variant, int frame) const;

  Reporter& reporter_;
  RenderConfig config_;
  Device device_;
  std::unique_ptr<FluidSource> source_;
  Timeline timeline_, fast_timeline_;
  Contenders contenders_;
  RunRecord record_;
  PixelSample sample_;
  std::vector<ErrorBudget> budgets_;  ///< of the reference
  std::vector<VariantResult> results_;
  std::deque<RenderConfig> variant_configs_;
  std::deque<OutputFolder> folders_;
  bool has_begun_ = false;
};

}  // namespace slowlight
