#include "grrt/config/ipole_parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "codec/io/files.hpp"
#include "codec/io/text.hpp"
#include "grrt/config/render_config.hpp"
#include "kernels/platform/errors.hpp"

namespace slowlight {
namespace {

/// The `name value` lines of a file. What is asked for is taken out, so that what remains was not carried over.
class Parameters {
 public:
  explicit Parameters(const std::filesystem::path& path) : path_(path) {
    const std::string text = read_text(path, std::size_t{1} << 20);
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    for (const std::string_view line :
         split(std::string_view(text).substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0), '\n')) {
      std::istringstream words{std::string(line)};
      std::string name;
      std::string value;
      if (words >> name && !name.starts_with('#')) {
        words >> value;
        if (value == "=") {
          words >> value;
        }
        const bool is_alias = name == "fov" || name == "fovx_dsource" || name == "fovy_dsource";
        values[is_alias ? (name == "fovy_dsource" ? "fovy" : "fovx") : name] = value;
      }
    }
  }

  std::string word(const std::string& name, const std::string& fallback) {
    const auto entry = values.extract(name);
    return entry ? entry.mapped() : fallback;
  }

  double number(const std::string& name, std::optional<double> fallback) {
    if (!values.contains(name)) {
      return fallback ? *fallback
                      : throw InputError(
                            fmt::format("'{}' lacks `{}`, which has no default. Add it.", path_.string(), name));
    }
    const std::string text = word(name, "");
    const auto parsed = leading_number(text);
    if (!parsed || !parsed->rest.empty()) {
      throw InputError(fmt::format("in '{}', `{}` is `{:.100}`, which is not a number. Write it as `{} 1.5e3`.",
                                   path_.string(), name, text, name));
    }
    return parsed->value;
  }

  /// Takes the option only if it has this value, with which it changes nothing.
  void accept(const std::string& name, double harmless) {
    if (const auto parsed = values.contains(name) ? leading_number(values[name]) : std::nullopt;
        parsed && std::abs(parsed->value - harmless) <= 1e-6 * std::abs(harmless)) {
      values.erase(name);
    }
  }

  std::map<std::string, std::string> values;

 private:
  std::filesystem::path path_;
};

PlasmaConfig ipole_plasma(Parameters& given) {
  PlasmaConfig plasma{.mass_unit_g = given.number("M_unit", std::nullopt),
                      .r_high = given.number("trat_large", 40),
                      .r_low = given.number("trat_small", 1),
                      .beta_crit = given.number("beta_crit", 1),
                      .bremsstrahlung = given.number("bremss", 0) != 0,
                      .reverse_field = given.number("reverse_field", 0) != 0,
                      .sigma_cut = given.number("sigma_cut", 1),
                      .polar_cut_rad = 0.0174 * given.number("polar_cut_deg", 1),
                      .r_max_rg = given.number("rmax_geo", 100)};
  const double type = given.number("emission_type", 4);
  if (type == 2) {
    plasma.distribution = Distribution::kKappa;
    plasma.kappa = given.number("variable_kappa", 0) != 0 ? 0 : given.number("kappa", 3.5);
  } else if (type == 3) {
    plasma.distribution = Distribution::kPowerLaw;
    plasma.power_index = given.number("powerlaw_p", 3.25);
    plasma.gamma_min = given.number("powerlaw_gamma_min", 100);
    plasma.gamma_max = given.number("powerlaw_gamma_max", 1e5);
    given.values.try_emplace("powerlaw_eta", "0.02");  // its default cannot be carried over either
  } else if (type != 4) {
    given.values["emission_type"] = fmt::format("{:g}", type);
  }
  return plasma;
}

CameraConfig ipole_camera(Parameters& given, const BlackHole& hole) {
  const auto pixels = [&](const char* name) {
    return static_cast<int>(std::clamp(given.number(name, 160), -1.0, 1e9));
  };
  const bool is_in_rg = !given.values.contains("fovx") && given.values.contains("dx");
  const double fov = is_in_rg ? given.number("dx", 0) : given.number("fovx", 160);
  const CameraConfig camera{.inclination_deg = given.number("thetacam", 90),
                            .azimuth_deg = given.number("phicam", 0),
                            .position_angle_deg = 0 - given.number("rotcam", 0),
                            .fov_rg = is_in_rg ? fov : fov / hole.uas_per_rg(),
                            .width = pixels("nx"),
                            .height = pixels("ny"),
                            .radius_rg = given.number("rcam", 1000),
                            .offset_x = given.number("xoff", 0),
                            .offset_y = given.number("yoff", 0),
                            .supersample = 1};
  given.accept(is_in_rg ? "dy" : "fovy", fov * camera.height / camera.width);
  return camera;
}

std::string_view why_not(const std::string& name) {
  static const std::map<std::string_view, std::string_view> reasons{
      {"eps", "steps adapt here; choose a `quality`"},
      {"maxnstep", "steps adapt here; choose a `quality`"},
      {"emission_type", "thermal electrons follow Dexter's fits, which are type 4"},
      {"powerlaw_eta", "`plasma.nonthermal_share` sets the number of these electrons; choose it"},
      {"tp_over_te", "for a build of ipole that uses it, set `temperature: fixed_ratio` and `ratio`"},
      {"electron_subgrid_model", "for a build of ipole that uses it, set `temperature: simulation` and `entropy`"},
      {"qu_conv", "the EVPA always runs from north through east"},
      {"fovy", "pixels are square; set the height in `camera.pixels`"},
      {"dy", "pixels are square; set the height in `camera.pixels`"},
      {"target_nturns", "`maps: true` gives the images by half orbits"}};
  return reasons.contains(name)                                                ? reasons.at(name)
         : name.starts_with("refine_") || name == "nx_min" || name == "ny_min" ? "see `camera.supersample`"
         : name.starts_with("trace")                                           ? "see `slowlight capture`"
         : name.starts_with("dump_") || name == "img_cadence"
             ? "for slow light, name the folder as `input`, and see `frames`"
             : "there is no such setting";
}

}  // namespace

std::string config_from_ipole(const std::filesystem::path& path, Reporter& reporter) {
  Parameters given(path);
  RenderConfig config{.input = std::filesystem::absolute(given.word("dump", "dump.h5")),
                      .black_hole = {given.number("MBH", 6.2e9), given.number("dsource", 16.9e6) / 1e6},
                      .plasma = ipole_plasma(given),
                      .frequencies_hz = {given.number("freqcgs", std::nullopt)},
                      .light = Light::kFast,
                      .output = std::filesystem::absolute(given.word("outfile", "image.h5")).replace_extension()};
  config.camera = ipole_camera(given, config.black_hole);
  for (const char* name : {"add_ppm", "quench_output", "only_unpolarized", "qu_conv", "counterjet", "trace", "histo",
                           "old_centering", "stokes_floors", "variable_kappa"}) {
    given.accept(name, 0);
  }
  given.accept("bremss_type", 2);
  std::string text = "# From a parameter file of ipole, whose defaults fill what that left out.\n";
  for (const auto& [name, value] : given.values) {
    std::string line = fmt::format("`{:.60} {:.60}` was not carried over: {}.", name, value, why_not(name));
    std::ranges::replace_if(line, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
    reporter.warn(line);
    text += fmt::format("# {}\n", line);
  }
  const ConfigText yaml = to_yaml(config);
  text += yaml.images + yaml.execution;
  read_render_config({fmt::format("the config from {}", path.string()), text}, {}, reporter);
  return text;
}

}  // namespace slowlight
