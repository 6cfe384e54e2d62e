# The polarized thin disc of Prather et al. (2023, ApJ 950, 35), at 1 keV. It tests the rays and their polarization.
source: {model: thin_disc, spin: 0.99, eddington_share: 0.01}
black_hole: {mass: 10 Msun, distance: 0.05 pc}
plasma: {r_max: 100}              # the disc's outer edge
camera: {inclination: 75 deg, fov: 40 M, pixels: 80, radius: 10000}
frequencies: 2.417989e17 Hz
output: ../../out/thin_disc
