# One orbit of a hot spot around Sgr A*, in slow light. Its second image follows the first, and Q and U make loops.
preset: Sgr A*
source:
  model: hot_spot
  spin: 0.5
  orbit: 8                        # its radius; the period is 2 pi (r^1.5 + a)
  size: 1                         # the Gaussian's sigma
  density: 2e6                    # in cm^-3, at its centre
  temperature: 1e11 K
  field: 30 G
  field_direction: vertical       # or toroidal
plasma: {r_max: 15}
camera: {inclination: 140 deg, fov: 140 uas, pixels: 128}
frames: {start: 0, step: 6, count: 24}
output: ../../out/hot_spot
