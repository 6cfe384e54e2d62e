# Model 1 of Gold et al. (2020, ApJ 897, 148), which gives 1.6465 Jy.
source: {model: gold, spin: 0.9, absorption: 0, spectral_index: -3, flattening: 0, rotation: 0}
black_hole: {mass: 4.063e6 Msun, distance: 7778 pc}
camera: {inclination: 60 deg, fov: 30 M, pixels: 128, radius: 1000}
frequencies: 230 GHz
output: ../../out/gold_1
