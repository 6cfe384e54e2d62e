#include "grrt/config/keys.hpp"

#include <fmt/format.h>

#include "fluid/grid/simulation.hpp"

namespace slowlight {
namespace {

using Config = const RenderConfig&;

Quantity ratio(double least, double most, const char* example) { return {{{"", 1}}, least, most, example}; }

Quantity whole_number(double most, const char* example, std::string_view word_for_zero = {}) {
  return {
      .units = {{"", 1}}, .least = 1, .most = most, .example = example, .whole = true, .word_for_zero = word_for_zero};
}

Quantity length(double least, double most, const char* example) {
  return {{{"M", 1}, {"", 1}, {"rg", 1}}, least, most, example};
}

Quantity instant(double least, const char* example) { return {{{"M", 1}, {"", 1}, {"tg", 1}}, least, 1e12, example}; }

Quantity duration(double least, const char* example) {
  Quantity quantity = instant(least, example);
  for (const auto& [name, seconds] : kTimeUnits) {
    quantity.units.push_back({name, seconds, &BlackHole::time_s});
  }
  return quantity;
}

/// A bare number is in degrees, unless it is small enough to be meant in radians.
Quantity angle(double least, double most) {
  Quantity quantity{
      {{"deg", 1}, {"degrees", 1}, {"°", 1}, {"rad", kDegreesPerRadian}, {"", 1}}, least, most, "163 deg", "deg"};
  quantity.least_bare = 2 * std::numbers::pi;
  return quantity;
}

Quantity field_of_view() {
  Quantity quantity{{{"M", 1}, {"rg", 1}}, 1e-6, 1e6, "160 uas", "M"};
  for (const NamedUnit& unit : blur_quantity().units) {
    quantity.units.push_back({unit.name, unit.size, &BlackHole::uas_per_rg});
  }
  return quantity;
}

Quantity flux() { return {{{"Jy", 1}, {"", 1}, {"mJy", 1e-3}, {"uJy", 1e-6}}, 1e-12, 1e12, "0.5 Jy", "Jy"}; }

Quantity accretion_rate() {
  constexpr double kSunsPerYear = cgs::kSolarMass / kSecondsPerYear;
  return {
      {{"g/s", 1}, {"Msun/yr", kSunsPerYear}, {"M_sun/yr", kSunsPerYear}, {"Edd", 1, &BlackHole::per_eddington_rate}},
      1e-10,
      1e40,
      "1e-3 Msun/yr",
      "g/s"};
}

Quantity share(double least, const char* example) { return {{{"", 1}, {"%", 0.01}}, least, 1, example}; }

Quantity hertz(double least, std::string example) {
  return {{{"Hz", 1}, {"", 1}, {"kHz", 1e3}, {"MHz", 1e6}, {"GHz", 1e9}, {"THz", 1e12}},
          least,
          1e20,
          std::move(example),
          "GHz"};
}

bool is_simulated(Config config) { return !config.source.is_set(); }
bool has_electrons(Config config) { return config.source.model().has_electrons(); }

class KeyTable {
 public:
  KeyTable() {
    add_source();
    add_camera();
    add_plasma();
    add_frames();
    add_products();
    add_picture();
    add_blocks();
  }

  std::vector<Key> rows;

 private:
  Key& add(std::string name, Affects affects, Form form) {
    return rows.emplace_back(Key{std::move(name), affects, std::move(form)});
  }

  /// A key for each parameter of each model. `chosen` gives the name of a config's model.
  void add_parameters(std::string_view section, const auto& models, std::string (*chosen)(Config)) {
    for (const auto& model : models) {
      for (const Parameter& parameter : model.parameters) {
        Key& key =
            add(fmt::format("{}.{}", section, parameter.name), kLight, parameter_form(parameter, section == "source"));
        key.when([chosen, name = model.name](Config config) { return chosen(config) == name; });
        key.is_required = parameter.is_required;
        if (parameter.count == 1) {
          key.surveyed();
        }
        if (section == "plasma") {
          key.header(fmt::format("electrons/{}", parameter.name));
        }
      }
    }
  }

  // clang-format off
  void add_source() {
    add("source.model", kLight, model_form(SLOWLIGHT_FIELD(source.name), source_models())).header("source");
    add_parameters("source", source_models(), [](Config config) { return config.source.name; });
    add("source.field_direction", kLight,
        choice_form<bool>(SLOWLIGHT_FIELD(source.has_vertical_field), {{"toroidal", false}, {"vertical", true}}))
        .when([](Config config) { return config.source.is_set() && has_electrons(config); });
    add("input", kLight, text_form(SLOWLIGHT_FIELD(input), "run.ddc"))
        .required().when(is_simulated).otherwise_idle("beside an analytic `source`").surveyed();
    add("plasma.r_max", kLight, number_form(SLOWLIGHT_FIELD(plasma.r_max_rg), length(3, kMostRadiusRg, "100")))
        .surveyed("r_max_M").header("rmax_geo");
    add("black_hole.mass", kLight, number_form(SLOWLIGHT_FIELD(black_hole.mass_msun),
        {{{"Msun", 1}, {"M_sun", 1}, {"g", 1 / cgs::kSolarMass}, {"kg", 1e3 / cgs::kSolarMass}},
         0.1, 1e13, "6.5e9 Msun", "Msun"}))
        .required().surveyed("mass_Msun");
    add("black_hole.distance", kLight, number_form(SLOWLIGHT_FIELD(black_hole.distance_mpc),
        {{{"Mpc", 1}, {"pc", 1e-6}, {"kpc", 1e-3}, {"Gpc", 1e3}, {"cm", 1 / kCmPerMpc}, {"m", 100 / kCmPerMpc}},
         1e-12, 1e6, "16.9 Mpc", "Mpc"}))
        .required().surveyed("distance_Mpc");
    add("black_hole.spin", kRays, number_form(SLOWLIGHT_FIELD(black_hole.spin),
        ratio(-GivenParameters::kMostSpin, GivenParameters::kMostSpin, "0.9")))
        .when(is_simulated).otherwise_idle("beside an analytic `source`, which has its own");
    add("black_hole.position", kLabels,
        pair_form(SLOWLIGHT_FIELD(black_hole.right_ascension_deg), SLOWLIGHT_FIELD(black_hole.declination_deg),
                  {{{"deg", 1}, {"", 1}}, -90, 360, "[187.7059 deg, 12.3911 deg]", "deg"}));
  }

  void add_camera() {
    add("camera.fov", kRays, number_form(SLOWLIGHT_FIELD(camera.fov_rg), field_of_view()))
        .required().surveyed("fov_uas");
    add("camera.radius", kRays, number_form(SLOWLIGHT_FIELD(camera.radius_rg), length(10, 1e9, "100000")))
        .surveyed("radius_M").header("camera/rcam");
    add("camera.inclination", kRays, number_form(SLOWLIGHT_FIELD(camera.inclination_deg), angle(0, 180)))
        .required().surveyed("inclination_deg").header("camera/thetacam");
    add("camera.azimuth", kRays, number_form(SLOWLIGHT_FIELD(camera.azimuth_deg), angle(-720, 720)))
        .surveyed("azimuth_deg").header("camera/phicam");
    add("camera.position_angle", kRays, number_form(SLOWLIGHT_FIELD(camera.position_angle_deg), angle(-720, 720)))
        .surveyed("position_angle_deg");
    add("camera.pixels", kRays,
        pair_form(SLOWLIGHT_FIELD(camera.width), SLOWLIGHT_FIELD(camera.height), whole_number(16384, "512"), 1));
    add("camera.offset", kRays,
        pair_form(SLOWLIGHT_FIELD(camera.offset_x), SLOWLIGHT_FIELD(camera.offset_y), ratio(-1e9, 1e9, "[0.5, -2]")));
    add("camera.supersample", kRays, number_form(SLOWLIGHT_FIELD(camera.supersample), whole_number(32, "4", "auto")));
  }

  void add_plasma() {
    add("plasma.sigma_cut", kRays, number_form(SLOWLIGHT_FIELD(plasma.sigma_cut), ratio(1e-6, 1e12, "1")))
        .when(is_simulated).surveyed().header("sigma_cut");
    add("plasma.polar_cut", kRays, number_form(SLOWLIGHT_FIELD(plasma.polar_cut_rad),
        {{{"rad", 1}, {"deg", 1 / kDegreesPerRadian}}, 0, 1.5, "0.0174 rad", "rad"}))
        .surveyed("polar_cut_rad").header("polar_cut");
    add("plasma.adiabatic_index", kRays, number_form(SLOWLIGHT_FIELD(plasma.adiabatic_index),
        ratio(GivenParameters::kLeastGamma, GivenParameters::kMostGamma, "1.444444")))
        .when(is_simulated);
    add("plasma.temperature", kLight, model_form(SLOWLIGHT_FIELD(plasma.temperature), ElectronModel::kModels))
        .when(is_simulated).surveyed().header("electrons/temperature");
    add_parameters("plasma", ElectronModel::kModels,
                   [](Config config) { return is_simulated(config) ? config.plasma.temperature : ""; });
    add("plasma.entropy", kLight, text_form(SLOWLIGHT_FIELD(plasma.entropy), "Kel_Howes"))
        .required().when([](Config config) { return config.plasma.temperature_model().reads_entropy; })
        .surveyed().header("electrons/entropy");
    add("plasma.distribution", kLight, model_form(SLOWLIGHT_FIELD(plasma.distribution), distributions()))
        .when(has_electrons).surveyed().header("electrons/distribution");
    add_parameters("plasma", distributions(), [](Config config) { return config.plasma.distribution; });
    add("plasma.bremsstrahlung", kLight, flag_form(SLOWLIGHT_FIELD(plasma.bremsstrahlung)))
        .when(has_electrons).header("electrons/bremsstrahlung");
    add("plasma.reverse_field", kLight, flag_form(SLOWLIGHT_FIELD(plasma.reverse_field)))
        .when(has_electrons).surveyed().header("field_config");
    add("plasma.mass_unit", kLight, number_form(SLOWLIGHT_FIELD(plasma.mass_unit_g),
        {{{"g", 1}, {"", 1}, {"kg", 1e3}, {"Msun", cgs::kSolarMass}}, 1e-10, 1e40, "1.2e26 g", "g"}))
        .when(is_simulated).surveyed("mass_unit_g").header("units/M_unit");
    add("plasma.flux", kLight, number_form(SLOWLIGHT_FIELD(plasma.flux.jansky), flux()))
        .when(is_simulated).surveyed("flux_Jy");
    add("plasma.flux_frequency", kLight,
        number_form(SLOWLIGHT_FIELD(plasma.flux.frequency_hz), frequency_quantity("230 GHz")))
        .when([](Config config) { return config.plasma.flux.jansky > 0; }).otherwise_idle("unless `flux` is fitted");
    add("plasma.accretion_rate", kLight, number_form(SLOWLIGHT_FIELD(plasma.flux.accretion_g_s), accretion_rate()))
        .when(is_simulated).surveyed("accretion_rate_g_s");
  }

  void add_frames() {
    add("frequencies", kLight,
        list_form(SLOWLIGHT_FIELD(frequencies_hz), frequency_quantity("[86 GHz, 230 GHz]"), kMostFrequencies));
    add("bandwidth", kLight, number_form(SLOWLIGHT_FIELD(bandwidth_hz), hertz(1e3, "2 GHz"))).header("bandwidth");
    add("band_points", kLight, number_form(SLOWLIGHT_FIELD(band_points), whole_number(kMostBandPoints, "8", "auto")))
        .when([](Config config) { return config.bandwidth_hz.has_value(); }).otherwise_idle("without `bandwidth`");
    add("light", kLight, choice_form<Light>(SLOWLIGHT_FIELD(light), {{"slow", Light::kSlow}, {"fast", Light::kFast}}))
        .header("light");
    add("frames.clock", kLight, choice_form<Clock>(SLOWLIGHT_FIELD(frames.clock),
        {{"simulation", Clock::kSimulation}, {"camera", Clock::kCamera}}))
        .header("clock");
    add("frames.start", kTimes, number_form(SLOWLIGHT_FIELD(frames.start_tg), instant(-1e12, "26196")));
    add("frames.stop", kTimes, number_form(SLOWLIGHT_FIELD(frames.stop_tg), instant(-1e12, "26300")));
    add("frames.step", kTimes, number_form(SLOWLIGHT_FIELD(frames.step_tg), duration(1e-6, "0.5")));
    add("frames.count", kTimes, number_form(SLOWLIGHT_FIELD(frames.count), whole_number(kMostFrames, "16")));
    add("frames.times", kTimes,
        list_form(SLOWLIGHT_FIELD(frames.times_tg), instant(-1e12, "[26196, 26200]"), kMostFrames));
    add("frames.max_delay", kLight, number_form(SLOWLIGHT_FIELD(frames.max_delay_tg), duration(0, "150")));
    add("frames.slow_radius", kLight, number_form(SLOWLIGHT_FIELD(frames.slow_radius_rg), length(3, 1e4, "30")));
    add("quality", kRays, choice_form<Quality>(SLOWLIGHT_FIELD(quality),
        {{"draft", Quality::kDraft}, {"standard", Quality::kStandard}, {"reference", Quality::kReference}}))
        .header("quality");
    add("maps", kRays, flag_form(SLOWLIGHT_FIELD(maps))).only_in({Front::kRender, Front::kCapture});
  }

  void add_products() {
    const std::vector draws{Front::kRender, Front::kCapture, Front::kReplay};
    add("device", kExecution, choice_form<DeviceChoice>(SLOWLIGHT_FIELD(device),
        {{"auto", DeviceChoice::kAuto}, {"cpu", DeviceChoice::kCpu}, {"cuda", DeviceChoice::kCuda}}));
    add("threads", kExecution, number_form(SLOWLIGHT_FIELD(threads), whole_number(4096, "8", "auto")));
    add("memory", kExecution, memory_form());
    add("output", kExecution, text_form(SLOWLIGHT_FIELD(output)));
    add("pictures", kExecution, flag_form(SLOWLIGHT_FIELD(pictures)))
        .only_in({Front::kRender, Front::kCapture, Front::kReplay, Front::kPython});
    add("fits", kExecution, flag_form(SLOWLIGHT_FIELD(fits))).only_in(draws);
    add("movie", kExecution, choice_form<MovieFormat>(SLOWLIGHT_FIELD(movie),
        {{"none", MovieFormat::kNone}, {"mp4", MovieFormat::kMp4}, {"gif", MovieFormat::kGif}}))
        .only_in(draws);
    add("frame_rate", kExecution, number_form(SLOWLIGHT_FIELD(frame_rate), {{{"", 1}, {"fps", 1}}, 0.1, 240, "25"}));
    add("constraints", kExecution, constraints_form()).only_in({Front::kRender});
    add("blur", kExecution, number_form(SLOWLIGHT_FIELD(blur_uas), blur_quantity())).only_in(commands_);
    add("object", kExecution, text_form(SLOWLIGHT_FIELD(object)));
    add("date", kExecution, text_form(SLOWLIGHT_FIELD(date)));
  }

  void add_picture() {
    using enum PictureStyle::Scale;
    add("picture.scale", kExecution, choice_form<PictureStyle::Scale>(SLOWLIGHT_FIELD(picture.scale),
        {{"linear", kLinear}, {"sqrt", kRoot}, {"log", kLog}}));
    add("picture.decades", kExecution, number_form(SLOWLIGHT_FIELD(picture.decades), ratio(0.1, 30, "3")));
    add("picture.saturation", kExecution, number_form(SLOWLIGHT_FIELD(picture.saturation), share(1e-12, "50%")));
    add("picture.colours", kExecution, model_form(SLOWLIGHT_FIELD(picture.colours), kColourMaps));
    add("picture.blur", kExecution, number_form(SLOWLIGHT_FIELD(picture.blur_uas), blur_quantity()));
    add("picture.ticks", kExecution, flag_form(SLOWLIGHT_FIELD(picture.ticks)));
    add("picture.tick_cut", kExecution, number_form(SLOWLIGHT_FIELD(picture.tick_cut), share(0, "10%")));
    add("picture.compass", kExecution, flag_form(SLOWLIGHT_FIELD(picture.compass)));
    add("picture.time", kExecution, choice_form<std::string_view>(SLOWLIGHT_FIELD(picture.time_unit),
        {{"M", "M"}, {"s", "s"}, {"min", "min"}, {"h", "h"}, {"d", "d"}, {"yr", "yr"}, {"hours", "h"}, {"days", "d"}}));
    add("picture.panels", kExecution, panels_form());
  }

  void add_blocks() {
    const auto compare = [&](const char* name, Form form) {
      add(name, kComparison, std::move(form)).only_in(commands_);
    };
    compare("compare.name", text_form(SLOWLIGHT_FIELD(compare.name)));
    compare("compare.cadences", list_form(SLOWLIGHT_FIELD(compare.cadences_tg), duration(1e-6, "[0.2, 0.5, 1]"), 100));
    compare("compare.archives", text_form(SLOWLIGHT_FIELD(compare.archives)));
    compare("compare.profile", text_form(SLOWLIGHT_FIELD(compare.profiles)));
    compare("compare.fast_light", flag_form(SLOWLIGHT_FIELD(compare.fast_light)));
    compare("compare.blur", number_form(SLOWLIGHT_FIELD(compare.blur_uas), blur_quantity()));
    compare("compare.tolerance", number_form(SLOWLIGHT_FIELD(compare.tolerance), share(0, "1%")));
    add("capture.count", kCapturedRays, number_form(SLOWLIGHT_FIELD(capture.count), whole_number(1 << 28, "1000")))
        .only_in(commands_);
    add("capture.pixels", kCapturedRays, capture_pixels_form()).only_in(commands_);
    const auto is_fitted = [](Config config) { return config.fitted.flux.is_set(); };
    add("fitted.flux", kFit, number_form(SLOWLIGHT_FIELD(fitted.flux.jansky), flux()));
    add("fitted.frequency", kFit, number_form(SLOWLIGHT_FIELD(fitted.flux.frequency_hz), frequency_quantity("230 GHz")))
        .when([](Config config) { return config.fitted.flux.jansky > 0; }).otherwise_idle("without `flux`");
    add("fitted.accretion_rate", kFit, number_form(SLOWLIGHT_FIELD(fitted.flux.accretion_g_s), accretion_rate()));
    add("fitted.extended_since", kFit, flag_form(SLOWLIGHT_FIELD(fitted.is_extended)))
        .when(is_fitted).otherwise_idle("without `flux`");
  }
  // clang-format on

  const std::vector<Front> commands_{Front::kRender, Front::kCompare, Front::kCapture, Front::kReplay};
};

}  // namespace

Quantity frequency_quantity(std::string example) {
  using enum NamedUnit::Conversion;
  Quantity quantity = hertz(1e6, std::move(example));
  for (const auto& [name, centimetres] : std::initializer_list<std::pair<std::string_view, double>>{
           {"cm", 1}, {"mm", 0.1}, {"um", 1e-4}, {"µm", 1e-4}, {"μm", 1e-4}, {"micron", 1e-4}, {"nm", 1e-7}}) {
    quantity.units.push_back({name, cgs::kLightSpeed / centimetres, nullptr, kInverse});
  }
  quantity.units.push_back({"eV", cgs::kElectronVolt / cgs::kPlanck, nullptr, kRounded});
  quantity.units.push_back({"keV", 1e3 * cgs::kElectronVolt / cgs::kPlanck, nullptr, kRounded});
  return quantity;
}

Quantity blur_quantity() {
  return {{{"uas", 1}, {"µas", 1}, {"μas", 1}, {"muas", 1}, {"mas", 1e3}}, 0, 1e9, "20 uas", "uas"};
}

std::span<const Key> config_keys() {
  static const KeyTable table;
  return table.rows;
}

}  // namespace slowlight
