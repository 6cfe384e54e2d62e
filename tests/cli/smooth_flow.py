"""One smooth flow without symmetries, in spherical and in Cartesian Kerr-Schild coordinates."""

import numpy as np

SPIN, GAMMA = 0.8, 13 / 9
CONFIG = """
black_hole: {mass: 4.14e6 Msun, distance: 8127 pc}
plasma: {mass_unit: 2e18 g, r_high: 3, r_max: 11}
camera: {inclination: 55 deg, azimuth: 40 deg, fov: 20 M, pixels: 16, supersample: 1}
frequencies: 230 GHz
pictures: false
output: out
"""


def spherical_flow(r, theta, phi, time=0.0):
    """rho, u, and the velocity and field in (r, theta, phi). The vectors are regular on the axis."""
    r, theta, phi = np.broadcast_arrays(np.maximum(r, 0.5), theta, phi)
    sine, cosine = np.sin(theta), np.cos(theta)
    rho = (1 + 0.5 * sine * np.cos(phi - 1 - time / 4) + 0.3 * cosine) * np.exp(-((r / 6) ** 2)) + 1e-3
    orbit = 0.6 / (r**1.5 + 2)
    velocity = [-0.3 / r + 0.1 * cosine, 0.1 * sine / r, orbit]
    return np.array([rho, 0.5 * rho / r, *velocity, 0.1 * cosine / r, -0.1 * sine / r**2, 0.3 * orbit])


def spherical_position(x, y, z, spin=SPIN):
    half = (x**2 + y**2 + z**2 - spin**2) / 2
    r = np.sqrt(half + np.hypot(half, spin * z))
    return r, np.arccos(np.clip(z / np.maximum(r, 1e-9), -1, 1)), np.arctan2(y, x) - np.arctan2(spin, r)


def cartesian_flow(x, y, z, time=0.0, spin=SPIN):
    r, theta, phi = spherical_position(x, y, z, spin)
    values = spherical_flow(r, theta, phi, time)
    for first in (2, 5):
        radial, polar, around = values[first : first + 3]
        turn = (r + 1j * spin) * (np.cos(theta) * polar + 1j * np.sin(theta) * around)
        flat = np.exp(1j * phi) * (np.sin(theta) * radial + turn)
        values[first : first + 3] = [flat.real, flat.imag, np.cos(theta) * radial - r * np.sin(theta) * polar]
    return values


def accretion_rate(radius, spin=SPIN):
    """Of that flow through a sphere, from the metric."""
    cosine, weights = np.polynomial.legendre.leggauss(32)
    theta, phi = np.arccos(cosine)[:, None], np.arange(32) * np.pi / 16
    rho, _, radial, polar, around = spherical_flow(radius, theta, phi)[:5]
    sigma, sin2 = radius**2 + (spin * np.cos(theta)) ** 2, np.sin(theta) ** 2
    z = 2 * radius / sigma
    speed2 = (1 + z) * (radial - spin * sin2 * around) ** 2 + sigma * (polar**2 + sin2 * around**2)
    outwards = radial - np.sqrt((1 + speed2) / (1 + z)) * z
    return -np.sum(weights[:, None] * sigma * rho * outwards) * np.pi / 16
