# ipole's radiatively inefficient flow, after Pu & Broderick (2018, ApJ 863, 148).
source:
  model: riaf
  spin: 0.9375
  density: 3e7                    # in cm^-3 at r = 1; it falls as r^-1.1
  temperature: 3e11 K             # likewise; it falls as r^-0.84
  thickness: 0.1                  # the height over the radius
  keplerian: 1                    # 0 turns as free fall does
  infall: 0                       # 1 falls freely
  field_direction: toroidal       # or vertical
black_hole: {mass: 4.3e6 Msun, distance: 8300 pc}
camera: {inclination: 85 deg, fov: 200 uas, pixels: 256}
frequencies: 230 GHz
output: ../../out/riaf
