#include "grrt/config/render_config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <set>

#include "codec/io/text.hpp"
#include "grrt/config/choices.hpp"
#include "grrt/config/values.hpp"
#include "kernels/plasma/constants.hpp"

namespace slowlight {
namespace {

constexpr double kDegreesPerRadian = 180 / std::numbers::pi;
constexpr double kCmPerMpc = 1e6 * cgs::kParsec;

Quantity ratio(double least, double most, std::string_view example) { return {{{"", 1}}, least, most, example}; }
Quantity whole_number(double most, std::string_view example) { return {{{"", 1}}, 1, most, example, true}; }
Quantity length(double least, double most, std::string_view example) {
  return {{{"M", 1}, {"", 1}, {"rg", 1}}, least, most, example};
}

class ConfigReader {
 public:
  explicit ConfigReader(Settings& settings) : settings_(settings), values_(settings) {}

  RenderConfig read(const std::filesystem::path& path) {
    RenderConfig config;
    assign(config.input, values_.path(settings_.require("input", "run.ddc")));
    config.black_hole = black_hole();
    config.plasma = plasma();
    config.camera = camera(config.black_hole);
    config.frequencies_hz = frequencies();
    config.light = values_.choice<Light>(settings_.find("light"), kLightNames);
    config.frames = frames(config.black_hole);
    assign(config.quality, values_.choice<Quality>(settings_.find("quality"), kQualityNames));
    assign(config.device, values_.choice<DeviceChoice>(settings_.find("device"), kDeviceNames));
    if (const Setting* threads = settings_.find("threads"); !is_word(threads, "auto")) {
      assign(config.threads, values_.number(threads, whole_number(4096, "8")));
    }
    config.memory = memory();
    config.output =
        values_.path(settings_.find("output")).value_or(std::filesystem::absolute(path).replace_extension());
    assign(config.pictures, values_.flag(settings_.find("pictures")));
    return config;
  }

 private:
  template <class Target, class Value>
  static void assign(Target& target, const std::optional<Value>& value) {
    if (value) {
      target = static_cast<Target>(*value);
    }
  }

  static bool is_word(const Setting* setting, std::string_view word) {
    return setting != nullptr && setting->words.size() == 1 && lower_case(trimmed(setting->words[0])) == word;
  }

  void required(double& target, const std::string& key, const Quantity& quantity) {
    assign(target, values_.number(settings_.require(key, quantity.example), quantity));
  }

  void optional(double& target, const std::string& key, const Quantity& quantity) {
    assign(target, values_.number(settings_.find(key), quantity));
  }

  BlackHole black_hole() {
    BlackHole hole{1, 1};
    required(hole.mass_msun, "black_hole.mass",
             {{{"Msun", 1}, {"M_sun", 1}, {"g", 1 / cgs::kSolarMass}, {"kg", 1e3 / cgs::kSolarMass}},
              0.1,
              1e13,
              "6.5e9 Msun"});
    required(hole.distance_mpc, "black_hole.distance",
             {{{"Mpc", 1}, {"pc", 1e-6}, {"kpc", 1e-3}, {"Gpc", 1e3}, {"cm", 1 / kCmPerMpc}, {"m", 100 / kCmPerMpc}},
              1e-12,
              1e6,
              "16.9 Mpc"});
    return hole;
  }

  PlasmaConfig plasma() {
    PlasmaConfig plasma;
    const Quantity mass_unit{{{"g", 1}, {"", 1}, {"kg", 1e3}, {"Msun", cgs::kSolarMass}}, 1e-10, 1e40, "1.2e26 g"};
    required(plasma.mass_unit_g, "plasma.mass_unit", mass_unit);
    required(plasma.r_high, "plasma.r_high", ratio(1e-3, 1e6, "40"));
    optional(plasma.r_low, "plasma.r_low", ratio(1e-3, 1e6, "1"));
    optional(plasma.beta_crit, "plasma.beta_crit", ratio(1e-6, 1e6, "1"));
    optional(plasma.sigma_cut, "plasma.sigma_cut", ratio(1e-6, 1e12, "1"));
    optional(plasma.polar_cut_rad, "plasma.polar_cut",
             {{{"rad", 1}, {"deg", 1 / kDegreesPerRadian}}, 0, 1.5, "0.0174 rad"});
    optional(plasma.r_max_rg, "plasma.r_max", length(3, 1e4, "100"));
    return plasma;
  }

  /// A bare number is in degrees, unless it is small enough to be meant in radians.
  void angle(double& target, const Setting* setting, double least, double most) {
    const auto number = setting != nullptr ? leading_number(setting->words[0]) : std::nullopt;
    Quantity quantity{{{"deg", 1}, {"degrees", 1}, {"°", 1}, {"rad", kDegreesPerRadian}}, least, most, "163 deg"};
    if (number && std::abs(number->value) > 2 * std::numbers::pi) {
      quantity.units.push_back({"", 1});
    }
    assign(target, values_.number(setting, quantity));
  }

  CameraConfig camera(const BlackHole& hole) {
    CameraConfig camera;
    angle(camera.inclination_deg, settings_.require("camera.inclination", "163 deg"), 0, 180);
    angle(camera.azimuth_deg, settings_.find("camera.azimuth"), -720, 720);
    angle(camera.position_angle_deg, settings_.find("camera.position_angle"), -720, 720);
    const double uas = 1 / hole.uas_per_rg();
    required(camera.fov_rg, "camera.fov",
             {{{"M", 1}, {"rg", 1}, {"uas", uas}, {"µas", uas}, {"μas", uas}, {"muas", uas}, {"mas", 1e3 * uas}},
              1e-6,
              1e6,
              "160 uas"});
    const auto pixels = values_.numbers(settings_.find("camera.pixels"), whole_number(16384, "512"), 1, 2);
    if (!pixels.empty()) {
      camera.width = static_cast<int>(pixels.front());
      camera.height = static_cast<int>(pixels.back());
    }
    optional(camera.radius_rg, "camera.radius", length(10, 1e9, "100000"));
    const auto offset = values_.numbers(settings_.find("camera.offset"), ratio(-1e9, 1e9, "[0.5, -2]"), 2, 2);
    if (!offset.empty()) {
      camera.offset_x = offset[0];
      camera.offset_y = offset[1];
    }
    return camera;
  }

  std::vector<double> frequencies() {
    const Quantity frequency{
        {{"Hz", 1}, {"", 1}, {"kHz", 1e3}, {"MHz", 1e6}, {"GHz", 1e9}, {"THz", 1e12}}, 1e6, 1e16, "[86 GHz, 230 GHz]"};
    const Setting* setting = settings_.require("frequencies", frequency.example);
    std::vector<double> hertz = values_.numbers(setting, frequency, 1, 1024);
    std::set<std::string> names;
    for (const double value : hertz) {
      if (!names.insert(format_frequency(value)).second) {
        settings_.add_fault(*setting, fmt::format("lists {} twice. Remove one.", format_frequency(value)));
      }
    }
    return hertz;
  }

  FramesConfig frames(const BlackHole& hole) {
    const auto time = [](double least, std::string_view example) {
      return Quantity{{{"M", 1}, {"", 1}, {"tg", 1}}, least, 1e12, example};
    };
    const auto duration = [&](double least, std::string_view example) {
      Quantity quantity = time(least, example);
      for (const NamedUnit& unit : {NamedUnit{"s", 1}, {"min", 60}, {"h", 3600}, {"d", 86400}, {"yr", 31557600}}) {
        quantity.units.push_back({unit.name, unit.size / hole.time_s()});
      }
      return quantity;
    };
    FramesConfig frames;
    assign(frames.clock, values_.choice<Clock>(settings_.find("frames.clock"), kClockNames));
    frames.start_tg = values_.number(settings_.find("frames.start"), time(-1e12, "26196"));
    frames.step_tg = values_.number(settings_.find("frames.step"), duration(1e-6, "0.5"));
    if (const auto count = values_.number(settings_.find("frames.count"), whole_number(kMostFrames, "16"))) {
      frames.count = static_cast<int>(*count);
    }
    const Setting* times = settings_.find("frames.times");
    frames.times_tg = values_.numbers(times, time(-1e12, "[26196, 26200]"), 1, kMostFrames);
    if (times != nullptr && (frames.start_tg || frames.step_tg || frames.count)) {
      settings_.add_fault(*times, "cannot be combined with `start`, `step` or `count`. Keep one or the other.");
    }
    if (std::ranges::adjacent_find(frames.times_tg, std::greater_equal()) != frames.times_tg.end()) {
      settings_.add_fault(*times, "does not rise. Sort the times and remove repeats.");
    }
    frames.max_delay_tg = values_.number(settings_.find("frames.max_delay"), duration(0, "150"));
    frames.slow_radius_rg = values_.number(settings_.find("frames.slow_radius"), length(3, 1e4, "30"));
    return frames;
  }

  MemoryBudget memory() {
    const Setting* setting = settings_.find("memory");
    if (setting == nullptr || is_word(setting, "auto")) {
      return {};
    }
    if (is_word(setting, "low")) {
      return {MemoryBudget::Kind::kLow};
    }
    const Quantity size{{{"B", 1},
                         {"KiB", 0x1p10},
                         {"MiB", 0x1p20},
                         {"GiB", 0x1p30},
                         {"TiB", 0x1p40},
                         {"kB", 1e3},
                         {"MB", 1e6},
                         {"GB", 1e9},
                         {"TB", 1e12}},
                        1,
                        1e18,
                        "2 GiB`, `low` or `auto"};
    return {MemoryBudget::Kind::kFixed, static_cast<std::size_t>(values_.number(setting, size).value_or(0))};
  }

  Settings& settings_;
  Values values_;
};

void warn_of_odd_scales(const RenderConfig& config, Reporter& reporter) {
  if (config.camera.fov_rg < 1 || config.camera.fov_rg > 50 * config.plasma.r_max_rg) {
    reporter.warn(fmt::format(
        "the field of view is {:.3g} M, while the shadow is 10 M across. Check `fov`, the mass and the distance.",
        config.camera.fov_rg));
  }
}

}  // namespace

double BlackHole::length_cm() const {
  return cgs::kGravitation * cgs::kSolarMass * mass_msun / (cgs::kLightSpeed * cgs::kLightSpeed);
}
double BlackHole::time_s() const { return length_cm() / cgs::kLightSpeed; }
double BlackHole::distance_cm() const { return distance_mpc * kCmPerMpc; }
double BlackHole::uas_per_rg() const { return length_cm() / distance_cm() * kDegreesPerRadian * 3600e6; }

std::string format_frequency(double hertz) { return fmt::format("{:.9g} GHz", hertz / 1e9); }

RenderConfig read_render_config(const std::filesystem::path& path, const std::vector<std::string>& overrides,
                                Reporter& reporter) {
  Settings settings(path, overrides);
  RenderConfig config = ConfigReader(settings).read(path);
  settings.finish();
  warn_of_odd_scales(config, reporter);
  return config;
}

}  // namespace slowlight
