# Model 4 of Gold et al. (2020, ApJ 897, 148), which gives 0.2710 Jy.
source: {model: gold, spin: 0.9, absorption: 1e5, spectral_index: 0, flattening: 3.333333, rotation: 1}
black_hole: {mass: 4.063e6 Msun, distance: 7778 pc}
camera: {inclination: 60 deg, fov: 30 M, pixels: 128, radius: 1000}
frequencies: 230 GHz
output: ../../out/gold_4
