# One dump of AthenaK, on its own refined Cartesian mesh, seen as Sgr A*. A dump of Athena++ would also need
# `black_hole.spin` and `plasma.adiabatic_index`, which it does not record.
input: ../data/athenak
black_hole: {mass: 4.14e6 Msun, distance: 8127 pc}
plasma: {mass_unit: 1.5e18 g, r_high: 3}
camera: {inclination: 30 deg, azimuth: 30 deg, fov: 130 uas, pixels: 256}
frequencies: 86 GHz
output: ../out/athenak
