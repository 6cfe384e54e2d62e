#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "grrt/model/observation.hpp"
#include "grrt/model/physics.hpp"
#include "grrt/model/picture_style.hpp"
#include "kernels/platform/device.hpp"

namespace slowlight {

enum class Clock : std::uint8_t { kSimulation, kCamera };
enum class MovieFormat : std::uint8_t { kNone, kMp4, kGif };

/// All pixels, unless one of these is set.
struct CaptureConfig {
  std::vector<std::array<int, 2>> pixels;
  int count = 0;
};

/// Times are in GM/c^3 on `clock`. What is left out follows from the input.
struct FramesConfig {
  Clock clock = Clock::kSimulation;
  std::optional<double> start_tg, stop_tg, step_tg;
  std::optional<int> count;
  std::vector<double> times_tg;
  std::optional<double> max_delay_tg;
  std::optional<double> slow_radius_rg;
};

struct CompareConfig {
  std::string name;  ///< empty for that of the file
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
  std::string label;  ///< the word, or of a path the part that tells it from the others
};

/// The camera's angles that were left to a preset whose spin must point away from us.
struct PresetAngles {
  bool inclination = false, position_angle = false;
};

/// What a run has learned of a model's scale. Its record has this beside the mass unit.
struct FitRecord {
  FluxTarget flux;
  bool is_extended = false;  ///< the run has more frames now than the mass unit was fitted to
};

/// Nothing changes a config once it is read. `resolve` and `with_fit` make new ones.
struct RenderConfig {
  std::filesystem::path input;
  SourceConfig source;
  BlackHole black_hole;
  PlasmaConfig plasma;
  CameraConfig camera;
  PresetAngles preset_angles;
  std::vector<double> frequencies_hz;
  std::optional<double> bandwidth_hz;
  std::optional<int> band_points;  ///< nothing for `auto`
  std::optional<Light> light;
  FramesConfig frames;
  Quality quality = Quality::kStandard;
  DeviceChoice device = DeviceChoice::kAuto;
  int threads = 0;  ///< 0 takes every core
  MemoryBudget memory;
  std::filesystem::path output;
  bool pictures = true;
  PictureStyle picture;
  bool maps = false;
  bool fits = false;
  std::string object = "black hole", date = "2017-04-11";  ///< for FITS files; the date is the first frame's
  MovieFormat movie = MovieFormat::kNone;
  std::optional<double> frame_rate;
  double blur_uas = 0;      ///< for the measures
  std::string constraints;  ///< the path of a file of ranges, or the name of one that is built in
  CompareConfig compare;
  CaptureConfig capture;
  FitRecord fitted;
  std::vector<SurveyChoice> choices;  ///< empty outside a survey
  std::filesystem::path path;         ///< of its file
  std::set<std::string> given_keys;
};

inline constexpr int kMostFrequencies = 1024;
inline constexpr int kMostBandPoints = 128;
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

/// To six digits.
double rounded_frequency(double hertz);
/// Such as "230 GHz".
std::string format_frequency(double hertz);
/// To four digits, and in the infrared and above as "2.2 µm" or "6 keV".
std::string describe_frequency(double hertz);
/// Such as "0.5 Jy at 230 GHz".
std::string format_target(const FluxTarget& target);
/// Such as "230GHz", for the names of files.
std::string frequency_label(double hertz);

}  // namespace slowlight
