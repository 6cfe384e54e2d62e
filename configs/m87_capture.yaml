# What happens along the rays of one frame.
#   slowlight capture configs/m87_capture.yaml
preset: M87*
input: ../data/m87_mad.ddc
plasma: {mass_unit: 4e25 g, r_high: 40}
camera: {fov: 100 uas, pixels: 128}
frames: {times: 1880, max_delay: 50}
capture:
  count: 1000                     # about this many pixels, most of them near the hole
  # pixels: [[40, 64], [64, 90]]  # or these, as [x, y]; without either, all
output: ../out/m87_capture
