# Polarized emission and Faraday effects with constant coefficients, from Prather et al. (2023, ApJ 950, 35).
# Frame t shows the light after a path of length t. The hole and the camera only scale the flux.
source: {model: slab, emission: [0, 0.1, 0.1, 0.1], rotation: [10, 0, -4]}   # the rotation is for Q, U and V
black_hole: {mass: 1 Msun, distance: 1 pc}
camera: {inclination: 90 deg, fov: 1 M, pixels: 1}
frequencies: 230 GHz
frames: {times: [0.5, 1, 2, 3]}
pictures: false
output: ../../out/slab_rotation
