# One fast-light image at three frequencies, with only the settings that are required, and a time.
input: ../data/m87_mad.ddc
black_hole: {mass: 6.5e9 Msun, distance: 16.9 Mpc}
plasma: {mass_unit: 4e25 g, r_high: 40}
camera: {inclination: 163 deg, fov: 100 uas, pixels: 256}
frequencies: [86 GHz, 230 GHz, 345 GHz]
light: fast
frames: {times: 1880}
output: ../out/m87_snapshot
