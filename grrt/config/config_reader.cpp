#include "grrt/config/config_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "codec/format/codec_settings.hpp"
#include "grrt/config/choices.hpp"
#include "grrt/config/dates.hpp"
#include "grrt/config/plasma_reader.hpp"
#include "grrt/config/quantities.hpp"
#include "grrt/config/source_reader.hpp"

namespace slowlight {
namespace {

constexpr int kMostFrequencies = 1024;

class ConfigReader {
 public:
  explicit ConfigReader(Settings& settings) : settings_(settings), values_(settings) {}

  RenderConfig read(const std::filesystem::path& path) {
    RenderConfig config;
    config.source = read_source(settings_);
    const Setting* input = config.source.is_set() ? settings_.find("input") : settings_.require("input", "run.ddc");
    assign(config.input, values_.path(input));
    if (input != nullptr && config.source.is_set()) {
      settings_.add_fault(*input, "cannot be combined with an analytic `source`. Keep one or the other.");
    }
    config.black_hole = black_hole();
    config.plasma = read_plasma(settings_, config.source);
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
    assign(config.maps, values_.flag(settings_.find("maps")));
    assign(config.fits, values_.flag(settings_.find("fits")));
    read_fits_labels(config);
    const Setting* movie = settings_.find("movie");
    assign(config.movie, values_.choice<MovieFormat>(movie, kMovieNames));
    if (config.movie != MovieFormat::kNone && !config.pictures) {
      settings_.add_fault(*movie, "is made of the pictures, but `pictures` is false. Change one of them.");
    }
    values_.optional(config.blur_uas, "blur", blur());
    config.compare = compare(config.black_hole, path);
    config.capture = capture(config.camera);
    if (config.maps && !config.source.has_volume()) {
      settings_.add_fault(*settings_.find("maps"), "needs a plasma, and this source has none. Remove it.");
    }
    return config;
  }

 private:
  BlackHole black_hole() {
    BlackHole hole{std::nan(""), std::nan("")};
    values_.required(hole.mass_msun, "black_hole.mass",
                     {{{"Msun", 1}, {"M_sun", 1}, {"g", 1 / cgs::kSolarMass}, {"kg", 1e3 / cgs::kSolarMass}},
                      0.1,
                      1e13,
                      "6.5e9 Msun"});
    values_.required(
        hole.distance_mpc, "black_hole.distance",
        {{{"Mpc", 1}, {"pc", 1e-6}, {"kpc", 1e-3}, {"Gpc", 1e3}, {"cm", 1 / kCmPerMpc}, {"m", 100 / kCmPerMpc}},
         1e-12,
         1e6,
         "16.9 Mpc"});
    const Quantity position{{{"deg", 1}, {"", 1}}, -90, 360, "[187.7059 deg, 12.3911 deg]"};
    const Setting* setting = settings_.find("black_hole.position");
    if (const std::vector<double> angles = values_.numbers(setting, position, 2, 2); !angles.empty()) {
      hole.right_ascension_deg = angles[0];
      hole.declination_deg = angles[1];
      if (angles[0] < 0 || angles[1] > 90) {
        settings_.add_fault(*setting, "is not on the sky. Give the right ascension, then the declination, in degrees.");
      }
    }
    return hole;
  }

  void read_fits_labels(RenderConfig& config) {
    const Setting* object = settings_.find("object");
    assign(config.object, values_.word(object));
    // A card has room for 68 characters, and takes an apostrophe twice.
    if (std::ssize(config.object) + std::ranges::count(config.object, '\'') > 68 ||
        std::ranges::any_of(config.object, [](char letter) { return letter < ' ' || letter > '~'; })) {
      settings_.add_fault(*object, "does not fit a FITS header. Write it in at most 68 printable ASCII characters.");
    }
    const Setting* date = settings_.find("date");
    assign(config.date, values_.word(date));
    if (!modified_julian_date(config.date)) {
      settings_.add_fault(*date, fmt::format("is `{:.100}`, which is not a date in UTC. Write it like `2017-04-11`, "
                                             "`2017-04-11T03:20:00` or `57854.14 MJD`.",
                                             config.date));
    }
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
    values_.required(
        camera.fov_rg, "camera.fov",
        {{{"M", 1}, {"rg", 1}, {"uas", uas}, {"µas", uas}, {"μas", uas}, {"muas", uas}, {"mas", 1e3 * uas}},
         1e-6,
         1e6,
         "160 uas"});
    const auto pixels = values_.numbers(settings_.find("camera.pixels"), whole_number(16384, "512"), 1, 2);
    if (!pixels.empty()) {
      camera.width = static_cast<int>(pixels.front());
      camera.height = static_cast<int>(pixels.back());
    }
    values_.optional(camera.radius_rg, "camera.radius", length(10, 1e9, "100000"));
    const auto offset = values_.numbers(settings_.find("camera.offset"), ratio(-1e9, 1e9, "[0.5, -2]"), 2, 2);
    if (!offset.empty()) {
      camera.offset_x = offset[0];
      camera.offset_y = offset[1];
    }
    if (const Setting* supersample = settings_.find("camera.supersample"); !is_word(supersample, "auto")) {
      if (const auto side = values_.number(supersample, whole_number(32, "4` or `auto"))) {
        camera.supersample = static_cast<int>(*side);
      }
    }
    return camera;
  }

  static Quantity blur() { return {{{"uas", 1}, {"µas", 1}, {"μas", 1}, {"muas", 1}, {"mas", 1e3}}, 0, 1e9, "20 uas"}; }

  /// Evenly spaced in the logarithm, and rounded to six digits for the sake of the files' names.
  std::vector<double> frequency_range() {
    double from = 1e9;
    double to = 1e12;
    double count = 2;
    values_.required(from, "frequencies.from", frequency("43 GHz"));
    values_.required(to, "frequencies.to", frequency("690 GHz"));
    values_.required(count, "frequencies.count", {{{"", 1}}, 2, kMostFrequencies, "12", true});
    std::vector<double> hertz(static_cast<std::size_t>(count));
    for (std::size_t index = 0; index < hertz.size(); ++index) {
      hertz[index] =
          std::stod(fmt::format("{:.6g}", from * std::pow(to / from, static_cast<double>(index) / (count - 1))));
    }
    return hertz;
  }

  std::vector<double> frequencies() {
    const bool is_range = settings_.has_section("frequencies");
    const Quantity quantity = frequency("[86 GHz, 230 GHz]");
    const Setting* setting =
        is_range ? settings_.find("frequencies.count") : settings_.require("frequencies", quantity.example);
    std::vector<double> hertz = is_range ? frequency_range() : values_.numbers(setting, quantity, 1, kMostFrequencies);
    std::set<std::string> names;
    for (const double value : hertz) {
      if (!names.insert(format_frequency(value)).second && setting != nullptr) {
        settings_.add_fault(
            *setting, is_range ? "gives frequencies that agree to six digits. Lower it, or move `from` and `to` apart."
                               : fmt::format("lists {} twice. Remove one.", format_frequency(value)));
      }
    }
    return hertz;
  }

  FramesConfig frames(const BlackHole& hole) {
    FramesConfig frames;
    assign(frames.clock, values_.choice<Clock>(settings_.find("frames.clock"), kClockNames));
    frames.start_tg = values_.number(settings_.find("frames.start"), simulation_time(-1e12, "26196"));
    frames.step_tg = values_.number(settings_.find("frames.step"), duration(hole, 1e-6, "0.5"));
    if (const auto count = values_.number(settings_.find("frames.count"), whole_number(kMostFrames, "16"))) {
      frames.count = static_cast<int>(*count);
    }
    const Setting* times = settings_.find("frames.times");
    frames.times_tg = values_.numbers(times, simulation_time(-1e12, "[26196, 26200]"), 1, kMostFrames);
    if (times != nullptr && (frames.start_tg || frames.step_tg || frames.count)) {
      settings_.add_fault(*times, "cannot be combined with `start`, `step` or `count`. Keep one or the other.");
    }
    if (std::ranges::adjacent_find(frames.times_tg, std::greater_equal()) != frames.times_tg.end()) {
      settings_.add_fault(*times, "does not rise. Sort the times and remove repeats.");
    }
    frames.max_delay_tg = values_.number(settings_.find("frames.max_delay"), duration(hole, 0, "150"));
    frames.slow_radius_rg = values_.number(settings_.find("frames.slow_radius"), length(3, 1e4, "30"));
    return frames;
  }

  CompareConfig compare(const BlackHole& hole, const std::filesystem::path& path) {
    CompareConfig compare{.name = values_.word(settings_.find("compare.name")).value_or(path.stem().string())};
    compare.cadences_tg =
        values_.numbers(settings_.find("compare.cadences"), duration(hole, 1e-6, "[0.2, 0.5, 1]"), 1, 100);
    compare.archives = values_.paths(settings_.find("compare.archives"));
    if (const Setting* profiles = settings_.find("compare.profile")) {
      for (const std::string& word : profiles->words) {
        compare.profiles.push_back(lower_case(trimmed(word)));
        if (!settings_of_profile(compare.profiles.back())) {
          settings_.add_fault(*profiles,
                              fmt::format("has `{:.100}`. Choose from adaptive, paper, and q4 to q16.", word));
        }
      }
    }
    assign(compare.fast_light, values_.flag(settings_.find("compare.fast_light")));
    values_.optional(compare.blur_uas, "compare.blur", blur());
    values_.optional(compare.tolerance, "compare.tolerance", {{{"", 1}, {"%", 0.01}}, 0, 1, "1%"});
    return compare;
  }

  CaptureConfig capture(const CameraConfig& camera) {
    CaptureConfig capture;
    assign(capture.count, values_.number(settings_.find("capture.count"), whole_number(1 << 28, "1000")));
    const Setting* setting = settings_.find("capture.pixels");
    if (setting == nullptr || is_word(setting, "all")) {
      return capture;
    }
    const bool is_one_pair = setting->words.size() == 2 && !setting->words[0].starts_with('[');
    Setting pair = *setting;
    std::set<std::array<int, 2>> seen;
    for (const std::string& word : std::span(setting->words).first(is_one_pair ? 1 : setting->words.size())) {
      if (!is_one_pair) {
        const std::vector<std::string_view> parts =
            split(word.starts_with('[') ? std::string_view(word).substr(1, word.size() - 2) : word, ',');
        pair.words.assign(parts.begin(), parts.end());
      }
      const std::vector<double> place =
          values_.numbers(&pair, {{{"", 1}}, 0, 16383, "[[10, 20], [11, 20]]` or `all", true}, 2, 2);
      if (!place.empty() && !settings_.has_fault("camera.pixels") &&
          (place[0] >= camera.width || place[1] >= camera.height)) {
        settings_.add_fault(
            *setting, fmt::format("has [{}, {}], outside the image of {} x {} pixels. They count from 0.", place[0],
                                  place[1], camera.width, camera.height));
      } else if (!place.empty()) {
        seen.insert({static_cast<int>(place[0]), static_cast<int>(place[1])});
      }
    }
    if (capture.count > 0) {
      settings_.add_fault(*setting, "cannot be combined with `count`. Keep one or the other.");
    }
    capture.pixels.assign(seen.begin(), seen.end());
    return capture;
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

}  // namespace

RenderConfig read_config(Settings& settings, const std::filesystem::path& path) {
  return ConfigReader(settings).read(path);
}

}  // namespace slowlight
