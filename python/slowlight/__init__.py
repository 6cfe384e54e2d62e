"""Polarized slow-light movies of black holes, and the archives that they are made from."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .archive import Archive, open_archive
    from .measuring import Measures, measure
    from .rendering import Frame, InputError, Movie, frames, render

__all__ = ["Archive", "Frame", "InputError", "Measures", "Movie", "frames", "measure", "open_archive", "render"]
_MODULES = {"Archive": ".archive", "open_archive": ".archive", "Measures": ".measuring", "measure": ".measuring"}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that the `slowlight` command need not wait for NumPy."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES.get(name, ".rendering"), __name__), name)
