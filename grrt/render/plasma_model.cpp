#include "grrt/render/plasma_model.hpp"

#include <algorithm>
#include <numbers>

namespace slowlight {

const float* RadiationLibrary::table(const PlasmaConfig& plasma) {
  Parameters parameters;
  for (const Parameter& parameter : plasma.distribution_model().parameters) {
    parameters.emplace(parameter.name, plasma.distribution_values().list(parameter.name));
  }
  parameters.erase("nonthermal_share");
  const auto [entry, is_new] = tables_.try_emplace({plasma.distribution, parameters}, device_);
  if (is_new) {
    entry->second.assign(plasma.distribution_model().table(plasma.distribution_values()));
  }
  return entry->second.data();
}

Radiation RadiationLibrary::make(const Model& model, const PlasmaUnits& units, double frequency_hz) {
  using namespace cgs;
  const PlasmaConfig& plasma = model.plasma;
  Radiation radiation{.thermal = {{units, frequency_hz}}, .kind = plasma.distribution_model().kernel};
  if (const auto radiate = model.source.model().radiate) {
    radiate(radiation, model.source.values(), units.length_cm, frequency_hz);
  } else if (radiation.kind != Radiation::Kind::kThermal) {
    const ModelValues values = plasma.distribution_values();
    radiation.nonthermal_share = static_cast<float>(values["nonthermal_share"]);
    radiation.tabulated = {table(plasma)};
    radiation.kappa = {radiation.tabulated.table, static_cast<float>(values.has("kappa") ? values["kappa"] : 0),
                       static_cast<float>(gamma_)};
  }
  if (plasma.bremsstrahlung) {
    // alpha_f c h = 2 pi e^2. The root keeps the scale in range whatever the unit of density.
    radiation.bremsstrahlung_scale = static_cast<float>(
        units.electrons_per_cm3 * kElectronCharge / frequency_hz *
        std::sqrt((1 - radiation.nonthermal_share) * kThomsonCrossSection * units.length_cm / (4 * kElectronMass)));
  }
  return radiation;
}

PlasmaUnits plasma_units(const Model& model, const Simulation& simulation) {
  PlasmaUnits units{model.black_hole.length_cm(), 1, model.plasma.reverse_field ? -1.0 : 1.0};  // of an analytic source
  if (!model.source.is_set()) {
    const double density = model.plasma.mass_unit_g / std::pow(units.length_cm, 3);
    const double electron_weight = simulation.weights ? simulation.weights->electron : 1;
    units.electrons_per_cm3 = density / ((cgs::kProtonMass + cgs::kElectronMass) * electron_weight);
    units.field_gauss *= cgs::kLightSpeed * std::sqrt(4 * std::numbers::pi * density);
  }
  return units;
}

ElectronModel electron_model(const PlasmaConfig& plasma, const Simulation& simulation) {
  TwoTemperatureGas gas{static_cast<float>(simulation.gamma), static_cast<float>(simulation.gamma_electrons),
                        static_cast<float>(simulation.gamma_ions)};
  if (const auto& weights = simulation.weights; weights && weights->has_temperature) {
    gas.electron_fraction = static_cast<float>(weights->mean / weights->electron);
    gas.ion_fraction = static_cast<float>(weights->mean / weights->ion);
  } else if (weights) {
    // The same rule, with the fluid's temperature from its pressure: (gamma - 1) u = n_e k T_e + n_i k T_i.
    gas.gamma_electrons = static_cast<float>(1 + (simulation.gamma - 1) * weights->electron);
    gas.gamma_ions = static_cast<float>(1 + (simulation.gamma - 1) * weights->ion);
  }
  if (simulation.has_electrons_in_kelvin && plasma.temperature_model().reads_entropy) {
    gas.gamma_electrons = 1;
  }
  const TemperatureModel& row = plasma.temperature_model();
  ElectronNumbers numbers{};
  std::ranges::transform(row.parameters, numbers.begin(), [&](const Parameter& parameter) {
    return static_cast<float>(plasma.temperature_values()[parameter.name]);
  });
  return {static_cast<int>(&row - ElectronModel::kModels.data()), numbers, gas,
          row.reads_entropy || gas.electron_fraction > 0};
}

PlasmaCuts plasma_cuts(const PlasmaConfig& plasma, const Simulation& simulation) {
  const bool has_inner_edge = simulation.inner_radius() > simulation.spacetime().horizon_radius();
  return {static_cast<float>(plasma.sigma_cut),
          plasma.polar_cut_rad > 0 ? static_cast<float>(square(std::sin(plasma.polar_cut_rad))) : -1.F,
          has_inner_edge ? static_cast<float>(simulation.inner_radius()) : -1.F};
}

std::vector<ElectronModel> electron_models(std::span<const View> views, const Simulation& simulation) {
  std::vector<ElectronModel> models;
  for (const View& view : views) {
    for (const Model& model : view.models) {
      if (const ElectronModel electrons = electron_model(model.plasma, simulation);
          std::ranges::count(models, electrons) == 0) {
        models.push_back(electrons);
      }
    }
  }
  return models;
}

}  // namespace slowlight
