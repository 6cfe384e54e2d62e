# M87* in April 2017. It is built in, as `constraints: m87_2017`; docs/library.md has the format.
# Papers are those of the Event Horizon Telescope Collaboration unless named. No paper's tables were checked: a range is
# confirmed only if it is in the abstract, or in the authors' code. Check those that matter to you, and edit a copy.
blur: 20 uas
frequency: 230 GHz
ranges:
  m_net: {min: 1.0%, max: 3.7%, source: "2021 VIII, Table 2", confirmed: false}
  v_net: {min: -0.8%, max: 0.8%, source: "2021 VIII, Table 2; 2023 IX says under 1%", confirmed: false}
  m_mean: {min: 5.7%, max: 10.7%, source: "2021 VIII, Table 2, as quoted elsewhere", confirmed: false}
  beta2_abs: {min: 0.04, max: 0.07, source: "2021 VIII, Table 2, as quoted elsewhere", confirmed: false}
  beta2_phase_deg: {min: -163, max: -129, source: "2021 VIII, Table 2, as quoted elsewhere", confirmed: false}
  v_mean: {max: 3.7%, source: "2023 IX"}
  diameter_uas: {quantity: ring_deblurred_uas, min: 39, max: 45, source: "2019 VI"}
  ring_width_share: {max: 0.5, source: "2019 VI"}
  ring_asymmetry: {min: 0.2, max: 0.3, source: "2019 IV", confirmed: false}
  ring_orientation_deg: {min: 150, max: 200, source: "2019 IV", confirmed: false}
  jet_power_erg_s: {min: 1e42, source: "2019 V", confirmed: false}
  # It needs two frequencies near this one, such as ALMA's 213.1 and 229.1 GHz.
  RM_rad_m2: {min: -4.1e5, max: 1.5e5, source: "Goddi et al. 2021"}
  # 4.4e40 erg/s from 2 to 10 keV, over ln 5 for a flat nu L_nu. Without Compton scattering, ours is a lower bound.
  X_ray_erg_s: {quantity: nuLnu_erg_s, frequency: 6 keV, max: 2.7e40, lower_bound: true, source: "2019 V", confirmed: false}
