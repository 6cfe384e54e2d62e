#include "grrt/render/plasma_model.hpp"

#include <algorithm>
#include <numbers>

#include "kernels/emission/synchrotron_tables.hpp"

namespace slowlight {

const float* RadiationLibrary::table(const PlasmaConfig& plasma) {
  const bool is_kappa = plasma.distribution == Distribution::kKappa;
  const auto [entry, is_new] = tables_.try_emplace(
      is_kappa ? std::vector{plasma.kappa} : std::vector{plasma.power_index, plasma.gamma_min, plasma.gamma_max},
      device_);
  if (is_new) {
    const auto power_law = [&](double gamma) { return std::pow(gamma, -plasma.power_index); };
    entry->second.assign(is_kappa ? kappa_table(plasma.kappa)
                                  : synchrotron_table(power_law, plasma.gamma_min, plasma.gamma_max));
  }
  return entry->second.data();
}

Radiation RadiationLibrary::make(const Model& model, const PlasmaUnits& units, double frequency_hz) {
  using namespace cgs;
  const PlasmaConfig& plasma = model.plasma;
  Radiation radiation{.thermal = {{units, frequency_hz}}};
  if (model.source.model == AnalyticModel::Kind::kGold) {
    constexpr double kCentralEmission = 3e-18;  // in cgs, at this frequency
    constexpr double kPivotHz = 230e9;
    const double index = model.source.values.at("spectral_index")[0];
    const double column = kCentralEmission * units.length_cm * std::pow(frequency_hz / kPivotHz, -index);
    radiation.kind = Radiation::Kind::kGold;
    radiation.gold_emission = static_cast<float>(column / intensity_unit(frequency_hz));
    radiation.gold_absorption =
        static_cast<float>(model.source.values.at("absorption")[0] * column * std::pow(frequency_hz / kPivotHz, -2.5));
    radiation.gold_index = static_cast<float>(index);
  } else if (plasma.distribution != Distribution::kThermal) {
    const float* values = table(plasma);
    radiation.kind =
        plasma.distribution == Distribution::kKappa ? Radiation::Kind::kKappa : Radiation::Kind::kTabulated;
    radiation.nonthermal_share = static_cast<float>(plasma.nonthermal_share);
    radiation.kappa = {values, static_cast<float>(plasma.kappa), static_cast<float>(gamma_)};
    radiation.tabulated = {values};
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
  const bool is_fixed = plasma.temperature == Temperature::kFixedRatio;
  ElectronModel model{plasma.temperature == Temperature::kCriticalBeta ? ElectronModel::Kind::kCriticalBeta
                      : plasma.temperature == Temperature::kSimulation ? ElectronModel::Kind::kSimulation
                                                                       : ElectronModel::Kind::kRHigh,
                      static_cast<float>(is_fixed ? plasma.ratio : plasma.r_low),
                      static_cast<float>(is_fixed ? plasma.ratio : plasma.r_high),
                      static_cast<float>(plasma.beta_crit),
                      static_cast<float>(plasma.electron_share),
                      static_cast<float>(simulation.gamma),
                      static_cast<float>(simulation.gamma_electrons),
                      static_cast<float>(simulation.gamma_ions)};
  if (const auto& weights = simulation.weights; weights && weights->has_temperature) {
    model.electron_fraction = static_cast<float>(weights->mean / weights->electron);
    model.ion_fraction = static_cast<float>(weights->mean / weights->ion);
  } else if (weights) {
    // The same rule, with the fluid's temperature from its pressure: (gamma - 1) u = n_e k T_e + n_i k T_i.
    model.gamma_electrons = static_cast<float>(1 + (simulation.gamma - 1) * weights->electron);
    model.gamma_ions = static_cast<float>(1 + (simulation.gamma - 1) * weights->ion);
  }
  return model;
}

PlasmaCuts plasma_cuts(const PlasmaConfig& plasma, const Simulation& simulation) {
  const bool has_inner_edge = simulation.inner_radius() > simulation.coordinates.horizon_radius();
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
