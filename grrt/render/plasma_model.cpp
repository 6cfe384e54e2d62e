#include "grrt/render/plasma_model.hpp"

#include <algorithm>
#include <numbers>

namespace slowlight {

PlasmaUnits plasma_units(const Model& model) {
  const double length = model.black_hole.length_cm();
  const double density = model.plasma.mass_unit_g / (length * length * length);
  return {length, density / (cgs::kProtonMass + cgs::kElectronMass),
          cgs::kLightSpeed * std::sqrt(4 * std::numbers::pi * density)};
}

ElectronModel electron_model(const PlasmaConfig& plasma, const Simulation& simulation) {
  return {static_cast<float>(plasma.r_low),
          static_cast<float>(plasma.r_high),
          static_cast<float>(plasma.beta_crit),
          static_cast<float>(simulation.gamma),
          static_cast<float>(simulation.gamma_electrons),
          static_cast<float>(simulation.gamma_ions)};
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
