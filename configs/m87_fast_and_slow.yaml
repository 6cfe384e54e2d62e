# What does fast light get wrong? Each frame, and the light curve, in both.
#   slowlight compare configs/m87_fast_and_slow.yaml
preset: M87*
input: ../data/m87_mad.ddc
plasma: {r_high: 40}
camera: {fov: 100 uas, pixels: 128}
frames: {start: 1857, step: 2, count: 24, max_delay: 50}
compare:
  fast_light: true
  blur: 20 uas                    # and does it matter at the resolution of the EHT?
  tolerance: 5%
output: ../out/m87_fast_and_slow
