"""Draws the figures of a comparison: images with residuals, error against cadence and bytes, and light curves."""

import argparse
import csv
import json
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter
from numpy.typing import NDArray

Entry = dict[str, Any]
STOKES = "IQUV"
MARKERS = {"cadence": "o", "archive": "D", "fast_light": "s"}
MARK = "Drawn by slowlight"  # in a figure's metadata, by which a later run knows it


def literal(text: str) -> str:
    """Keeps matplotlib from reading a name as mathematics."""
    return text.replace("$", r"\$")


def gigahertz(frequency_hz: float) -> str:
    return f"{frequency_hz / 1e9:.9g}"


def of_kind(model: Entry, kind: str) -> list[Entry]:
    return [variant for variant in model["variants"] if variant["kind"] == kind]


def positive(errors: list[float | None]) -> NDArray[np.float64]:
    """Errors that are zero or undefined have no place on a logarithmic axis."""
    return np.array([error or np.nan for error in errors], dtype=np.float64)


def panels(rows: int, columns: int, size: float = 3.4, **options: Any) -> tuple[Figure, Any]:
    figure = Figure(figsize=(size * columns + 1.2, 0.9 * size * rows + 0.5), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def add_legend(figure: Figure, axes: Axes) -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)


def draw_images(folder: Path, model: Entry, frequency_hz: float) -> Figure:
    """The middle frame of each variant, over its residual, scaled as in the DDC paper."""
    frame = len(model["times_M"]) // 2
    images = []
    for variant in model["variants"]:
        paths = sorted((folder / variant["folder"] / "frames").glob(f"frame_*_{gigahertz(frequency_hz)}GHz.h5"))
        with h5py.File(paths[frame]) as file:
            images.append(file["unpol"][()].T)
            half_width, half_height = (file[f"header/camera/fov{axis}_dsource"][()] / 2 for axis in "xy")
    reference = images[0]
    view = {"origin": "lower", "extent": (half_width, -half_width, -half_height, half_height)}
    figure, axes = panels(2, len(images), size=2.3, sharex=True, sharey=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        for column, (variant, image) in enumerate(zip(model["variants"], images, strict=True)):
            shown = axes[0, column].imshow(
                image / np.percentile(reference, 99.7), cmap="afmhot", vmin=0, vmax=1, **view
            )
            residual = (image - reference) / np.maximum(reference, 0.01 * reference.max())
            difference = axes[1, column].imshow(residual, cmap="RdBu_r", vmin=-0.05, vmax=0.05, **view)
            axes[0, column].set_title(literal(variant["name"]))
            axes[1, column].set_xlabel("East (µas)")
    for row, (mappable, label) in enumerate([(shown, "I / its 99.7th percentile"), (difference, "Relative residual")]):
        axes[row, 0].set_ylabel("North (µas)")
        figure.colorbar(mappable, ax=axes[row], label=label, pad=0.01)
    figure.suptitle(f"{literal(model['name'])}, {gigahertz(frequency_hz)} GHz, t = {model['times_M'][frame]:.6g} M")
    return figure


def draw_cadences(model: Entry) -> Figure:
    """Each archive is a level line."""
    figure, axes = panels(len(model["frequencies_Hz"]), 4, size=2.6, sharex=True, sharey=True)
    sparse = sorted(of_kind(model, "cadence"), key=lambda variant: variant["cadence_M"])
    cadences = [variant["cadence_M"] for variant in sparse]
    for (row, stokes), panel in np.ndenumerate(axes):
        errors, floors = (
            positive([each["errors"][row][key][stokes] for each in sparse]) for key in ("pooled", "floor")
        )
        panel.plot(cadences, errors, "ko-", label="dumps")
        panel.plot(cadences, floors, ":", color="grey", label="numerical floor")
        for number, archive in enumerate(of_kind(model, "archive")):
            level = positive([archive["errors"][row]["pooled"][stokes]])[0]
            panel.axhline(level, color=f"C{number}", linestyle="--", label=literal(archive["name"]))
        panel.set(xscale="log", yscale="log", title=f"{STOKES[stokes]}, {gigahertz(model['frequencies_Hz'][row])} GHz")
        panel.set_xticks(cadences, [f"{cadence:g}" for cadence in cadences])
        panel.set_xticks([], minor=True)
    figure.supxlabel("Cadence (M)")
    figure.supylabel("NRMSE")
    add_legend(figure, axes[0, 0])
    return figure


def draw_bytes(model: Entry) -> Figure:
    figure, axes = panels(1, len(model["frequencies_Hz"]), sharey=True)
    for column, panel in enumerate(axes[0]):
        for variant in model["variants"][1:]:
            worst = np.fmax.reduce(positive(variant["errors"][column]["pooled"]))
            panel.plot(variant["bytes"] / 2**20, worst, MARKERS[variant["kind"]], label=literal(variant["name"]))
        if model["tolerance"] > 0:
            panel.axhline(model["tolerance"], color="grey", linestyle=":", label="tolerance")
        panel.set(
            xscale="log", yscale="log", xlabel="Size (MiB)", title=f"{gigahertz(model['frequencies_Hz'][column])} GHz"
        )
        panel.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        panel.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        panel.xaxis.set_minor_formatter(NullFormatter())
    axes[0, 0].set_ylabel("Largest NRMSE of I, Q, U and V")
    add_legend(figure, axes[0, 0])
    return figure


def draw_light_curves(folder: Path, model: Entry) -> Figure:
    figure, axes = panels(2, len(model["frequencies_Hz"]), sharex=True)
    for variant, label in zip(
        of_kind(model, "reference") + of_kind(model, "fast_light"), ["slow light", "fast light"], strict=True
    ):
        with (folder / variant["folder"] / "lightcurve.csv").open() as file:
            rows = list(csv.DictReader(file))
        for column, frequency_hz in enumerate(model["frequencies_Hz"]):
            chosen = rows[column :: len(model["frequencies_Hz"])]
            for panel, key in zip(axes[:, column], ["I_Jy", "m_net"], strict=True):
                panel.plot(
                    [float(row["time_M"]) for row in chosen], [float(row[key]) for row in chosen], ".-", label=label
                )
            axes[0, column].set_title(f"{gigahertz(frequency_hz)} GHz")
            axes[1, column].set_xlabel("Time (M)")
    axes[0, 0].set_ylabel("Flux (Jy)")
    axes[1, 0].set_ylabel("Net linear polarization")
    add_legend(figure, axes[0, 0])
    return figure


def draw_model(folder: Path, model: Entry) -> dict[str, Figure]:
    figures = {f"images_{gigahertz(hertz)}GHz": draw_images(folder, model, hertz) for hertz in model["frequencies_Hz"]}
    figures["bytes"] = draw_bytes(model)
    if any(variant["errors"][0]["integrated"] for variant in of_kind(model, "cadence")):
        figures["cadence"] = draw_cadences(model)
    if of_kind(model, "fast_light"):
        figures["light_curves"] = draw_light_curves(folder, model)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the output of `slowlight compare`")
    parser.add_argument("--format", default="png", choices=["png", "pdf", "svg"])
    parser.add_argument("--overwrite", action="store_true", help="replace files that this script did not draw")
    arguments = parser.parse_args()
    tables = [
        path
        for path in (arguments.folder / "comparison.json", arguments.folder / "comparison/comparison.json")
        if path.is_file()
    ]
    if not tables:
        parser.error(
            f"'{arguments.folder}' holds no comparison.json. Name the folder that `slowlight compare` printed."
        )
    for model in json.loads(tables[0].read_bytes())["models"]:
        folder = tables[0].parent / model["folder"]
        for name, figure in draw_model(folder, model).items():
            path = folder / f"{name}.{arguments.format}"
            if path.exists() and not arguments.overwrite and MARK.encode() not in path.read_bytes():
                parser.error(f"'{path}' exists, and this script did not draw it. Move it away, or pass --overwrite.")
            figure.savefig(path, dpi=110, metadata={"Creator": MARK})
            print(path)


if __name__ == "__main__":
    main()
