# Other electrons: a tenth of them in a kappa distribution, at three values of kappa, with the critical-beta temperature.
preset: M87*
input: ../data/m87_mad.ddc
plasma:
  temperature: critical_beta      # or r_high, fixed_ratio, simulation
  distribution: kappa             # or thermal, power_law
  kappa: [3.5, 5, variable]
  nonthermal_share: 0.1
  # bremsstrahlung: false
  # reverse_field: false
camera: {fov: 100 uas, pixels: 128}
frequencies: [86 GHz, 230 GHz]
light: fast
frames: {times: 1880}
output: ../out/m87_kappa
