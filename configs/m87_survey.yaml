# A survey: every combination of the lists, each with its own flux fit and folder, and a table in survey.csv.
preset: M87*
input: ../data/m87_mad.ddc
plasma: {r_high: [1, 10, 40, 160]}
camera: {inclination: [163 deg, 150 deg], fov: 100 uas, pixels: 96}
frames: {start: 1860, step: 8, count: 6, max_delay: 50}
blur: 20 uas                      # for the mean polarization and beta_2
output: ../out/m87_survey
