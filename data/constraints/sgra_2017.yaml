# Sgr A* in April 2017. It is built in, as `constraints: sgra_2017`; docs/library.md has the format.
# Papers are those of the Event Horizon Telescope Collaboration unless named. No paper's tables were checked: a range is
# confirmed only if it is in the abstract, or in the authors' code. Check those that matter to you, and edit a copy.
blur: 20 uas
frequency: 230 GHz
ranges:
  # Sizes are without scattering.
  major_fwhm_uas: {min: 34.4, source: "the code of 2022 V"}
  minor_fwhm_uas: {max: 93.6, source: "the code of 2022 V"}
  flux_86GHz_Jy: {quantity: I_Jy, frequency: 86 GHz, min: 1.7, max: 2.3, source: "the code of 2022 V"}
  size_86GHz_uas: {quantity: major_fwhm_uas, frequency: 86 GHz, min: 86, max: 154, source: "the code of 2022 V"}
  infrared_Jy: {quantity: I_Jy, frequency: 2.2 um, max: 1.1e-3, source: "the code of 2022 V"}
  # Without Compton scattering, ours is a lower bound.
  X_ray_erg_s: {quantity: nuLnu_erg_s, frequency: 6 keV, max: 1e33, lower_bound: true, source: "the code of 2022 V"}
  null_Glambda: {min: 2.5, max: 3.5, source: "the code of 2022 V"}
  # 4% of the flux, once scattering has halved it.
  long_baseline_share: {max: 8%, source: "the code of 2022 V"}
  M3: {max: 0.1, source: "the code of 2022 V; the paper compares distributions"}
  diameter_uas: {quantity: ring_deblurred_uas, min: 49.5, max: 54.1, source: "2022 IV"}
  ring_width_share: {min: 0.3, max: 0.5, source: "2022 IV"}
  m_mean: {min: 24%, max: 28%, source: "2024 VIII"}
  beta2_abs: {min: 0.14, max: 0.24, source: "2024 VIII, Table 1, as quoted elsewhere", confirmed: false}
  # Derotated, for a Faraday screen outside the simulation. If the rotation is the model's own, take 125 to 160, and add
  #   RM_rad_m2: {min: -4.5e5, max: -3.9e5, source: "Goddi et al. 2021"}
  beta2_phase_deg: {min: -168, max: -85, source: "2024 VIII, Table 1, as quoted elsewhere", confirmed: false}
  m_net: {min: 2.0%, max: 7.3%, source: "2024 VIII, Table 1", confirmed: false}
  v_net: {min: -0.7%, max: 0.12%, source: "2024 VIII, Table 1", confirmed: false}
  beta1_abs: {min: 0.10, max: 0.14, source: "2024 VIII, Table 1", confirmed: false}
  beta2_over_beta1: {min: 1.1, max: 2.1, source: "2024 VIII, Table 1", confirmed: false}
  QU_rate_deg_M: {min: -3.2, max: -2.0, source: "Ricarte et al. 2025, as quoted elsewhere", confirmed: false}
  QU_clockwise_share: {min: 0.56, max: 0.74, source: "Ricarte et al. 2025, as quoted elsewhere", confirmed: false}
