#include "grrt/config/plasma_reader.hpp"

#include <fmt/format.h>

#include "grrt/config/choices.hpp"
#include "grrt/config/quantities.hpp"

namespace slowlight {
namespace {

void read_scale(Settings& settings, PlasmaConfig& plasma) {
  const Values values(settings);
  const Setting* flux = settings.find("plasma.flux");
  const Setting* flux_frequency = settings.find("plasma.flux_frequency");
  if (flux == nullptr) {
    values.required(
        plasma.mass_unit_g, "plasma.mass_unit",
        {{{"g", 1}, {"", 1}, {"kg", 1e3}, {"Msun", cgs::kSolarMass}}, 1e-10, 1e40, "1.2e26 g` or `flux: 0.5 Jy"});
    if (flux_frequency != nullptr) {
      settings.add_fault(*flux_frequency, "has no use without `flux`. Add that, or remove this.");
    }
    return;
  }
  if (settings.find("plasma.mass_unit") != nullptr) {
    settings.add_fault(
        *flux, "sets the mass unit, but `mass_unit` is given too. Remove one, as with --set plasma.mass_unit=null.");
  }
  FluxTarget& target = plasma.flux.emplace();
  assign(target.jansky,
         values.number(flux, {{{"Jy", 1}, {"", 1}, {"mJy", 1e-3}, {"uJy", 1e-6}}, 1e-12, 1e12, "0.5 Jy"}));
  assign(target.frequency_hz, values.number(flux_frequency, frequency("230 GHz")));
}

template <Temperature... Models>
bool heats_by(const PlasmaConfig& plasma, const SourceConfig& source) {
  return !source.is_set() && ((plasma.temperature == Models) || ...);
}

template <Distribution... Models>
bool is_spread_as(const PlasmaConfig& plasma, const SourceConfig& /*source*/) {
  return ((plasma.distribution == Models) || ...);
}

bool is_simulated(const PlasmaConfig& /*plasma*/, const SourceConfig& source) { return !source.is_set(); }

/// Null unless the key is there and applies. One that would have no effect is a fault.
const Setting* find_if_used(Settings& settings, const std::string& name, bool applies) {
  const Setting* setting = settings.find("plasma." + name);
  const bool are_models_known = !settings.has_fault("source.model") && !settings.has_fault("plasma.temperature") &&
                                !settings.has_fault("plasma.distribution");
  if (setting != nullptr && !applies && are_models_known) {
    settings.add_fault(
        *setting,
        fmt::format(
            "has no effect with this source, `temperature` and `distribution`. Remove it, as with --set {}=null.",
            setting->key));
  }
  return applies ? setting : nullptr;
}

void read_models(Settings& settings, const SourceConfig& source, PlasmaConfig& plasma) {
  const Values values(settings);
  assign(plasma.temperature,
         values.choice<Temperature>(find_if_used(settings, "temperature", !source.is_set()), kTemperatureNames));
  assign(plasma.distribution, values.choice<Distribution>(
                                  find_if_used(settings, "distribution", source.has_electrons()), kDistributionNames));
  assign(plasma.bremsstrahlung, values.flag(find_if_used(settings, "bremsstrahlung", source.has_electrons())));
  assign(plasma.reverse_field, values.flag(find_if_used(settings, "reverse_field", source.has_electrons())));
  assign(plasma.entropy,
         values.word(plasma.temperature == Temperature::kSimulation ? settings.require("plasma.entropy", "Kel_Howes")
                                                                    : find_if_used(settings, "entropy", false)));
  if (heats_by<Temperature::kRHigh>(plasma, source) && !settings.has_fault("plasma.temperature")) {
    settings.require("plasma.r_high", "40");
  }
}

}  // namespace

std::span<const PlasmaKey> plasma_keys() {
  using enum Temperature;
  using enum Distribution;
  using P = PlasmaConfig;
  static constexpr std::array<PlasmaKey, 11> kKeys{{
      {"r_high", &P::r_high, 1e-3, 1e6, "40", heats_by<kRHigh>},
      {"r_low", &P::r_low, 1e-3, 1e6, "1", heats_by<kRHigh>},
      {"beta_crit", &P::beta_crit, 1e-6, 1e6, "1", heats_by<kRHigh, kCriticalBeta>},
      {"ratio", &P::ratio, 1e-3, 1e6, "3", heats_by<kFixedRatio>},
      {"electron_share", &P::electron_share, 1e-6, 1, "0.5", heats_by<kCriticalBeta>},
      {"sigma_cut", &P::sigma_cut, 1e-6, 1e12, "1", is_simulated},
      {"nonthermal_share", &P::nonthermal_share, 0, 1, "0.1", is_spread_as<kKappa, kPowerLaw>},
      {"kappa", &P::kappa, 3.1, 7.5, "3.5` or `variable", is_spread_as<kKappa>},
      {"power_index", &P::power_index, 1.1, 10, "3.25", is_spread_as<kPowerLaw>},
      {"gamma_min", &P::gamma_min, 3, 1e6, "100", is_spread_as<kPowerLaw>},
      {"gamma_max", &P::gamma_max, 4, 1e7, "1e5", is_spread_as<kPowerLaw>},
  }};
  return kKeys;
}

PlasmaConfig read_plasma(Settings& settings, const SourceConfig& source) {
  const Values values(settings);
  PlasmaConfig plasma;
  if (source.is_set()) {
    for (const char* name : {"mass_unit", "flux", "flux_frequency"}) {
      find_if_used(settings, name, false);
    }
    plasma.polar_cut_rad = 0;
  } else {
    read_scale(settings, plasma);
  }
  read_models(settings, source, plasma);
  for (const PlasmaKey& key : plasma_keys()) {
    const Setting* setting = find_if_used(settings, key.name, key.applies(plasma, source));
    if (key.value == &PlasmaConfig::kappa && is_word(setting, "variable")) {
      plasma.kappa = 0;
      if (source.is_set()) {
        settings.add_fault(*setting, "follows sigma and beta, which an analytic source lacks. Give a number.");
      }
    } else {
      assign(plasma.*key.value, values.number(setting, ratio(key.least, key.most, key.example)));
    }
  }
  const Setting* distribution = settings.find("plasma.distribution");
  if (distribution != nullptr && plasma.gamma_max < 1.01 * plasma.gamma_min &&
      !settings.has_fault("plasma.gamma_min") && !settings.has_fault("plasma.gamma_max")) {
    settings.add_fault(*distribution, "has no electrons between `gamma_min` and `gamma_max`. Raise `gamma_max`.");
  }
  if (plasma.bremsstrahlung && plasma.distribution != Distribution::kThermal && plasma.nonthermal_share == 1 &&
      !settings.has_fault("plasma.nonthermal_share")) {
    settings.add_fault(*distribution, "leaves no thermal electrons for `bremsstrahlung`. Lower `nonthermal_share`.");
  }
  values.optional(plasma.polar_cut_rad, "plasma.polar_cut",
                  {{{"rad", 1}, {"deg", 1 / kDegreesPerRadian}}, 0, 1.5, "0.0174 rad"});
  plasma.r_max_rg = values.number(settings.find("plasma.r_max"), length(3, kMostRadiusRg, "100"));
  return plasma;
}

}  // namespace slowlight
