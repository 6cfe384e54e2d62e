"""What the scripts that draw figures share."""

import argparse
import sys
from pathlib import Path
from typing import Any, NoReturn

from matplotlib.axes import Axes
from matplotlib.figure import Figure

MARK = "Drawn by slowlight"  # in a figure's metadata, by which a later run knows it


def literal(text: str) -> str:
    """Keeps matplotlib from reading a name as mathematics."""
    return text.replace("$", r"\$")


def gigahertz(frequency_hz: float) -> str:
    return f"{frequency_hz / 1e9:.9g}"


def panels(rows: int, columns: int, size: float = 3.4, **options: Any) -> tuple[Figure, Any]:
    figure = Figure(figsize=(size * columns + 1.2, 0.9 * size * rows + 0.5), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def add_legend(figure: Figure, axes: Axes) -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)


def parse_arguments(description: str | None, folder_help: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help=folder_help)
    parser.add_argument("--format", default="png", choices=["png", "pdf", "svg"])
    parser.add_argument("--overwrite", action="store_true", help="replace files that this script did not draw")
    return parser.parse_args()


def refuse(message: str) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(2)


def save(figure: Figure, path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite and MARK.encode() not in path.read_bytes():
        refuse(f"'{path}' exists, and this script did not draw it. Move it away, or pass --overwrite.")
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, dpi=110, metadata={"Creator": MARK})
    print(path)
