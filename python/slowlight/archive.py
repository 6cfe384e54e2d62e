"""Reads the fields of an archive."""

import os

import numpy as np
from numpy.typing import NDArray

from ._native import core

Region = tuple[slice | int, slice | int, slice | int]
Centres = tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]
EVERY_BLOCK = slice(None)
EVERYWHERE: Region = (slice(None), slice(None), slice(None))


class Archive:
    """Cells are indexed [r, theta, phi], or [x, y, z] if it is Cartesian.

    `read` sees a refined mesh as one grid of its finest cells, and `read_blocks` as it is. A uniform grid is one block.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._reader = core().FieldReader(path)
        self.times: NDArray[np.float64] = np.array(self._reader.times())
        self.cells: tuple[int, int, int] = tuple(self._reader.cells())
        self.block_cells: tuple[int, int, int] = tuple(self._reader.block_cells())
        self.levels: NDArray[np.int64] = np.array(self._reader.levels())
        self.is_cartesian: bool = self._reader.is_cartesian()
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
        box: NDArray[np.float32] = self._reader.read(time, field, first, [cell + 1 for cell in last], False)
        box = box.reshape(-1, *(high - low + 1 for low, high in zip(first, last, strict=True)))
        steps = (slice(None, None, index.step) if isinstance(index, slice) else 0 for index in region)
        return box[(slice(None) if len(box) > 1 else 0, *steps)]

    def read_blocks(self, time: float, field: str, blocks: slice | int = EVERY_BLOCK) -> NDArray[np.float32]:
        """As `read`, for some blocks: [block, i, j, k], after any axis of components."""
        chosen = np.arange(len(self.levels))[blocks]
        if np.size(chosen) == 0:
            raise IndexError(f"{blocks} has none of the {len(self.levels)} blocks")
        first, end = int(np.min(chosen)), int(np.max(chosen)) + 1
        n1, n2, n3 = self.block_cells
        box: NDArray[np.float32] = self._reader.read(time, field, [0, 0, first * n3], [n1, n2, end * n3], True)
        box = np.moveaxis(box.reshape(-1, n1, n2, end - first, n3), 3, 1)[:, chosen - first]
        return box if len(box) > 1 else box.reshape(box.shape[1:])

    def centres(self) -> Centres:
        """The cells' Kerr-Schild r, theta and phi, or x, y and z, in shapes that broadcast to the grid's."""
        return self._centres(int(self.levels.max()), (0, 0, 0), self.cells)

    def block_centres(self) -> Centres:
        """The same, in shapes that broadcast to that of `read_blocks`."""
        blocks = zip(self.levels.tolist(), self._reader.locations(), strict=True)
        x1, x2, x3 = zip(*(self._centres(level, location, self.block_cells) for level, location in blocks), strict=True)
        return np.array(x1), np.array(x2), np.array(x3)

    def _centres(self, level: int, location: tuple[int, int, int], size: tuple[int, int, int]) -> Centres:
        x1, x2, x3 = (self._reader.native_centres(axis, level, location[axis] * n, n) for axis, n in enumerate(size))
        first, third = np.reshape(x1, (-1, 1, 1)), np.reshape(x3, (1, 1, -1))
        if self.is_cartesian:
            return first, np.reshape(x2, (1, -1, 1)), third
        return np.exp(first), np.reshape(self._reader.polar_angles(x1, x2), (len(x1), -1, 1)), third


def open_archive(path: str | os.PathLike[str]) -> Archive:
    return Archive(path)
