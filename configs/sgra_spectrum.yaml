# A spectrum of Sgr A*, in spectrum.csv, with FITS files and maps of where the light comes from.
preset: Sgr A*                    # its mass and distance, and a fit to 2.4 Jy at 230 GHz
input: ../data/m87_mad.ddc        # a simulation has no scale, so it serves for any hole
plasma: {r_high: 40}
camera: {inclination: 150 deg, pixels: 96}
frequencies: {from: 43 GHz, to: 2 THz, count: 12}   # evenly spaced in the logarithm
light: fast
frames: {times: 1880}
fits: true
maps: true
output: ../out/sgra_spectrum
