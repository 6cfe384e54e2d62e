#pragma once

#include <filesystem>
#include <string>

#include "grrt/products/differences.hpp"

namespace slowlight {

enum class VariantKind : std::uint8_t { kReference, kCadence, kArchive, kFastLight };

struct VariantResult {
  VariantKind kind;
  std::string name;
  std::string folder;
  double cadence_tg;
  double bytes = 0;  ///< of the states that the frames need
  double seconds = 0;

  /// For each frequency, against the reference.
  std::vector<Differences> sharp = {}, blurred = {};
  /// What the renderer's steps alone add to `sharp`.
  std::vector<Differences> floors = {};
};

/// The outcome for one config.
struct Comparison {
  std::string name;
  std::string folder;
  std::filesystem::path input;
  bool input_is_archive;
  double mass_unit_g;
  std::vector<double> frequencies_hz;
  std::vector<double> times_tg;
  double blur_uas, tolerance;
  std::vector<VariantResult> variants;  ///< the reference comes first
};

}  // namespace slowlight
