#pragma once

#include <map>
#include <string>

#include "fluid/grid/simulation.hpp"
#include "grrt/render/frame.hpp"
#include "kernels/spacetime/pinhole_camera.hpp"

namespace slowlight {

/// docs/capture.md has the schema.
inline constexpr int kCaptureVersion = 1;
/// Counts the changes to the coefficients. In 2, those of kappa and power-law electrons changed.
inline constexpr int kCoefficientRevision = 2;

/// The samples of some rays, a row each, by column. Each ray has at least one.
struct CaptureRows {
  std::map<std::string, std::vector<int>> integers;
  std::map<std::string, std::vector<float>> reals;
  std::vector<std::size_t> ray_starts{0};  ///< and the end of the last

  std::size_t ray_count() const { return ray_starts.size() - 1; }
  std::size_t row_count() const { return ray_starts.back(); }
  bool operator==(const CaptureRows&) const = default;
};

/// The columns that have one value along a ray.
inline bool is_per_ray(std::string_view column) {
  return column == "frame" || column == "x" || column == "y" || column == "energy";
}

/// What a capture says of its run.
struct CaptureHeader {
  std::string config;  ///< resolved, as YAML
  std::string input_digest;
  Simulation simulation;
  std::vector<double> times_tg;
  std::vector<Accretion> accretion;  ///< for each frame
  int coefficient_revision = kCoefficientRevision;
};

/// Turns one frame's samples into rows of place and plasma, a block of rays at a time.
class SampleSorter {
 public:
  /// `pixels` are those of the frame's rays.
  SampleSorter(const Frame& frame, std::span<const Pixel> pixels, const PlasmaUnits& units, double gamma);

  CaptureRows rows(std::size_t first_ray, std::size_t ray_count, int threads) const;

 private:
  const Frame& frame_;
  std::span<const Pixel> pixels_;
  PlasmaUnits units_;
  double gamma_;
  std::vector<std::size_t> starts_;
  std::vector<std::uint32_t> order_;
};

}  // namespace slowlight
