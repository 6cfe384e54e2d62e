#pragma once

#include <ostream>

#include "base/reporter.hpp"
#include "grrt/observe/visibilities.hpp"

namespace slowlight {

struct ObserveOptions {
  enum class Form : std::uint8_t { kSummary, kJson, kCsv };

  std::filesystem::path images, data, ehtim_movie;  ///< either of the last two may be empty
  std::optional<double> frequency_hz, start_tg;
  bool sees_each_frame = false, loops = false, scatters = false, overwrite = false;
  PixelShape shape = PixelShape::kPoint;
  double shortest = 1e8;  ///< in wavelengths; shorter baselines see far more than a model's flux
  double systematic = 0;  ///< the share of each amplitude that is added to its error
  Form form = Form::kSummary;
  int threads = 1;
};

void run_observe(const ObserveOptions& options, Reporter& reporter, std::ostream& results);

}  // namespace slowlight
