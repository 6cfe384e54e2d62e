# M87* in slow light, from the archive that comes with slowlight. It shows the usual settings, with defaults
# commented out. docs/config.md has their units and limits, and leads to the rest.

input: ../data/m87_mad.ddc     # one dump, a folder of dumps, or an archive; paths are relative to this file

# preset: M87*                 # or Sgr A*; it gives the settings that are left out

black_hole:
  mass: 6.5e9 Msun
  distance: 16.9 Mpc
  # position: [0, 0]           # right ascension and declination in degrees, for FITS files

plasma:
  mass_unit: 4e25 g            # the scale of the simulation's density; it sets the flux
  # flux: 0.5 Jy               # in its place, the mean flux to which it is fitted
  # flux_frequency: 230 GHz
  # accretion_rate: 1e-3 Msun/yr   # or this
  r_high: 40                   # T_i / T_e where gas pressure dominates
  # r_low: 1                   # and where the field does
  # beta_crit: 1               # the plasma beta between the two
  # sigma_cut: 1               # plasma that is more magnetized than this is ignored
  # polar_cut: 0.0174 rad      # so is plasma this near the axis
  # r_max: 27                  # and beyond this radius; by default, the grid's edge

camera:
  inclination: 163 deg
  position_angle: 108 deg      # of the polar axis on the sky, east of north (default 0)
  fov: 96 uas                  # or in M
  pixels: 256                  # or [width, height] (default 512)
  # azimuth: 0 deg
  # radius: 100000             # in GM/c^2
  # offset: [0, 0]             # in pixels
  # supersample: auto          # more rays in coarse pixels; 1 gives point samples

frequencies: [230 GHz]          # or in mm, um or keV
# bandwidth: 2 GHz
light: slow                    # or fast

frames:                        # in GM/c^3; left out, one frame for each state that can be rendered
  start: 1842
  step: 0.4                    # or in s, min, h, d
  count: 168
  max_delay: 35                # older plasma is taken at this limit (default slow_radius + 50, which this short run lacks)
  # stop: 1900                 # in place of count
  # times: [1860, 1875.5]      # in place of start, step and count
  # clock: simulation          # or camera
  # slow_radius: 100           # beyond it, plasma is frozen at the frame's time

# quality: standard            # draft, standard or reference
# device: auto                 # cpu or cuda
# threads: auto
# memory: auto                 # a budget such as 2 GiB, or low
# pictures: true
picture:
  panels: [I, P]               # P is the linear polarization, and has the ticks
  scale: linear                # or sqrt, or log
  saturation: 65%
  tick_cut: 18%
  time: d
  compass: true
  # colours: afmhot
  # blur: 0 uas
movie: mp4                     # or gif; it needs ffmpeg (default none)
frame_rate: 20
# fits: false
# maps: false                  # where the light comes from, and the image split by half orbits
# blur: 0 uas                  # for the measures
# constraints: m87_2017        # scores the model against the EHT
output: ../out/m87_movie
