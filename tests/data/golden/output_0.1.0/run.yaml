# Written by slowlight: every setting of this run. Rendering this file repeats it.
source:
  model: riaf
  density: 30000000
  infall: 0
  keplerian: 1
  spin: 0.9375
  temperature: 300000000000
  thickness: 0.1
  field_direction: toroidal
black_hole:
  mass: 4300000 Msun
  distance: 0.0083 Mpc
  position: [0 deg, 0 deg]
plasma:
  distribution: thermal
  bremsstrahlung: false
  reverse_field: false
  polar_cut: 0 rad
  r_max: 100
camera:
  inclination: 85 deg
  azimuth: 0 deg
  position_angle: 0 deg
  fov: 39.11063041905245 M  # 200 uas
  pixels: [2, 2]
  radius: 100000
  offset: [0, 0]
  supersample: 1
frequencies: [230 GHz]
light: fast
frames:
  clock: simulation
  start: 0
  step: 1
  count: 2
quality: standard
maps: false
device: auto
threads: 1
memory: auto
output: "/tmp/output"
pictures: false
fits: false
movie: none
blur: 0 uas
