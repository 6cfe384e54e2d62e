#include "grrt/config/plasma_reader.hpp"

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

}  // namespace

PlasmaConfig read_plasma(Settings& settings) {
  const Values values(settings);
  PlasmaConfig plasma;
  read_scale(settings, plasma);
  values.required(plasma.r_high, "plasma.r_high", ratio(1e-3, 1e6, "40"));
  values.optional(plasma.r_low, "plasma.r_low", ratio(1e-3, 1e6, "1"));
  values.optional(plasma.beta_crit, "plasma.beta_crit", ratio(1e-6, 1e6, "1"));
  values.optional(plasma.sigma_cut, "plasma.sigma_cut", ratio(1e-6, 1e12, "1"));
  values.optional(plasma.polar_cut_rad, "plasma.polar_cut",
                  {{{"rad", 1}, {"deg", 1 / kDegreesPerRadian}}, 0, 1.5, "0.0174 rad"});
  values.optional(plasma.r_max_rg, "plasma.r_max", length(3, 1e4, "100"));
  return plasma;
}

}  // namespace slowlight
