"""Renders configs into arrays. Nothing is written to disk."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._native import core

Config = str | os.PathLike[str] | Mapping[str, Any]
InputError: type[ValueError] = core().InputError


@dataclass(frozen=True)
class Frame:
    """Images are indexed [frequency, x, y], with x to the west and y to the north."""

    time: float  # in M, on the config's clock
    frequencies_hz: NDArray[np.float64]
    stokes: NDArray[np.float32]  # I, Q, U and V along a last axis, in erg / (s cm^2 Hz sr)
    faraday_depth: NDArray[np.float32]
    optical_depth: NDArray[np.float32]
    jansky_per_pixel: float  # for unit intensity
    fov_uas: float
    mass_unit_g: float
    facts: NDArray[np.float64] = field(default_factory=lambda: np.empty(0), repr=False)  # for `measure`


@dataclass(frozen=True)
class Movie:
    """As `Frame`, with the frames along a first axis."""

    times: NDArray[np.float64]
    frequencies_hz: NDArray[np.float64]
    stokes: NDArray[np.float32]
    faraday_depth: NDArray[np.float32]
    optical_depth: NDArray[np.float32]
    jansky_per_pixel: float
    fov_uas: float
    mass_unit_g: float
    facts: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, 0)), repr=False)

    @property
    def flux_jy(self) -> NDArray[np.float64]:
        """The light curve, as [frame, frequency, Stokes parameter]."""
        return np.asarray(self.stokes.sum(axis=(2, 3), dtype=np.float64) * self.jansky_per_pixel)


def _as_yaml(value: Any) -> str:
    def plain(item: Any) -> Any:
        return item.tolist() if isinstance(item, np.ndarray | np.generic) else os.fspath(item)

    return json.dumps(value, default=plain, ensure_ascii=False)


def _start(config: Config, overrides: Mapping[str, Any] | None, may_repeat: bool) -> Iterator[dict[str, Any]]:
    path, text = (Path("config"), _as_yaml(dict(config))) if isinstance(config, Mapping) else (Path(config), None)
    settings = [f"{key}={_as_yaml(value)}" for key, value in (overrides or {}).items()]
    stream: Iterator[dict[str, Any]] = core().FrameStream(path, text, settings, may_repeat)
    return stream


def _frame(item: dict[str, Any]) -> Frame:
    frequencies, polarized, depths = zip(*item["images"], strict=True)
    values = np.stack(polarized).reshape(-1, *item["pixels"], 5)
    depth = np.stack(depths).reshape(-1, *item["pixels"])
    scales = item["jansky_per_pixel"], item["fov_uas"], item["mass_unit_g"], np.array(item["facts"])
    return Frame(item["time"], np.array(frequencies), values[..., :4], values[..., 4], depth, *scales)


def frames(config: Config, overrides: Mapping[str, Any] | None = None) -> Iterator[Frame]:
    """Yields each frame as it is finished. Dropping the iterator stops the work.

    `config` is the path of a YAML file, or a mapping with its keys. `overrides` are as `--set`, such as
    `{"camera.pixels": 128}`.
    """
    return map(_frame, _start(config, overrides, may_repeat=False))


def render(config: Config, overrides: Mapping[str, Any] | None = None) -> Movie:
    """Returns all frames at once. The arguments are those of `frames`."""
    stream = _start(config, overrides, may_repeat=True)
    columns: list[NDArray[Any]] = []
    try:
        for item in stream:
            frame = _frame(item)
            parts = [np.asarray(frame.time), frame.stokes, frame.faraday_depth, frame.optical_depth, frame.facts]
            columns = columns or [np.empty((item["count"], *part.shape), part.dtype) for part in parts]
            for column, part in zip(columns, parts, strict=True):
                column[item["index"]] = part
    finally:
        del stream  # a traceback would keep it at work
    times, stokes, faraday_depth, optical_depth, facts = columns
    scales = frame.jansky_per_pixel, frame.fov_uas, frame.mass_unit_g, facts
    return Movie(times, frame.frequencies_hz, stokes, faraday_depth, optical_depth, *scales)
