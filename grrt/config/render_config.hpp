#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "kernels/analytic/analytic_model.hpp"
#include "kernels/platform/device.hpp"

namespace slowlight {

enum class Light : std::uint8_t { kSlow, kFast };
enum class Clock : std::uint8_t { kSimulation, kCamera };
/// The finest is for checking the others.
enum class Quality : std::uint8_t { kDraft, kStandard, kReference, kFinest };
enum class Temperature : std::uint8_t { kRHigh, kFixedRatio, kCriticalBeta, kSimulation };
enum class Distribution : std::uint8_t { kThermal, kKappa, kPowerLaw };
enum class MovieFormat : std::uint8_t { kNone, kMp4, kGif };

struct BlackHole {
  double mass_msun = 0;
  double distance_mpc = 0;
  double right_ascension_deg = 0, declination_deg = 0;

  /// GM / c^2
  double length_cm() const;
  /// GM / c^3
  double time_s() const;
  double distance_cm() const;
  double uas_per_rg() const;
  /// For an efficiency of a tenth.
  double eddington_rate_g_s() const;
};

struct FluxTarget {
  double jansky = 0;
  double frequency_hz = 230e9;
};

struct PlasmaConfig {
  double mass_unit_g = 0;  ///< zero until `flux` has been fitted
  std::optional<FluxTarget> flux;
  Temperature temperature = Temperature::kRHigh;
  double r_high = 0, r_low = 1, beta_crit = 1;
  double ratio = 3;             ///< T_i / T_e, if it is fixed
  double electron_share = 0.5;  ///< the largest T_e / (T_e + T_i), below the critical beta
  std::string entropy;          ///< the field of the simulation's own electrons
  Distribution distribution = Distribution::kThermal;
  double nonthermal_share = 1;
  double kappa = 3.5;  ///< zero if it is variable
  double power_index = 3.25, gamma_min = 100, gamma_max = 1e5;
  bool bremsstrahlung = false, reverse_field = false;
  double sigma_cut = 1;
  double polar_cut_rad = 0.0174;
  std::optional<double> r_max_rg;  ///< left out, it follows from the input
};

/// An analytic source, in place of an input.
struct SourceConfig {
  AnalyticModel::Kind model = AnalyticModel::Kind::kNone;
  /// Each of the model's keys, with its numbers.
  std::map<std::string, std::vector<double>> values;
  bool has_vertical_field = false;

  bool is_set() const { return model != AnalyticModel::Kind::kNone; }
  /// Whether rays step through it.
  bool has_volume() const { return model != AnalyticModel::Kind::kThinDisc && model != AnalyticModel::Kind::kSlab; }
  bool has_electrons() const { return has_volume() && model != AnalyticModel::Kind::kGold; }
};

/// All pixels, unless one of these is set.
struct CaptureConfig {
  std::vector<std::array<int, 2>> pixels;
  int count = 0;
};

struct CameraConfig {
  double inclination_deg = 0;  ///< from the polar axis; above 90 the observer is south of the equator
  double azimuth_deg = 0;
  double position_angle_deg = 0;
  double fov_rg = 0;  ///< the image's width; pixels are square
  int width = 512, height = 512;
  double radius_rg = 1e5;
  double offset_x = 0, offset_y = 0;
  std::optional<int> supersample;  ///< rays along each side of a pixel of the photon ring; nothing for `auto`

  bool operator==(const CameraConfig&) const = default;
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
  std::size_t bytes = 0;  ///< if it is low, what an earlier round took, or zero
  /// The run was found to fit before it began, so no later plan is refused for the budget.
  bool is_checked = false;
};

struct CompareConfig {
  std::string name;
  std::vector<double> cadences_tg;
  std::vector<std::filesystem::path> archives;
  std::vector<std::string> profiles;  ///< of archives that are encoded for the comparison
  bool fast_light = false;
  double blur_uas = 0;
  double tolerance = 0.01;
};

/// The value that one member of a survey takes from a list.
struct SurveyChoice {
  std::string key, word;
};

/// The camera's angles that were left to a preset whose spin must point away from us.
struct PresetAngles {
  bool inclination = false, position_angle = false;
};

struct RenderConfig {
  std::filesystem::path input;
  SourceConfig source;
  BlackHole black_hole;
  PlasmaConfig plasma;
  CameraConfig camera;
  PresetAngles preset_angles;
  std::vector<double> frequencies_hz;
  std::optional<Light> light;
  FramesConfig frames;
  Quality quality = Quality::kStandard;
  DeviceChoice device = DeviceChoice::kAuto;
  int threads = 0;  ///< 0 takes every core
  MemoryBudget memory;
  std::filesystem::path output;
  bool pictures = true;
  bool maps = false;
  bool fits = false;
  std::string object = "black hole", date = "2017-04-11";  ///< for FITS files; the date is the first frame's
  MovieFormat movie = MovieFormat::kNone;
  double blur_uas = 0;  ///< for the light curve
  CompareConfig compare;
  CaptureConfig capture;
  std::vector<SurveyChoice> choices;  ///< empty outside a survey
};

inline constexpr int kMostFrames = 1'000'000;
inline constexpr double kMostRadiusRg = 1e4;
/// Without `r_max`, analytic sources end here, and a simulation's plasma is frozen from here on.
inline constexpr double kUsualRadiusRg = 100;

/// A config's file, or else its text and the path that messages and defaults take it to have.
struct ConfigOrigin {
  // NOLINTNEXTLINE(google-explicit-constructor): a path is a config
  ConfigOrigin(std::filesystem::path file, std::optional<std::string> yaml = std::nullopt)
      : path(std::move(file)), text(std::move(yaml)) {}

  std::filesystem::path path;
  std::optional<std::string> text;
};

/// One config for each combination of the model values that are lists, each with a folder of its own inside the
/// output. `overrides` are "key.path=value". All faults are reported together.
std::vector<RenderConfig> read_survey(const ConfigOrigin& origin, const std::vector<std::string>& overrides,
                                      Reporter& reporter);
/// Refuses a survey.
RenderConfig read_render_config(const ConfigOrigin& origin, const std::vector<std::string>& overrides,
                                Reporter& reporter);

/// The settings that decide what the images show, those of a comparison, those of a capture, and the rest. Together
/// they are a config.
struct ConfigText {
  std::string images, comparison, capture, execution;
};
ConfigText to_yaml(const RenderConfig& config);

/// Such as "230 GHz".
std::string format_frequency(double hertz);
/// Such as "230GHz", for the names of files.
std::string frequency_label(double hertz);

}  // namespace slowlight
