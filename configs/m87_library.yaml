# A library: both example runs at three temperatures of the electrons, scored against what the EHT saw in 2017.
# The verdicts are in library.csv, .md and .tex, and `python -m slowlight.plot out/m87_library` draws them.
preset: M87*                           # each model is fitted to 0.5 Jy
input: [../data/m87_mad.ddc, ../data/m87_sane.ddc]
plasma: {r_high: [1, 10, 40]}
camera: {pixels: 160}                  # 1 uas each
light: fast                            # as in the EHT's libraries
frames: {step: 5}
constraints: m87_2017                  # or a file; add frequencies for its rotation measure and its X-rays
pictures: false
output: ../out/m87_library
