"""Draws whatever a folder of slowlight's holds: a run's measures, a library's verdicts, or a comparison."""

import json
from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure

from .figures import parse_arguments, refuse, save
from .plot_comparison import draw_comparison, find_comparison
from .plot_library import draw_library
from .plot_measures import draw_measures, draw_observation


def figures_of(folder: Path) -> Iterator[tuple[str, Figure]]:
    if (folder / "library.csv").is_file():
        yield "library", draw_library(folder / "library.csv")
    if (folder / "measures.json").is_file():
        yield from draw_measures(folder)
    for path in sorted(folder.glob("*.json")):
        with path.open("rb") as file:
            is_observation = file.read(22) == b'{"image_frequency_Hz":'
        if is_observation:
            yield f"observed_{path.stem}", draw_observation(json.loads(path.read_bytes()))


def main() -> None:
    arguments = parse_arguments(__doc__, "the output of `render`, `measure --output` or `compare`")
    comparison = find_comparison(arguments.folder)
    models = sorted(path.parent for path in arguments.folder.glob("*=*/measures.json"))
    drawn = 0
    for folder in [arguments.folder, *models]:
        try:
            figures = list(figures_of(folder))
        except (KeyError, json.JSONDecodeError, OSError) as error:
            refuse(f"cannot draw '{folder}' ({error!r}). Run slowlight again, to write its tables anew.")
        for name, figure in figures:
            save(figure, folder / "figures" / f"{name}.{arguments.format}", arguments.overwrite)
        drawn += len(figures)
    if comparison:
        draw_comparison(comparison, arguments.format, arguments.overwrite)
    elif not drawn:
        refuse(
            f"'{arguments.folder}' holds nothing to draw. Name an output folder, or run `slowlight measure --output`."
        )


if __name__ == "__main__":
    main()
