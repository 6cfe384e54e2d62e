"""ehtim, as the tests use it."""

import contextlib
import io

import ehtim
import numpy as np
import scipy.interpolate
from ehtim.features import rex

UAS = ehtim.RADPERUAS
# Rough places of five telescopes, in metres.
SITES = {
    "AA": (2225061, -5440057, -2481681),
    "AP": (2225039, -5441197, -2479303),
    "AZ": (-1828796, -5054406, 3427865),
    "LM": (-768713, -5988541, 2063275),
    "PV": (5088967, -301681, 3825015),
}


def quietly(function, *arguments, **options):
    with contextlib.redirect_stdout(io.StringIO()):
        return function(*arguments, **options)


def load_image(path):
    return quietly(ehtim.image.load_image, str(path))


def spline_on_grid(x, y, values, kind="linear", **_):
    """Stands in for SciPy's interp2d, which is gone and which ehtim's ring fit calls."""
    degree = 3 if kind == "cubic" else 1
    spline = scipy.interpolate.RectBivariateSpline(x, y, values.T, kx=degree, ky=degree)
    return lambda at_x, at_y: spline(at_x, at_y)[0]


def fit_ring(image, blur_uas, monkeypatch):
    monkeypatch.setattr(scipy.interpolate, "interp2d", spline_on_grid)
    return quietly(rex.FindProfile, image, blur=blur_uas)


def write_data(path, image, polrep="circ"):
    """Four hours on M87*, with noise."""
    sites = np.array([(name, *place, 500, 500, 0, 0, 0, 0, 0) for name, place in SITES.items()], ehtim.DTARR)
    image = image.copy()
    image.ra, image.dec, image.rf, image.mjd, image.source = 12.51372872, 12.39112324, 227.07e9, 57853, "M87"
    data = quietly(
        image.observe,
        ehtim.array.Array(sites),
        60,
        900,
        2,
        6,
        2e9,
        ttype="direct",
        seed=1,
        timetype="UTC",
        verbose=False,
    )
    quietly(data.save_uvfits, str(path), polrep_out=polrep)
    return quietly(ehtim.obsdata.load_uvfits, str(path))


def pointed_at(image, data):
    image.ra, image.dec, image.rf, image.mjd = data.ra, data.dec, data.rf, data.mjd
    return image
