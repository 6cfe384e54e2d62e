#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include "grrt/config/choices.hpp"
#include "grrt/config/plasma_reader.hpp"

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

std::string frequency_text(double hertz) {
  return hertz / 1e9 * 1e9 == hertz ? number(hertz / 1e9) + " GHz" : number(hertz) + " Hz";
}

std::string in_quotes(const std::filesystem::path& path) {
  YAML::Emitter text;
  text << YAML::DoubleQuoted << path.string();
  return text.c_str();
}

std::string scale_text(const PlasmaConfig& plasma) {
  if (!plasma.flux) {
    return fmt::format("  mass_unit: {} g\n", number(plasma.mass_unit_g));
  }
  const std::string flux = number(plasma.flux->jansky);
  const std::string at = frequency_text(plasma.flux->frequency_hz);
  return plasma.mass_unit_g == 0
             ? fmt::format("  flux: {} Jy\n  flux_frequency: {}\n", flux, at)
             : fmt::format("  mass_unit: {} g  # fitted to {} Jy at {}\n", number(plasma.mass_unit_g), flux, at);
}

std::string plasma_text(const PlasmaConfig& plasma, const SourceConfig& source) {
  std::string text = "plasma:\n";
  if (!source.is_set()) {
    text += scale_text(plasma) + fmt::format("  temperature: {}\n", name_in(kTemperatureNames, plasma.temperature));
    text += plasma.entropy.empty() ? "" : fmt::format("  entropy: {}\n", in_quotes(plasma.entropy));
  }
  if (source.has_electrons()) {
    text += fmt::format("  distribution: {}\n  bremsstrahlung: {}\n  reverse_field: {}\n",
                        name_in(kDistributionNames, plasma.distribution), plasma.bremsstrahlung, plasma.reverse_field);
  }
  for (const PlasmaKey& key : plasma_keys()) {
    if (key.applies(plasma, source)) {
      const bool is_variable = key.value == &PlasmaConfig::kappa && plasma.kappa == 0;
      text += fmt::format("  {}: {}\n", key.name, is_variable ? "variable" : number(plasma.*key.value));
    }
  }
  return text + fmt::format("  polar_cut: {} rad\n", number(plasma.polar_cut_rad)) +
         (plasma.r_max_rg ? fmt::format("  r_max: {}\n", number(*plasma.r_max_rg)) : "");
}

std::string source_text(const SourceConfig& source) {
  std::string text = fmt::format("source:\n  model: {}\n", name_in(kSourceNames, source.model));
  for (const auto& [key, values] : source.values) {
    text += fmt::format("  {}: {}\n", key, values.size() == 1 ? number(values[0]) : list(values, number));
  }
  return text + (source.has_electrons()
                     ? fmt::format("  field_direction: {}\n", name_in(kFieldNames, source.has_vertical_field))
                     : "");
}

std::string comparison_text(const CompareConfig& compare) {
  std::string text = fmt::format("compare:\n  name: {}\n", in_quotes(compare.name));
  text += compare.cadences_tg.empty() ? "" : fmt::format("  cadences: {}\n", list(compare.cadences_tg, number));
  text += compare.archives.empty() ? "" : fmt::format("  archives: {}\n", list(compare.archives, in_quotes));
  text += compare.profiles.empty() ? "" : fmt::format("  profile: {}\n", list(compare.profiles, in_quotes));
  return text + fmt::format("  fast_light: {}\n  blur: {} uas\n  tolerance: {}\n", compare.fast_light,
                            number(compare.blur_uas), number(compare.tolerance));
}

std::string capture_text(const CaptureConfig& capture) {
  const auto pair = [](const std::array<int, 2>& pixel) { return fmt::format("[{}, {}]", pixel[0], pixel[1]); };
  return capture.count > 0        ? fmt::format("capture:\n  count: {}\n", capture.count)
         : capture.pixels.empty() ? ""
                                  : fmt::format("capture:\n  pixels: {}\n", list(capture.pixels, pair));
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
  std::string images =
      config.source.is_set() ? source_text(config.source) : fmt::format("input: {}\n", in_quotes(config.input));
  images += fmt::format("black_hole:\n  mass: {} Msun\n  distance: {} Mpc\n", number(config.black_hole.mass_msun),
                        number(config.black_hole.distance_mpc));
  images += fmt::format("  position: [{} deg, {} deg]\n", number(config.black_hole.right_ascension_deg),
                        number(config.black_hole.declination_deg));
  images += plasma_text(config.plasma, config.source);
  images += fmt::format("camera:\n  inclination: {} deg\n  azimuth: {} deg\n  position_angle: {} deg\n",
                        number(camera.inclination_deg), number(camera.azimuth_deg), number(camera.position_angle_deg));
  images += fmt::format("  fov: {} M  # {:.6g} uas\n  pixels: [{}, {}]\n  radius: {}\n  offset: {}\n",
                        number(camera.fov_rg), camera.fov_rg * config.black_hole.uas_per_rg(), camera.width,
                        camera.height, number(camera.radius_rg), list({camera.offset_x, camera.offset_y}, number));
  images += fmt::format("  supersample: {}\n", camera.supersample ? std::to_string(*camera.supersample) : "auto");
  images += fmt::format("frequencies: {}\n", list(config.frequencies_hz, frequency_text));
  if (config.light) {
    images += fmt::format("light: {}\n", name_in(kLightNames, *config.light));
  }
  images += frames_text(config.frames);
  images += fmt::format("quality: {}\nmaps: {}\n", name_in(kQualityNames, config.quality), config.maps);

  const std::string memory = config.memory.kind == MemoryBudget::Kind::kFixed ? fmt::format("{} B", config.memory.bytes)
                             : config.memory.kind == MemoryBudget::Kind::kLow ? "low"
                                                                              : "auto";
  return {
      images, comparison_text(config.compare), capture_text(config.capture),
      fmt::format("device: {}\nthreads: {}\nmemory: {}\noutput: {}\npictures: {}\nfits: {}\nmovie: {}\nblur: {} uas\n",
                  name_in(kDeviceNames, config.device), config.threads > 0 ? std::to_string(config.threads) : "auto",
                  memory, in_quotes(config.output), config.pictures, config.fits, name_in(kMovieNames, config.movie),
                  number(config.blur_uas)) +
          fmt::format("object: {}\ndate: {}\n", in_quotes(config.object), in_quotes(config.date))};
}

}  // namespace slowlight
