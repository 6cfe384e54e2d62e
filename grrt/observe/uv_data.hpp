#pragma once

#include <complex>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "grrt/model/accretion.hpp"

namespace slowlight {

inline constexpr std::size_t kMostUvPoints = 10'000'000;

/// One baseline at one time. A table of (u, v) has only those two.
struct UvPoint {
  double u, v;              ///< in wavelengths, east and north
  double hours = kUnknown;  ///< from the start of the day `mjd`
  int first_station = -1, second_station = -1;
  std::complex<double> intensity = kUnknown;  ///< in Jy
  double sigma = kUnknown;
};

/// Where and when a source was observed.
struct Target {
  std::string name;
  double right_ascension_deg = 0, declination_deg = 0;
  double frequency_hz = 0;
  int mjd = 0;
};

struct UvData {
  std::vector<UvPoint> points;
  std::vector<std::string> stations = {};  ///< empty for a table of (u, v)
  std::optional<Target> target = {};       ///< only of a UVFITS file
  double frequency_hz = kUnknown;          ///< the mean of its channels

  bool has_values() const { return !stations.empty(); }
};

/// A UVFITS file, one of the EHT's CSV copies, or a table of u and v.
UvData read_uv_data(const std::filesystem::path& path);
/// Stokes I, with its channels averaged and its flagged rows left out. Throws a FileFault.
UvData read_uvfits(const std::filesystem::path& path);

}  // namespace slowlight
