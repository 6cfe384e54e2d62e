"""Transfer coefficients of isotropic electrons by direct integration, with none of the program's tables.

Each function gives them in the order of NAMES. `across` and `along` are nu_B sin(theta) / nu and nu_B cos(theta) / nu.
Emission is in units of 2 n e^2 nu / c, and the rest in units of n e^2 / (m_e c nu).
"""

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.special import kv, spherical_jn

NAMES = ("j_I", "j_Q", "j_V", "alpha_I", "alpha_Q", "alpha_V", "rho_Q", "rho_V")


def kappa_electrons(kappa, theta_e):
    """Momenta, their shares of the electrons, and those times -d ln(f) / d gamma."""
    scale = (kappa - 3) * theta_e
    p = np.exp(np.arange(np.log(scale) / 2 - 5, 30, 0.2))
    energy = scale + p**2 / (1 + np.hypot(1, p))
    share = p**3 * (energy / scale) ** (-kappa - 1)
    share /= share.sum()
    return p, share, share * (kappa + 1) / energy


def power_law_electrons(index, gamma_min, gamma_max):
    """The same, where the steps of f at the two ends are nodes of their own."""
    nodes, weights = np.polynomial.legendre.leggauss(150)
    gamma = np.r_[gamma_min, gamma_min * (gamma_max / gamma_min) ** ((nodes + 1) / 2), gamma_max]
    number = (index - 1) * gamma**-index / (gamma_min ** (1 - index) - gamma_max ** (1 - index))
    share = number * gamma * np.r_[0, weights, 0] * np.log(gamma_max / gamma_min) / 2
    falling = share * ((index + 1) / gamma + gamma / (gamma**2 - 1))
    falling[[0, -1]] = -number[0], number[-1]
    return np.sqrt(gamma**2 - 1), share, falling


LOG_X = np.linspace(-40, 5, 45001)
X = np.exp(LOG_X)


def bessel_tail(order):
    return cumulative_trapezoid((X * kv(order, X))[::-1], dx=LOG_X[1] - LOG_X[0], initial=0)[::-1]


SPECTRA = (X * bessel_tail(5 / 3), X * kv(2 / 3, X), bessel_tail(1 / 3) + X * kv(1 / 3, X))


def synchrotron(electrons, across, along):
    """The first six, from the spectra of ultra-relativistic electrons (Legg & Westfold 1968)."""
    p, share, falling = electrons
    gamma = np.hypot(1, p)
    f, g, h = (np.interp(-np.log(1.5 * gamma**2 * across), LOG_X, each, right=0) for each in SPECTRA)
    emitted = np.sqrt(3) / 4 * np.array([across * f, across * g, along * h * 4 / (3 * gamma)])
    return np.r_[emitted @ share, emitted @ falling]


def along_orbits(electrons, across, along):
    """All eight at any speed, from the conductivity as an integral along helical orbits (Trubnikov 1958).

    The mean over directions is in closed form. Time runs along a ray in the complex plane, on which the integrand dies
    within a turn if nu is some tens of nu_B. That smooths over the harmonics, and approximates nothing else.
    """
    p, share, falling = (each[:, None] for each in electrons)
    gamma = np.hypot(1, p)
    beta, lag = p / gamma, 1 / (gamma * (gamma + p))
    field = np.hypot(across, along)
    sine, cosine, gyration = across / field, along / field, field / gamma
    longest = np.minimum(80 / lag, np.cbrt(960 / beta) * (gamma / across) ** (2 / 3))
    step = 0.1
    t = longest * np.exp(1j * np.pi / 6 - step * np.arange(int((np.log(longest.max()) + 25) / step)))
    half = gyration * t / 2
    bend = one_minus_sinc(half)
    shortfall = sine**2 * bend * (2 - bend)
    chord = np.sqrt(1 - shortfall)  # |K| / t, where the phase of direction n is t - beta n.K
    a = beta * t * chord
    with np.errstate(all="ignore"):
        forward = np.exp(1j * t * (lag + beta * shortfall / (1 + chord)))
        backward = np.exp(1j * (t + a))
        sin_a, cos_a = (backward - forward) / 2j, (backward + forward) / 2
        is_short = abs(a) < 1
        short = np.where(is_short, a, 1)
        j1 = np.where(is_short, np.exp(1j * t) * spherical_jn(1, short), sin_a / a**2 - cos_a / a)
        j2 = np.where(is_short, np.exp(1j * t) * spherical_jn(2, short), 3 * j1 / a - sin_a / a)
    normal = sine * np.sin(half) * (1 - bend) / chord  # K / |K| on the two directions of the electric vector
    in_plane = -sine * cosine * one_minus_sinc(2 * half) / chord
    tilt = 2 * (sine * np.sin(half)) ** 2
    kernels = (
        (2 * np.cos(2 * half) + tilt) * j1 / a + (normal**2 - in_plane**2) * j2,
        -tilt * j1 / a + (normal**2 + in_plane**2) * j2,
        2 * cosine * np.sin(2 * half) * j1 / a - 2 * normal * in_plane * j2,
    )
    i, q, v = (beta**2 * step * (each * t).sum(axis=1, keepdims=True) for each in kernels)
    # Rounding hides the emission of electrons that are far too slow.
    shines = 1.5 * gamma**2 * across > 1 / 25
    emitted = [i.real * shines, q.real * shines, v.imag * shines]
    return np.array(
        [(share * each).sum() for each in emitted] + [(falling * each).sum() for each in (*emitted, q.imag, -v.real)]
    )


def one_minus_sinc(x):
    return np.where(abs(x) < 0.03, x**2 / 6 * (1 - x**2 / 20 * (1 - x**2 / 42)), 1 - np.sin(x) / x)
