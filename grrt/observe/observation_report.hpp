#pragma once

#include "grrt/observe/closures.hpp"
#include "grrt/observe/observe_run.hpp"

namespace slowlight {

/// What the array would see of one frame, or of the movie as it runs.
struct ObservedModel {
  double time_tg;  ///< of that frame, or at the start of the data
  std::vector<Visibility> visibilities;
  ChiSquared chi_squared{};
};

struct ObservationReport {
  const ObserveOptions& options;
  const UvData& data;
  double image_frequency_hz;
  bool is_playing;
  std::array<std::size_t, 3> term_counts{};
  std::vector<ObservedModel> models = {};

  /// In the options' form.
  void write(std::ostream& results) const;
};

}  // namespace slowlight
