#include "grrt/config/config_reader.hpp"

#include <fmt/format.h>

#include "codec/format/codec_settings.hpp"
#include "grrt/config/dates.hpp"
#include "grrt/config/keys.hpp"

namespace slowlight {
namespace {

/// Evenly spaced in the logarithm, and rounded to six digits for the sake of the files' names.
std::vector<double> frequency_range(Settings& settings) {
  const auto read = [&](const char* key, const Quantity& quantity, double otherwise) {
    return Values(settings).number(settings.require(key, quantity.example), quantity).value_or(otherwise);
  };
  const double from = read("frequencies.from", frequency_quantity("43 GHz"), 1e9);
  const double to = read("frequencies.to", frequency_quantity("690 GHz"), 1e12);
  const double count = read("frequencies.count", {{{"", 1}}, 2, kMostFrequencies, "12", "", true}, 2);
  std::vector<double> hertz(static_cast<std::size_t>(count));
  for (std::size_t index = 0; index < hertz.size(); ++index) {
    hertz[index] = rounded_frequency(from * std::pow(to / from, static_cast<double>(index) / (count - 1)));
  }
  return hertz;
}

/// A key that would have no effect is a fault, unless that may follow from another.
void read_keys(Settings& settings, RenderConfig& config) {
  const auto are_models_known = [&] {
    return std::ranges::none_of(std::array{"source.model", "plasma.temperature", "plasma.distribution"},
                                [&](const char* name) { return settings.has_fault(name); });
  };
  for (const Key& key : config_keys()) {
    if (!key.applies(config)) {
      continue;
    }
    const bool is_needed = key.is_required && (are_models_known() || !key.name.starts_with("plasma."));
    if (const Setting* setting = is_needed ? settings.require(key.name, key.form.example) : settings.find(key.name)) {
      key.form.read(Values(settings, config.black_hole), setting, config);
      config.given_keys.insert(key.name);
      settings.mark_as_used(key.name);
    }
    if (key.name == "source.model" && config.source.is_set()) {  // a source has defaults of its own
      config.plasma.polar_cut_rad = 0;
      config.source.has_vertical_field = config.source.model().has_vertical_field;
    }
  }
  for (const Key& key : config_keys()) {
    // `find` makes a key known, and another source's keys would be poor suggestions for a misspelt one.
    const Setting* setting =
        key.name.starts_with("source.") && !settings.has(key.name) ? nullptr : settings.find(key.name);
    const bool awaits_another =
        (key.leaf() == "flux_frequency" && !config.source.is_set() && settings.has_fault("plasma.flux")) ||
        (key.name == "band_points" && settings.has_fault("bandwidth"));
    if (setting != nullptr && !config.given_keys.contains(key.name) && are_models_known() && !awaits_another) {
      settings.add_fault_unless_used(
          *setting, fmt::format("has no effect {}. Remove it, as with --set {}=null.", key.unless, key.name));
    }
  }
}

/// Finds the faults that involve more than a key's own form.
class CrossCheck {
 public:
  CrossCheck(Settings& settings, const RenderConfig& config) : settings_(settings), config_(config) {}

  void run() {
    check_plasma();
    check_frames();
    check_products();
    check_blocks();
  }

 private:
  /// It is left out if one of the keys that it rests on has a fault of its own.
  void refuse_if(bool is_wrong, const std::string& key, std::string_view problem,
                 std::initializer_list<const char*> rests_on = {}) {
    if (is_wrong && std::ranges::none_of(rests_on, [&](const char* name) { return settings_.has_fault(name); })) {
      if (const Setting* setting = settings_.find(key)) {
        settings_.add_fault(*setting, problem);
      }
    }
  }

  void check_plasma() {
    const PlasmaConfig& plasma = config_.plasma;
    if (!config_.source.is_set() && !settings_.has("plasma.flux") && !settings_.has("plasma.accretion_rate")) {
      settings_.require("plasma.mass_unit", "1.2e26 g` or `flux: 0.5 Jy");
    }
    refuse_if(!config_.source.is_set() && settings_.has("plasma.mass_unit"), "plasma.flux",
              "sets the mass unit, but `mass_unit` is given too. Remove one, as with --set plasma.mass_unit=null.");
    refuse_if(!config_.source.is_set() && (settings_.has("plasma.mass_unit") || settings_.has("plasma.flux")),
              "plasma.accretion_rate",
              "sets the mass unit, but `mass_unit` or `flux` is given too. Keep one of the three.");
    refuse_if(config_.source.is_set() && plasma.has_variable_kappa(), "plasma.kappa",
              "follows sigma and beta, which an analytic source lacks. Give a number.");
    const ModelValues values = plasma.distribution_values();
    if (std::ranges::any_of(values.parameters, [&](const Parameter& each) {
          return settings_.has_fault(fmt::format("plasma.{}", each.name));
        })) {
      return;
    }
    if (const auto find_fault = plasma.distribution_model().find_fault;
        find_fault != nullptr && find_fault(values) != nullptr) {
      refuse_if(true, "plasma.distribution", find_fault(values));
    }
    refuse_if(plasma.bremsstrahlung && values.has("nonthermal_share") && values["nonthermal_share"] == 1,
              "plasma.distribution", "leaves no thermal electrons for `bremsstrahlung`. Lower `nonthermal_share`.");
  }

  void check_frames() {
    const FramesConfig& frames = config_.frames;
    refuse_if(frames.start_tg || frames.stop_tg || frames.step_tg || frames.count, "frames.times",
              "cannot be combined with `start`, `stop`, `step` or `count`. Keep one or the other.");
    refuse_if(frames.count.has_value(), "frames.stop",
              "cannot be combined with `count`. Remove one, as with --set frames.count=null.");
    refuse_if(frames.stop_tg && frames.stop_tg < frames.start_tg, "frames.stop", "comes before `start`. Swap them.");
    refuse_if(!config_.frequencies_hz.empty() && config_.bandwidth_hz > std::ranges::min(config_.frequencies_hz),
              "bandwidth", "is wider than the lowest frequency. Give the band's whole width, such as `2 GHz`.");
    refuse_if(std::ranges::adjacent_find(frames.times_tg, std::greater_equal()) != frames.times_tg.end(),
              "frames.times", "does not rise. Sort the times and remove repeats.");
    std::set<std::string> names;
    for (const double hertz : config_.frequencies_hz) {
      if (const std::string name = format_frequency(hertz); !names.insert(name).second) {
        refuse_if(true, "frequencies", fmt::format("lists {} twice. Remove one.", name));
        refuse_if(true, "frequencies.count",
                  "gives frequencies that agree to six digits. Lower it, or move `from` and `to` apart.");
      }
    }
  }

  void check_products() {
    refuse_if(config_.black_hole.right_ascension_deg < 0 || config_.black_hole.declination_deg > 90,
              "black_hole.position", "is not on the sky. Give the right ascension, then the declination, in degrees.");
    refuse_if(config_.movie != MovieFormat::kNone && !config_.pictures, "movie",
              "is made of the pictures, but `pictures` is false. Change one of them.");
    refuse_if(config_.maps && !config_.source.model().has_volume, "maps",
              "needs a plasma, and this source has none. Remove it.");
    // A card has room for 68 characters, and takes an apostrophe twice.
    const std::string& object = config_.object;
    refuse_if(std::ssize(object) + std::ranges::count(object, '\'') > 68 ||
                  std::ranges::any_of(object, [](char letter) { return letter < ' ' || letter > '~'; }),
              "object", "does not fit a FITS header. Write it in at most 68 printable ASCII characters.");
    refuse_if(!modified_julian_date(config_.date), "date",
              fmt::format("is `{:.100}`, which is not a date in UTC. Write it like `2017-04-11`, "
                          "`2017-04-11T03:20:00` or `57854.14 MJD`.",
                          config_.date));
  }

  void check_blocks() {
    for (const std::string& profile : config_.compare.profiles) {
      refuse_if(!settings_of_profile(profile), "compare.profile",
                fmt::format("has `{:.100}`. Choose from adaptive, paper, and q4 to q16.", profile));
    }
    const CameraConfig& camera = config_.camera;
    for (const auto& [x, y] : config_.capture.pixels) {
      if (x >= camera.width || y >= camera.height) {
        refuse_if(true, "capture.pixels",
                  fmt::format("has [{}, {}], outside the image of {} x {} pixels. They count from 0.", x, y,
                              camera.width, camera.height),
                  {"camera.pixels"});
      }
    }
    refuse_if(config_.capture.count > 0 && !config_.capture.pixels.empty(), "capture.pixels",
              "cannot be combined with `count`. Keep one or the other.");
  }

  Settings& settings_;
  const RenderConfig& config_;
};

}  // namespace

RenderConfig read_config(Settings& settings, const std::filesystem::path& path) {
  RenderConfig config{.black_hole = {std::nan(""), std::nan("")},
                      .output = std::filesystem::absolute(path).replace_extension(),
                      .path = path};
  if (settings.has_section("source")) {
    settings.require("source.model", "riaf");
  }
  read_keys(settings, config);
  if (settings.has_section("frequencies")) {
    config.frequencies_hz = frequency_range(settings);
  } else {
    settings.require("frequencies", "[86 GHz, 230 GHz]");
  }
  CrossCheck(settings, config).run();
  return config;
}

}  // namespace slowlight
