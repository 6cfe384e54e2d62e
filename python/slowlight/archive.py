"""Reads the fields of an archive."""

import os

import numpy as np
from numpy.typing import NDArray

from ._native import core

Region = tuple[slice | int, slice | int, slice | int]
EVERYWHERE: Region = (slice(None), slice(None), slice(None))


class Archive:
    """Cells are indexed [r, theta, phi]. A refined mesh reads as one grid of its finest cells."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._reader = core().FieldReader(path)
        self.times: NDArray[np.float64] = np.array(self._reader.times())
        self.cells: tuple[int, int, int] = tuple(self._reader.cells())
        self.spin: float = self._reader.spin()
        self.fields: list[str] = self._reader.fields()

    def read(self, time: float, field: str, region: Region = EVERYWHERE) -> NDArray[np.float32]:
        """One field at a time in M, linear between states. A vector has its native components along a first axis.

        `region` indexes the cells as NumPy would, as in `np.s_[:40, 12, :]`. Only its tiles are decoded.
        """
        chosen = [np.arange(count)[index] for count, index in zip(self.cells, region, strict=True)]
        if any(np.size(cells) == 0 for cells in chosen):
            raise IndexError(f"the region {region} has no cells in a grid of {self.cells}")
        first, last = ([int(extreme(cells)) for cells in chosen] for extreme in (np.min, np.max))
        box: NDArray[np.float32] = self._reader.read(time, field, first, [cell + 1 for cell in last])
        box = box.reshape(-1, *(high - low + 1 for low, high in zip(first, last, strict=True)))
        steps = (slice(None, None, index.step) if isinstance(index, slice) else 0 for index in region)
        return box[(slice(None) if len(box) > 1 else 0, *steps)]

    def centres(self) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
        """The cells' Kerr-Schild r, theta and phi, in shapes that broadcast to the grid's."""
        n1, n2, n3 = self.cells
        plane = np.array([[self._reader.centres(i, j, 0) for j in range(n2)] for i in range(n1)])
        phi = np.array([self._reader.centres(0, 0, k)[2] for k in range(n3)])
        return plane[:, :1, 0:1], plane[:, :, 1:2], phi.reshape(1, 1, n3)


def open_archive(path: str | os.PathLike[str]) -> Archive:
    return Archive(path)
