# A hot spot that orbits Sgr A* twice, in slow light. Light that has gone round the hole arrives late, as an echo
# in the photon ring. It needs no input, and `python -m slowlight.plot` draws its loops in Q and U.
preset: Sgr A*
source: {model: hot_spot, spin: 0.9, orbit: 6, size: 1.2}
plasma: {r_max: 12}
camera: {inclination: 130 deg, fov: 120 uas, pixels: 256, supersample: 3}
frames: {start: 0, step: 1.0208, count: 192}   # 96 frames to an orbit
picture: {panels: [I, P], colours: inferno, saturation: 80%, time: min, compass: true}
movie: mp4
frame_rate: 24
output: ../out/sgra_flare
