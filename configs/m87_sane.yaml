# The DDC paper's SANE model of M87*: electrons as hot as the ions, and 16 frames 0.5 M apart at three frequencies.
# One table for both models: slowlight compare configs/m87_mad.yaml configs/m87_sane.yaml
# The example run is short and coarsely packed: `r_max` cuts off its 86 GHz image, and the archive's own noise is in
# the polarized errors of `compare`. Name your own dumps as the input.
preset: M87*                      # its mass, distance and orientation, and a fit to 0.5 Jy at 230 GHz
input: ../data/m87_sane.ddc
plasma: {r_high: 1, r_max: 10}    # this short run lacks the default r_max and max_delay
camera: {fov: 100 uas, pixels: 256}
frequencies: [86 GHz, 230 GHz, 345 GHz]
frames: {start: 507.7, step: 0.5, count: 16, max_delay: 29.5}
compare: {name: SANE, cadences: [0.2, 0.5, 1]}               # `render` passes over this
output: ../out/m87_sane
