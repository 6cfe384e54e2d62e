#pragma once

#include <deque>

#include "grrt/compare/contenders.hpp"
#include "grrt/output/output_folder.hpp"
#include "grrt/output/run_record.hpp"
#include "grrt/render/renderer.hpp"
#include "grrt/run/flux_fit.hpp"

namespace slowlight {

/// Renders one config from its input and from each variant, into `config.output`, and measures the differences.
class ModelComparison {
 public:
  /// Only checks, so that every config's faults show before the long work.
  ModelComparison(RenderConfig config, bool overwrite, Reporter& reporter);

  std::string describe_plan();
  Comparison run();
  const Device& device() const { return device_; }

 private:
  /// A sample of one image: at the next finer quality, and what the usual quality adds to that.
  struct Sampled {
    std::vector<float> finer, noise;
  };

  Scene scene(const Timeline& timeline) const;
  void open_folders();
  void render_slow_variants();
  void render_fast_light();
  void receive(std::size_t first_variant, std::vector<Frame>& views);
  bool correct_flux();
  void measure();

  Reporter& reporter_;
  RenderConfig config_;
  Device device_;
  std::unique_ptr<FluidSource> source_;
  Timeline timeline_, fast_timeline_;
  Contenders contenders_;
  RunRecord record_;
  PixelSample sample_;
  std::vector<VariantResult> results_;
  std::deque<RenderConfig> variant_configs_;
  std::deque<OutputFolder> folders_;
  std::map<std::pair<int, std::size_t>, Sampled> reference_samples_;  ///< by frame and frequency
  FluxCorrection correction_;
};

}  // namespace slowlight
