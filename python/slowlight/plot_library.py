"""The chart of which models pass which ranges."""

import csv
from pathlib import Path

from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from .figures import literal

COLOURS = {"passes": "#7fbf9b", "fails": "#e9967a", "not excluded": "#f2dd91", "not measured": "#e4e4e4"}


def percent(share: str) -> str:
    return "" if share == "not measured" else f"{100 * float(share):.0f}" if not 0 < float(share) < 0.005 else "<1"


def draw_library(table: Path) -> Figure:
    """Each cell has the percentage of the model's frames that are inside the range."""
    with table.open(encoding="utf-8") as file:
        models = list(csv.DictReader(file))
    heading = list(models[0])
    ranges = [name.removesuffix(":outcome") for name in heading if name.endswith(":outcome")]
    listed = heading[: heading.index("verdict") - 1] or ["folder"]
    names = [", ".join(f"{key} {each[key]}".removeprefix("input ") for key in listed if each[key]) for each in models]
    names = [
        name + " (flux not reached)" * (each["failed"] == "flux") for name, each in zip(names, models, strict=True)
    ]
    columns = [(f"{name}:outcome", f"{name}:share") for name in ranges] + [("verdict", "inside_all")]
    size = (0.45 * len(columns) + 0.08 * max(map(len, names)) + 1.5, min(0.34 * len(models) + 2.2, 300))
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots()
    colours = [[to_rgb(COLOURS[model[outcome]]) for outcome, _ in columns] for model in models]
    axes.pcolormesh(colours, edgecolors="white", linewidth=2)
    for row, model in enumerate(models):
        for column, (_, share) in enumerate(columns):
            axes.text(column + 0.5, row + 0.5, percent(model[share]), ha="center", va="center", size="small")
    axes.axvline(len(ranges), color="black", linewidth=1)
    labels = [*map(literal, ranges), "all at once"]
    axes.set_xticks([at + 0.5 for at in range(len(labels))], labels, rotation=40, ha="left", rotation_mode="anchor")
    axes.set_yticks([at + 0.5 for at in range(len(names))], map(literal, names))
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.set(frame_on=False, ylim=(len(models), 0), xlabel="Frames inside the range (%)")
    handles = [Patch(color=colour, label=outcome) for outcome, colour in COLOURS.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=4, frameon=False)
    return figure
