#pragma once

#include <future>

#include "grrt/output/ipole_image.hpp"
#include "grrt/plan/timeline.hpp"

namespace slowlight {

/// The files of one run: frames/, pictures/, lightcurve.csv and run.yaml.
class OutputFolder {
 public:
  /// Only checks. A folder that was made with other settings is refused, unless `overwrite`.
  OutputFolder(const RenderConfig& config, const Simulation& simulation, const Timeline& timeline, bool overwrite);

  /// The memory that writing takes beside the renderer's own frame.
  static std::size_t host_bytes(const RenderConfig& config);

  void begin();
  /// Writes in the background, one frame at a time.
  void add(Frame&& frame);
  /// Draws the pictures last, so that a movie has one colour scale, with as many threads as fit in `spare_bytes`.
  void finish(int threads, std::size_t spare_bytes, Reporter& reporter);

  /// Means over the frames, for each frequency.
  struct Summary {
    std::array<double, 4> flux_jy{};
    double early_flux_jy = 0;
    double peak_intensity = 0;
  };
  const std::vector<Summary>& summaries() const { return summaries_; }

 private:
  std::string file_stem(int frame, std::size_t frequency) const;
  void write(const Frame& frame);
  void wait();

  const RenderConfig& config_;
  const Simulation& simulation_;
  const Timeline& timeline_;
  bool replaces_other_run_ = false;
  std::unique_ptr<OpenFile> light_curve_;
  std::vector<Summary> summaries_;
  std::future<void> writing_;  ///< last, so that it is joined before the rest is destroyed
};

}  // namespace slowlight
