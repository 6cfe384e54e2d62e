# The DDC paper's MAD model of M87*: cool electrons in the disc, and 16 frames 0.5 M apart at three frequencies.
# The paper has 512 x 512 pixels across 160 uas, and plasma out to r = 100.
preset: M87*                      # its mass, distance and orientation, and a fit to 0.5 Jy at 230 GHz
input: ../data/m87_mad.ddc
plasma: {r_high: 40}
camera: {fov: 100 uas, pixels: 256}
frequencies: [86 GHz, 230 GHz, 345 GHz]
frames: {start: 1870, step: 0.5, count: 16, max_delay: 50}   # this short run lacks the default max_delay
compare: {name: MAD, cadences: [0.2, 0.5, 1]}                # `render` passes over this
output: ../out/m87_mad
