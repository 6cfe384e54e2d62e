#include "grrt/config/render_config.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <deque>

#include "base/errors.hpp"
#include "base/ranges.hpp"
#include "base/text.hpp"
#include "fluid/readers/dump_formats.hpp"
#include "grrt/config/config_reader.hpp"
#include "grrt/config/keys.hpp"

namespace slowlight {
namespace {

constexpr std::size_t kMostSurveyModels = 1000;
/// Each model holds its own copy of the lists.
constexpr std::size_t kMostSurveyValues = 10'000'000;

struct Preset {
  std::string_view name, values, flux;
  bool fixes_spin_direction;
};

/// Those of the Event Horizon Telescope Collaboration (2019, ApJL 875, L5 and L6; 2022, ApJL 930, L16).
constexpr std::array<Preset, 2> kPresets{{
    {"m87",
     "{black_hole: {mass: 6.5e9 Msun, distance: 16.8 Mpc, position: [187.7059308, 12.3911233]}, frequencies: 230 GHz,"
     " camera: {inclination: 163 deg, position_angle: 108 deg, fov: 160 uas}, object: M87*}",
     "plasma: {flux: 0.5 Jy}", true},
    {"sgra",
     "{black_hole: {mass: 4.14e6 Msun, distance: 8.127 kpc, position: [266.4168371, -29.0078106]},"
     " frequencies: 230 GHz, camera: {fov: 200 uas}, object: Sgr A*, date: 2017-04-07}",
     "plasma: {flux: 2.4 Jy}", false},
}};

PresetAngles apply_preset(Settings& settings) {
  const Setting* setting = settings.find("preset");
  const std::optional<std::string> word = Values(settings).word(setting);
  if (!word) {
    return {};
  }
  std::string name = lower_case(*word);
  std::erase_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  const auto preset = std::ranges::find(kPresets, name, &Preset::name);
  if (preset == kPresets.end()) {
    settings.add_fault(*setting, fmt::format("is `{:.100}`. Choose one of: M87*, Sgr A*.", *word));
    return {};
  }
  const auto angles_given = [&] {
    return std::array{settings.has("camera.inclination"), settings.has("camera.position_angle")};
  };
  const std::array by_user = angles_given();
  settings.add_defaults(std::string(preset->values));
  if (!settings.has("plasma.mass_unit") && !settings.has("plasma.accretion_rate") && !settings.has_section("source")) {
    settings.add_defaults(std::string(preset->flux));
  }
  const auto is_left = [&](int angle) {
    return preset->fixes_spin_direction && !by_user[angle] && angles_given()[angle];
  };
  return {is_left(0), is_left(1)};
}

/// The paths without the folders with which all of them begin, and the names with which all end.
std::vector<std::string> distinct_parts(const std::vector<std::string>& paths) {
  std::vector<std::deque<std::string>> all = transformed(paths, [](const std::filesystem::path& path) {
    const std::filesystem::path plain = (path / "").lexically_normal().parent_path();
    return std::deque<std::string>(plain.begin(), plain.end());
  });
  const auto all_share = [&](bool is_first) {
    return std::ranges::all_of(all, [&](const std::deque<std::string>& parts) {
      return parts.size() > 1 && (is_first ? parts.front() == all[0].front() : parts.back() == all[0].back());
    });
  };
  for (const bool is_first : {true, false}) {
    while (all_share(is_first)) {
      std::ranges::for_each(all, [&](auto& parts) { is_first ? parts.pop_front() : parts.pop_back(); });
    }
  }
  return transformed(all, [](const auto& parts) { return fmt::format("{}", fmt::join(parts, "/")); });
}

/// Every combination of the lists' values.
std::vector<std::vector<SurveyChoice>> combinations(Settings& settings) {
  std::vector<std::vector<SurveyChoice>> all(1);
  std::set<std::string> seen;  // models may have keys of one name
  const std::vector<std::string> source = settings.words_of("source.model");
  const RenderConfig of_source{.source = {source.empty() ? "" : lower_case(trimmed(source[0]))}};
  for (const Key& row : config_keys()) {
    const std::string& key = row.name;
    const std::vector<std::string> words = settings.words_of(key);
    if (!row.survey_column || words.size() < 2 || (key.starts_with("source.") && !row.applies(of_source)) ||
        !seen.insert(key).second) {
      continue;
    }
    if (all.size() * words.size() > kMostSurveyModels) {
      throw InputError(
          fmt::format("with the list of `{}`, the survey passes the limit of {} models. Split it into several.", key,
                      kMostSurveyModels));
    }
    std::set<std::string> names;
    std::vector<std::vector<SurveyChoice>> longer;
    const std::vector<std::string> labels = key == "input" ? distinct_parts(words) : words;
    for (const std::string& label : labels) {
      if (!names.insert(file_name_from(label)).second) {
        settings.add_fault(*settings.find(key), fmt::format("lists `{:.100}` twice. Remove one.", label));
      }
    }
    for (const std::vector<SurveyChoice>& choices : all) {
      for (std::size_t index = 0; index < words.size(); ++index) {
        longer.emplace_back(choices).push_back(
            {key, std::string(trimmed(words[index])), std::string(trimmed(labels[index]))});
      }
    }
    all = std::move(longer);
  }
  if (all.size() * settings.value_count() > kMostSurveyValues) {
    throw InputError(fmt::format(
        "{} models with {} listed values each pass the limit of {} in all. Shorten the lists, or split the survey.",
        all.size(), settings.value_count(), kMostSurveyValues));
  }
  return all;
}

void refuse_fluid_as_config(const std::filesystem::path& path) {
  if (std::error_code absent; std::filesystem::is_directory(path, absent) || has_dump_extension(path)) {
    throw InputError(
        fmt::format("'{}' is {}, and this command takes a YAML config. `slowlight init` writes one for a dump, a "
                    "folder of dumps or "
                    "an archive.",
                    path.string(), has_dump_extension(path) ? "named like a dump" : "a folder"));
  }
}

void warn_of_odd_scales(const RenderConfig& config, Reporter& reporter) {
  if (config.camera.fov_rg < 1 || config.camera.fov_rg > 50 * config.plasma.r_max_rg.value_or(kUsualRadiusRg)) {
    reporter.warn(fmt::format(
        "the field of view is {:.3g} M, while the shadow is 10 M across. Check `fov`, the mass and the distance.",
        config.camera.fov_rg));
  }
}

}  // namespace

double rounded_frequency(double hertz) { return std::strtod(fmt::format("{:.6g}", hertz).c_str(), nullptr); }

std::string format_frequency(double hertz) { return fmt::format("{:.9g} GHz", hertz / 1e9); }

std::string describe_frequency(double hertz) {
  return hertz < 1e13   ? fmt::format("{:.4g} GHz", hertz / 1e9)
         : hertz < 1e16 ? fmt::format("{:.4g} µm", 1e4 * cgs::kLightSpeed / hertz)
                        : fmt::format("{:.4g} keV", hertz * cgs::kPlanck / cgs::kElectronVolt / 1e3);
}

std::string format_target(const FluxTarget& target) {
  return target.jansky > 0 ? fmt::format("{:g} Jy at {}", target.jansky, format_frequency(target.frequency_hz))
                           : fmt::format("{:.5g} Msun/yr", target.accretion_g_s * kSecondsPerYear / cgs::kSolarMass);
}

std::string frequency_label(double hertz) { return fmt::format("{:.9g}GHz", hertz / 1e9); }

std::vector<RenderConfig> read_survey(const ConfigOrigin& origin, const std::vector<std::string>& overrides,
                                      Reporter& reporter) {
  if (!origin.text) {
    refuse_fluid_as_config(origin.path);
  }
  Settings settings(origin.path, origin.text, overrides);
  const PresetAngles preset_angles = apply_preset(settings);
  std::vector<RenderConfig> configs;
  std::set<std::string> folders;
  for (std::vector<SurveyChoice>& choices : combinations(settings)) {
    std::ranges::for_each(choices, [&](const SurveyChoice& choice) { settings.choose(choice.key, choice.word); });
    RenderConfig config = read_config(settings, origin.path);
    // A list does not multiply the models that have no use for it.
    std::erase_if(choices, [&](const SurveyChoice& choice) { return !config.given_keys.contains(choice.key); });
    std::string folder;
    for (const auto& [key, word, label] : choices) {
      folder += fmt::format("{}{}={}", folder.empty() ? "" : ",", key.substr(key.find('.') + 1), file_name_from(label));
    }
    if (folders.insert(folder).second) {
      config.choices = choices;
      config.preset_angles = preset_angles;
      config.output = choices.empty() ? config.output : config.output / folder;
      configs.push_back(std::move(config));
    }
  }
  settings.finish();
  warn_of_odd_scales(configs.front(), reporter);
  return configs;
}

RenderConfig read_render_config(const ConfigOrigin& origin, const std::vector<std::string>& overrides,
                                Reporter& reporter) {
  std::vector<RenderConfig> configs = read_survey(origin, overrides, reporter);
  if (configs.size() > 1) {
    throw InputError(fmt::format("{}: `{}` is a list, and only `slowlight render` runs surveys. Give it one value.",
                                 origin.path.string(), configs[0].choices[0].key));
  }
  return std::move(configs[0]);
}

}  // namespace slowlight
