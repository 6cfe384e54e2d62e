"""The measures of `slowlight measure`, for files and for images in memory."""

import json
import math
import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._native import core
from .rendering import Frame, Movie


@dataclass(frozen=True)
class Measures:
    """Those of one frequency, by the names of the manual. What could not be measured is NaN."""

    frequency_hz: float
    blur_uas: float
    frames: dict[str, NDArray[np.float64]]
    mean: dict[str, float]
    spread: dict[str, float]
    movie: dict[str, Any]
    amplitudes: dict[str, NDArray[np.float64]]
    maps: dict[str, NDArray[np.float64]]


def as_numbers(value: Any) -> Any:
    """Turns the lists of some JSON into arrays, and null into NaN."""
    if isinstance(value, dict):
        return {name: as_numbers(item) for name, item in value.items()}
    return np.array(value, dtype=np.float64) if isinstance(value, list) else math.nan if value is None else value


def measure(
    images: str | os.PathLike[str] | Frame | Movie,
    blur: float | None = None,
    annulus: tuple[float, float] = (0, math.inf),
) -> list[Measures]:
    """Measures each frequency of a frame or a movie, or of a path that `slowlight measure` takes.

    `blur` is a FWHM in uas: by default an output folder's own, or else 20. `annulus` limits the beta modes.
    """
    if isinstance(images, Frame | Movie):
        times = np.atleast_1d(images.time if isinstance(images, Frame) else images.times)
        stokes = images.stokes[np.newaxis] if isinstance(images, Frame) else images.stokes
        labels = times.tolist(), images.frequencies_hz.tolist(), np.atleast_2d(images.facts).tolist()
        text, maps = core().measure_arrays(stokes, *labels, images.fov_uas, images.jansky_per_pixel, blur, annulus)
    else:
        text, maps = core().measure_path(images, blur, annulus)
    report = json.loads(text)
    results = []
    for each in map(as_numbers, report["frequencies"]):
        group = f"{each['frequency_Hz'] / 1e9:.9g}GHz/"
        own = {name.removeprefix(group): values for name, values in maps.items() if name.startswith(group)}
        tables = {name: each[name] for name in ("frames", "mean", "spread", "movie", "amplitudes")}
        results.append(Measures(each["frequency_Hz"], report["blur_uas"], maps=own, **tables))
    return results
