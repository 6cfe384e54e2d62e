#include "fluid/analytic/source_models.hpp"

#include <fmt/format.h>

namespace slowlight {
namespace {

using Kind = AnalyticModel::Kind;

constexpr auto kPerKelvin =
    static_cast<float>(cgs::kBoltzmann / (cgs::kElectronMass * cgs::kLightSpeed * cgs::kLightSpeed));

Parameter spin_parameter(double usual) { return {"spin", usual, -0.999, 0.999}; }

void complete_gold(AnalyticModel& model, const ModelValues& values, const SourceSetting& /*setting*/) {
  model.flattening = static_cast<float>(values["flattening"]);
  model.rotation = static_cast<float>(values["rotation"]);
}

/// Gold et al. (2020, ApJ 897, 148), section 3.2.
void radiate_gold(Radiation& radiation, const ModelValues& values, double length_cm, double frequency_hz) {
  constexpr double kCentralEmission = 3e-18;  // in cgs, at this frequency
  constexpr double kPivotHz = 230e9;
  const double column = kCentralEmission * length_cm * std::pow(frequency_hz / kPivotHz, -values["spectral_index"]);
  radiation.kind = Radiation::Kind::kGold;
  radiation.gold_emission = static_cast<float>(column / intensity_unit(frequency_hz));
  radiation.gold_absorption =
      static_cast<float>(values["absorption"] * column * std::pow(frequency_hz / kPivotHz, -2.5));
  radiation.gold_index = static_cast<float>(values["spectral_index"]);
}

void complete_electrons(AnalyticModel& model, const ModelValues& values, const SourceSetting& setting) {
  model.electrons_per_cm3 = static_cast<float>(values["density"]);
  model.temperature = static_cast<float>(values["temperature"]) * kPerKelvin;
  model.has_vertical_field = setting.has_vertical_field;
}

void complete_riaf(AnalyticModel& model, const ModelValues& values, const SourceSetting& setting) {
  complete_electrons(model, values, setting);
  model.flattening = 1 / static_cast<float>(values["thickness"]);
  model.rotation = static_cast<float>(values["keplerian"]);
  model.infall = static_cast<float>(values["infall"]);
  model.inner_edge_rg = 0.1;
}

void complete_hot_spot(AnalyticModel& model, const ModelValues& values, const SourceSetting& setting) {
  complete_electrons(model, values, setting);
  model.field_gauss = static_cast<float>(values["field"]);
  model.orbit_rg = static_cast<float>(values["orbit"]);
  model.size_rg = static_cast<float>(values["size"]);
  model.angular_speed = 1 / (std::pow(model.orbit_rg, 1.5F) + model.spacetime.spin);
  model.inner_edge_rg = 0.1;
  if (model.orbit_rg < model.isco_rg || model.size_rg < model.orbit_rg / 200 || model.orbit_rg > setting.r_max_rg) {
    throw InputError(
        fmt::format("cannot place the hot spot. Keep `source.orbit` between the last stable orbit ({:.4g} M) and "
                    "`plasma.r_max`, and `source.size` above 1/200 of it.",
                    model.isco_rg));
  }
}

/// T_0^4 = 3 G M Mdot / (8 pi sigma L^3). The Eddington rate is for an efficiency of a tenth.
void complete_thin_disc(AnalyticModel& model, const ModelValues& values, const SourceSetting& setting) {
  using namespace cgs;
  constexpr double kStefanBoltzmann = 5.670374419e-5;
  const double share = static_cast<float>(values["eddington_share"]);
  const double kelvin = std::pow(15 * share * kProtonMass * std::pow(kLightSpeed, 3) /
                                     (kThomsonCrossSection * kStefanBoltzmann * setting.length_cm),
                                 0.25);
  model.disc_temperature = static_cast<float>(kelvin) * kPerKelvin;
}

void complete_slab(AnalyticModel& model, const ModelValues& values, const SourceSetting& /*setting*/) {
  std::ranges::copy(values.list("emission"), model.slab_emission.begin());
  std::ranges::copy(values.list("absorption"), model.slab_absorption.begin());
  std::ranges::copy(values.list("rotation"), model.slab_rotation.begin() + 1);
  model.slab_rotation_energy = static_cast<float>(1e9 * values["rotation_frequency"] * cgs::kPlanck /
                                                  (cgs::kElectronMass * square(cgs::kLightSpeed)));
}

Parameter slab_coefficients(std::string_view name, std::size_t count) {
  return {.name = name, .usual = 0, .least = -1e6, .most = 1e6, .count = count};
}

}  // namespace

std::span<const SourceModel> source_models() {
  static const std::vector<SourceModel> rows{
      {"none"},
      {.name = "gold",
       .kind = Kind::kGold,
       .parameters = {spin_parameter(0.9),
                      {"absorption", 0, 0, 1e12},
                      {"spectral_index", 0, -5, 5},
                      {"flattening", 0, 0, 100},
                      {"rotation", 0, 0, 1}},
       .complete = complete_gold,
       .radiate = radiate_gold,
       // Its flow hovers at the horizon, and may shine more as the frequency rises, so redshift does not put it out.
       .redshift_depth = 50},
      {.name = "riaf",
       .kind = Kind::kRiaf,
       .parameters = {spin_parameter(0.9375),
                      {"density", 3e7, 0, 1e16, "cm^-3"},
                      {"temperature", 3e11, 1e9, 1e14, "K"},
                      {"thickness", 0.1, 0.01, 100},
                      {"keplerian", 1, 0, 1},
                      {"infall", 0, 0, 1}},
       .complete = complete_riaf},
      {.name = "hot_spot",
       .kind = Kind::kHotSpot,
       .parameters = {spin_parameter(0.5),
                      {"density", 2e6, 0, 1e16, "cm^-3"},
                      {"temperature", 1e11, 1e7, 1e14, "K"},
                      {"field", 30, 0, 1e6, "G"},
                      {"orbit", 8, 1.2, 1000, "M"},
                      {"size", 1, 0.01, 100, "M"}},
       .complete = complete_hot_spot,
       .has_vertical_field = true},
      {.name = "thin_disc",
       .kind = Kind::kThinDisc,
       .parameters = {spin_parameter(0.99), {"eddington_share", 0.01, 1e-12, 100}},
       .complete = complete_thin_disc,
       .has_volume = false,
       .depends_on_mass = true},
      {.name = "slab",
       .kind = Kind::kSlab,
       .parameters = {slab_coefficients("emission", 4),
                      slab_coefficients("absorption", 4),
                      slab_coefficients("rotation", 3),
                      {.name = "rotation_frequency", .usual = 0, .least = 0, .most = 1e9, .unit = "GHz"}},
       .complete = complete_slab,
       .has_volume = false,
       .is_uniform = true}};
  return rows;
}

}  // namespace slowlight
