# What does the dump cadence cost? The experiment of the DDC paper: dumps 0.2, 0.5 and 1 M apart against 0.1 M.
#   slowlight compare configs/m87_cadences.yaml
preset: M87*
input: ../data/m87_mad.ddc        # the dense reference; name your own folder of dumps here
plasma: {r_high: 40}              # the preset fits the flux to 0.5 Jy at 230 GHz
camera: {fov: 100 uas, pixels: 128}
frequencies: [86 GHz, 230 GHz, 345 GHz]
frames: {start: 1870, step: 0.5, count: 16, max_delay: 50}

compare:
  cadences: [0.2, 0.5, 1]         # multiples of the input's own spacing
  # archives: [run.ddc]           # archives of the same run
  # profile: [adaptive, paper]    # or have them encoded, if the input is a folder of dumps
  # fast_light: false
  # blur: 20 uas                  # adds the errors at the resolution of the EHT
  tolerance: 1%                   # the last line names the smallest variant within it
  # name: m87_cadences            # of the model, in a table of several

output: ../out/m87_cadences
