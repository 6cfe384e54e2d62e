#include "grrt/config/renderable.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "fluid/blocks/block_grid.hpp"
#include "fluid/grid/spherical_grid.hpp"

namespace slowlight {
namespace {

/// Headers print few digits, and codes differ in their constants.
constexpr double kSlack = 1e-3;

std::optional<std::string> find_scale_fault(const FixedScale& scale, const RenderConfig& config) {
  const double length_ratio = scale.length_cm / config.black_hole.length_cm();
  if (!config.plasma.flux.is_set() && std::abs(length_ratio - 1) < kSlack &&
      std::abs(config.plasma.mass_unit_g / scale.mass_unit_g - 1) < kSlack) {
    return std::nullopt;
  }
  return fmt::format(
      "{} says that the run holds only in its own units. Set `black_hole.mass: {:.6g} Msun` and "
      "`plasma.mass_unit: {:.6g} g`{}.",
      scale.item, config.black_hole.mass_msun * length_ratio, scale.mass_unit_g,
      config.plasma.flux.is_set() ? ", in place of `plasma.flux` or `accretion_rate`" : "");
}

std::string explain_lack(const Simulation& simulation) {
  const bool both = simulation.lacks_spin && simulation.lacks_gamma;
  const auto either = [&](const char* of_spin, const char* joint, const char* of_gamma) {
    return fmt::format("{}{}{}", simulation.lacks_spin ? of_spin : "", both ? joint : "",
                       simulation.lacks_gamma ? of_gamma : "");
  };
  return fmt::format("Athena++ does not record {}. Set {}, as {} in the run's input file.",
                     either("the spin", " or ", "the adiabatic index"),
                     either("`black_hole.spin`", " and ", "`plasma.adiabatic_index`"),
                     either("<coord> a", " and ", "<hydro> gamma"));
}

}  // namespace

GivenParameters given_parameters(const RenderConfig& config) {
  return {config.black_hole.spin, config.plasma.adiabatic_index, "`black_hole.spin`", "`plasma.adiabatic_index`"};
}

void require_renderable(const Simulation& simulation, const RenderConfig& config) {
  std::optional<std::string> fault =
      simulation.coordinates.is_cartesian() ? find_cartesian_fault(simulation) : SphericalGrid(simulation).find_fault();
  if (!simulation.obstacle.empty()) {
    fault = simulation.obstacle +
            ". It can be archived as it is. To render it, mend its header if that is wrong, or "
            "use another run.";
  } else if (simulation.lacks_spin || simulation.lacks_gamma) {
    fault = explain_lack(simulation);
  } else if (!fault && simulation.scale) {
    fault = find_scale_fault(*simulation.scale, config);
  }
  if (fault) {
    throw InputError(fmt::format("cannot render '{}': {}", config.input.string(), *fault));
  }
}

}  // namespace slowlight
