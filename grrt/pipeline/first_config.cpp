#include "grrt/pipeline/first_config.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "codec/decode/open_fluid.hpp"
#include "grrt/config/resolve.hpp"
#include "grrt/pipeline/flux_fit.hpp"
#include "grrt/pipeline/frame_stream.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

constexpr double kFewFrames = 24;

std::string commented(const std::string& setting, const std::string& comment) {
  return fmt::format("{:<34} # {}\n", setting, comment);
}

/// 1, 2 or 5 times a power of ten.
double round_above(double value) {
  const double decade = std::pow(10, std::floor(std::log10(value)));
  return decade * (value <= decade ? 1 : value <= 2 * decade ? 2 : value <= 5 * decade ? 5 : 10);
}

std::string step_line(double span_tg, double spacing_tg, bool can_blend) {
  return span_tg <= kFewFrames * spacing_tg ? commented("  # step: 1", "in M; without it, each state has a frame")
         : can_blend                        ? commented(fmt::format("  step: {:g}", round_above(span_tg / kFewFrames)),
                                                        "in M, for a first look; without it, each state has a frame")
                                            : commented(fmt::format("  count: {:g}", kFewFrames),
                                                        "for a first look; without it, each dump has a frame");
}

/// Slow light if the states are dense enough, within the largest radius that leaves a third of the run for frames.
std::string frames_section(const FluidCatalog& catalog) {
  const std::vector<double>& times_tg = catalog.times_tg;
  if (times_tg.size() == 1) {
    return commented("light: fast", "slow light needs a folder of dumps, or an archive");
  }
  const double span_tg = times_tg.back() - times_tg.front();
  const double spacing_tg = span_tg / static_cast<double>(times_tg.size() - 1);
  const bool has_one_mesh = catalog.mesh_changes.empty();
  const auto section = [&](const std::string& lines) {
    return std::string(lines.starts_with("  #") && std::ranges::count(lines, '\n') == 1 ? "# " : "") + "frames:\n" +
           lines;
  };
  for (const double wanted_rg : {100.0, 50.0, 30.0, 20.0, 10.0}) {
    const double radius_rg = std::min(wanted_rg, std::ceil(catalog.simulation.outer_radius()));
    const double delay_tg = radius_rg + (wanted_rg > 20 ? 50 : 25);
    const double left_tg =
        span_tg - delay_tg -
        catalog.simulation.spacetime().max_lead_tg(std::max(radius_rg, 3.0), CameraConfig().radius_rg);
    if (has_one_mesh && spacing_tg <= 1.01 && radius_rg >= 3 && left_tg >= span_tg / 3) {
      return commented("light: slow", "or fast") +
             section(step_line(left_tg, spacing_tg, true) +
                     commented(fmt::format("  slow_radius: {:g}", radius_rg),
                               "beyond it, plasma is frozen at the frame's time") +
                     commented(fmt::format("  max_delay: {:g}", delay_tg), "older plasma is taken at this limit"));
    }
  }
  return commented("light: fast", !has_one_mesh ? "the mesh changes in time"
                                  : spacing_tg > 1.01
                                      ? fmt::format("states {:.3g} M apart are too sparse for slow light", spacing_tg)
                                      : fmt::format("a run of {:.3g} M is too short for slow light", span_tg)) +
         section(step_line(span_tg, spacing_tg, has_one_mesh));
}

std::string hole_section(const Simulation& simulation, const GivenParameters& given) {
  std::string lines;
  if (simulation.scale) {
    const double mass_msun = simulation.scale->length_cm / BlackHole{1}.length_cm();
    lines += commented(fmt::format("  mass: {:.6g} Msun", mass_msun), "the run holds only in its own units");
    lines += commented(fmt::format("  distance: {:.3g} Mpc", 16.8 * mass_msun / 6.5e9),
                       "at which it looks as large as M87*");
  }
  lines += given.spin ? fmt::format("  spin: {}\n", *given.spin) : "";
  return lines.empty() ? commented("# black_hole: {mass: 6.5e9 Msun, distance: 16.8 Mpc}", "to replace the preset's")
                       : "black_hole:\n" + lines;
}

/// Relative to the config, unless that would climb far.
std::string quoted_path(const fs::path& input, const fs::path& config) {
  const fs::path whole = fs::weakly_canonical(fs::absolute(input));
  const fs::path relative = whole.lexically_relative(fs::weakly_canonical(fs::absolute(config)).parent_path());
  const fs::path chosen = std::ranges::count(relative, "..") > 2 ? whole
                          : relative.string().starts_with('~')   ? "." / relative
                                                                 : relative;
  return nlohmann::json(chosen.string()).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

bool reaches_flux(const fs::path& path, const std::string& text, const FluidCatalog& catalog) {
  Reporter silent;
  const std::string frames = fmt::format("frames={{times: {}}}", catalog.times_tg[catalog.times_tg.size() / 2]);
  try {
    FrameStream(
        read_render_config({path, text},
                           {"light=fast", frames, "camera.pixels=24", "camera.supersample=1", "quality=draft"}, silent),
        false)
        .next();
  } catch (const UnreachableFlux&) {
    return false;
  }
  return true;
}

}  // namespace

std::string first_config(const fs::path& input, const fs::path& path, bool is_sgra, const GivenParameters& given,
                         Reporter& reporter) {
  Device host;
  const std::unique_ptr<FluidSource> source = open_fluid(input, host, reporter, "", given);
  const FluidCatalog& catalog = source->catalog();
  const Simulation& simulation = catalog.simulation;
  if (simulation.lacks_spin || simulation.lacks_gamma) {
    throw InputError(fmt::format(
        "'{}' does not record its spin and adiabatic index. Give --spin and --adiabatic-index.", input.string()));
  }
  const auto text_with = [&](const std::string& scale, int r_high) {
    return fmt::format(
               "# {} of {}, t = {:.3f} to {:.3f} M, spin {:g}.\n# Run it with `slowlight render`. The manual's "
               "config.md has every setting.\n\n",
               counted(catalog.times_tg.size(), "state"), simulation.describe_cells(), catalog.times_tg.front(),
               catalog.times_tg.back(), simulation.coordinates.spin) +
           commented("input: " + quoted_path(input, path), "a list of runs makes a library") +
           commented(is_sgra ? "preset: Sgr A*" : "preset: M87*",
                     "the hole, the field of view, and what else is left out") +
           hole_section(simulation, given) + "\nplasma:\n" + scale +
           commented(fmt::format("  r_high: {}", r_high),
                     "T_i / T_e where gas pressure dominates; a list makes a survey") +
           (given.gamma ? fmt::format("  adiabatic_index: {}\n", *given.gamma) : "") + "\ncamera:\n" +
           commented("  pixels: 160", "across") +
           commented(is_sgra ? "  inclination: 150 deg" : "  # inclination: 163 deg", "from the polar axis") + "\n" +
           commented("frequencies: [230 GHz]", "or in mm, um or keV") + frames_section(catalog) + "\n" +
           commented("blur: 20 uas", "for the measures, as the EHT has them") +
           commented(is_sgra ? "# constraints: sgra_2017" : "# constraints: m87_2017",
                     "scores the model against the EHT") +
           commented("# picture: {scale: linear, time: d, panels: [I, P]}", "for figures") +
           commented("# movie: mp4", "it needs ffmpeg") +
           commented("output: " + quoted_path(fs::path(path).replace_extension() += "_out", path), "a folder");
  };
  const auto unit_line = [](double grams, const char* reason) {
    return commented(fmt::format("  mass_unit: {:.6g} g", grams), reason);
  };
  std::string text =
      text_with(simulation.scale ? unit_line(simulation.scale->mass_unit_g, "the run's own") : unit_line(1, ""), 40);
  Reporter silent;
  resolve(read_render_config({path, text}, {}, silent), catalog);  // which refuses a run that cannot be rendered
  if (simulation.scale) {
    return text;
  }
  for (const int r_high : {40, 1}) {
    text = text_with(commented(is_sgra ? "  flux: 2.4 Jy" : "  flux: 0.5 Jy",
                               "the mass unit is fitted to it; or give `mass_unit` or `accretion_rate`"),
                     r_high);
    if (reaches_flux(path, text, catalog)) {
      return text;
    }
  }
  return text_with(unit_line(is_sgra ? 1e18 : 1e27, "a guess, since this plasma cannot reach the source's flux"), 1);
}

}  // namespace slowlight
