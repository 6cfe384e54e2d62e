#include "grrt/config/survey_keys.hpp"

#include <array>

namespace slowlight {

std::span<const SurveyKey> survey_keys() {
  using Config = const RenderConfig&;
  static constexpr std::array<SurveyKey, 23> kKeys{{
      {"plasma.r_max", "r_max_M", [](Config c) { return c.plasma.r_max_rg.value_or(0); }},
      {"black_hole.mass", "mass_Msun", [](Config c) { return c.black_hole.mass_msun; }},
      {"black_hole.distance", "distance_Mpc", [](Config c) { return c.black_hole.distance_mpc; }},
      {"camera.fov", "fov_uas", [](Config c) { return c.camera.fov_rg * c.black_hole.uas_per_rg(); }},
      {"camera.radius", "radius_M", [](Config c) { return c.camera.radius_rg; }},
      {"camera.inclination", "inclination_deg", [](Config c) { return c.camera.inclination_deg; }},
      {"camera.azimuth", "azimuth_deg", [](Config c) { return c.camera.azimuth_deg; }},
      {"camera.position_angle", "position_angle_deg", [](Config c) { return c.camera.position_angle_deg; }},
      {"plasma.sigma_cut"},
      {"plasma.polar_cut", "polar_cut_rad", [](Config c) { return c.plasma.polar_cut_rad; }},
      {"plasma.r_high"},
      {"plasma.r_low"},
      {"plasma.beta_crit"},
      {"plasma.ratio"},
      {"plasma.electron_share"},
      {"plasma.kappa"},
      {"plasma.nonthermal_share"},
      {"plasma.power_index"},
      {"plasma.gamma_min"},
      {"plasma.gamma_max"},
      {"plasma.reverse_field"},
      {"plasma.mass_unit", "mass_unit_g", [](Config c) { return c.plasma.mass_unit_g; }},
      {"plasma.flux", "flux_Jy", [](Config c) { return c.plasma.flux.value_or(FluxTarget()).jansky; }},
  }};
  return kKeys;
}

}  // namespace slowlight
