#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include "grrt/config/choices.hpp"
#include "grrt/config/render_config.hpp"

namespace slowlight {
namespace {

/// The shortest digits that give the value back, in a form that YAML 1.1 readers also take as a number.
std::string number(double value) {
  std::string text = fmt::format("{}", value);
  if (const std::size_t exponent = text.find('e');
      exponent != std::string::npos && text.find('.') == std::string::npos) {
    text.insert(exponent, ".0");
  }
  return text;
}

template <class Value = double, class Format>
std::string list(const std::vector<Value>& values, const Format& format) {
  std::string text;
  for (const Value& value : values) {
    text += (text.empty() ? "[" : ", ") + format(value);
  }
  return text + "]";
}

std::string frequency(double hertz) {
  return hertz / 1e9 * 1e9 == hertz ? number(hertz / 1e9) + " GHz" : number(hertz) + " Hz";
}

std::string in_quotes(const std::filesystem::path& path) {
  YAML::Emitter text;
  text << YAML::DoubleQuoted << path.string();
  return text.c_str();
}

std::string plasma_text(const PlasmaConfig& plasma) {
  std::string text = "plasma:\n";
  if (plasma.flux && plasma.mass_unit_g == 0) {
    text += fmt::format("  flux: {} Jy\n  flux_frequency: {}\n", number(plasma.flux->jansky),
                        frequency(plasma.flux->frequency_hz));
  } else {
    const std::string origin = plasma.flux ? fmt::format("  # fitted to {} Jy at {}", number(plasma.flux->jansky),
                                                         frequency(plasma.flux->frequency_hz))
                                           : "";
    text += fmt::format("  mass_unit: {} g{}\n", number(plasma.mass_unit_g), origin);
  }
  text += fmt::format("  r_high: {}\n  r_low: {}\n  beta_crit: {}\n", number(plasma.r_high), number(plasma.r_low),
                      number(plasma.beta_crit));
  return text + fmt::format("  sigma_cut: {}\n  polar_cut: {} rad\n  r_max: {}\n", number(plasma.sigma_cut),
                            number(plasma.polar_cut_rad), number(plasma.r_max_rg));
}

std::string comparison_text(const CompareConfig& compare) {
  std::string text = fmt::format("compare:\n  name: {}\n", in_quotes(compare.name));
  text += compare.cadences_tg.empty() ? "" : fmt::format("  cadences: {}\n", list(compare.cadences_tg, number));
  text += compare.archives.empty() ? "" : fmt::format("  archives: {}\n", list(compare.archives, in_quotes));
  text += compare.profiles.empty() ? "" : fmt::format("  profile: {}\n", list(compare.profiles, in_quotes));
  return text + fmt::format("  fast_light: {}\n  blur: {} uas\n  tolerance: {}\n", compare.fast_light,
                            number(compare.blur_uas), number(compare.tolerance));
}

std::string frames_text(const FramesConfig& frames) {
  std::string text = fmt::format("frames:\n  clock: {}\n", name_in(kClockNames, frames.clock));
  const auto add = [&](std::string_view key, const std::optional<double>& value) {
    if (value) {
      text += fmt::format("  {}: {}\n", key, number(*value));
    }
  };
  add("start", frames.start_tg);
  add("step", frames.step_tg);
  add("count", frames.count);
  if (!frames.times_tg.empty()) {
    text += fmt::format("  times: {}\n", list(frames.times_tg, number));
  }
  add("max_delay", frames.max_delay_tg);
  add("slow_radius", frames.slow_radius_rg);
  return text;
}

}  // namespace

ConfigText to_yaml(const RenderConfig& config) {
  const CameraConfig& camera = config.camera;
  std::string images = fmt::format("input: {}\n", in_quotes(config.input));
  images += fmt::format("black_hole:\n  mass: {} Msun\n  distance: {} Mpc\n", number(config.black_hole.mass_msun),
                        number(config.black_hole.distance_mpc));
  images += fmt::format("  position: [{} deg, {} deg]\n", number(config.black_hole.right_ascension_deg),
                        number(config.black_hole.declination_deg));
  images += plasma_text(config.plasma);
  images += fmt::format("camera:\n  inclination: {} deg\n  azimuth: {} deg\n  position_angle: {} deg\n",
                        number(camera.inclination_deg), number(camera.azimuth_deg), number(camera.position_angle_deg));
  images += fmt::format("  fov: {} M  # {:.6g} uas\n  pixels: [{}, {}]\n  radius: {}\n  offset: {}\n",
                        number(camera.fov_rg), camera.fov_rg * config.black_hole.uas_per_rg(), camera.width,
                        camera.height, number(camera.radius_rg), list({camera.offset_x, camera.offset_y}, number));
  images += fmt::format("  supersample: {}\n", camera.supersample);
  images += fmt::format("frequencies: {}\n", list(config.frequencies_hz, frequency));
  if (config.light) {
    images += fmt::format("light: {}\n", name_in(kLightNames, *config.light));
  }
  images += frames_text(config.frames);
  images += fmt::format("quality: {}\nmaps: {}\n", name_in(kQualityNames, config.quality), config.maps);

  const std::string memory = config.memory.kind == MemoryBudget::Kind::kFixed ? fmt::format("{} B", config.memory.bytes)
                             : config.memory.kind == MemoryBudget::Kind::kLow ? "low"
                                                                              : "auto";
  return {
      images, comparison_text(config.compare),
      fmt::format("device: {}\nthreads: {}\nmemory: {}\noutput: {}\npictures: {}\nfits: {}\nmovie: {}\nblur: {} uas\n",
                  name_in(kDeviceNames, config.device), config.threads > 0 ? std::to_string(config.threads) : "auto",
                  memory, in_quotes(config.output), config.pictures, config.fits, name_in(kMovieNames, config.movie),
                  number(config.blur_uas))};
}

}  // namespace slowlight
