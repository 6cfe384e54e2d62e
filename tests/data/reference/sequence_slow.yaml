input: ../slow_sequence
black_hole: {mass: 6.5018317e9 Msun, distance: 16.9 Mpc}
plasma: {mass_unit: 1.2e26 g, r_high: 40, r_max: 25}
camera: {inclination: 163 deg, azimuth: 0 deg, fov: 100 uas, pixels: 20, radius: 100000, offset: [-0.01, 0], supersample: 1}
frequencies: [230 GHz]
light: slow
frames: {clock: camera, start: 101914, step: 8, count: 3, max_delay: 55}
