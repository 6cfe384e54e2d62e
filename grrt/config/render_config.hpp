#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "codec/io/reporter.hpp"
#include "kernels/platform/device.hpp"

namespace slowlight {

enum class Light : std::uint8_t { kSlow, kFast };
enum class Clock : std::uint8_t { kSimulation, kCamera };
enum class Quality : std::uint8_t { kDraft, kStandard, kReference };

struct BlackHole {
  double mass_msun = 0;
  double distance_mpc = 0;

  /// GM / c^2
  double length_cm() const;
  /// GM / c^3
  double time_s() const;
  double distance_cm() const;
  double uas_per_rg() const;
};

struct PlasmaConfig {
  double mass_unit_g = 0;
  double r_high = 0, r_low = 1, beta_crit = 1;
  double sigma_cut = 1;
  double polar_cut_rad = 0.0174;
  double r_max_rg = 100;
};

struct CameraConfig {
  double inclination_deg = 0;  ///< from the polar axis; above 90 the observer is south of the equator
  double azimuth_deg = 0;
  double position_angle_deg = 0;
  double fov_rg = 0;  ///< the image's width; pixels are square
  int width = 512, height = 512;
  double radius_rg = 1e5;
  double offset_x = 0, offset_y = 0;
};

/// Times are in GM/c^3 on `clock`. What is left out follows from the input.
struct FramesConfig {
  Clock clock = Clock::kSimulation;
  std::optional<double> start_tg, step_tg;
  std::optional<int> count;
  std::vector<double> times_tg;
  std::optional<double> max_delay_tg;
  std::optional<double> slow_radius_rg;
};

struct MemoryBudget {
  enum class Kind : std::uint8_t { kAuto, kLow, kFixed };
  Kind kind = Kind::kAuto;
  std::size_t bytes = 0;
};

struct RenderConfig {
  std::filesystem::path input;
  BlackHole black_hole;
  PlasmaConfig plasma;
  CameraConfig camera;
  std::vector<double> frequencies_hz;
  std::optional<Light> light;
  FramesConfig frames;
  Quality quality = Quality::kStandard;
  DeviceChoice device = DeviceChoice::kAuto;
  int threads = 0;  ///< 0 takes every core
  MemoryBudget memory;
  std::filesystem::path output;
  bool pictures = true;
};

inline constexpr int kMostFrames = 1'000'000;

/// `overrides` are "key.path=value". All faults are reported together.
RenderConfig read_render_config(const std::filesystem::path& path, const std::vector<std::string>& overrides,
                                Reporter& reporter);

/// The settings that decide what the images show, and after them the rest. Together they are a config.
struct ConfigText {
  std::string images, execution;
};
ConfigText to_yaml(const RenderConfig& config);

/// Such as "230 GHz".
std::string format_frequency(double hertz);

}  // namespace slowlight
