"""Draws the figures of a comparison: images with residuals, error against cadence and bytes, and light curves."""

import csv
import json
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter
from numpy.typing import NDArray

from .figures import add_legend, gigahertz, literal, panels, parse_arguments, refuse, save

Entry = dict[str, Any]
STOKES = "IQUV"
MARKERS = {"cadence": "o", "archive": "D", "fast_light": "s"}


def of_kind(model: Entry, kind: str) -> list[Entry]:
    return [variant for variant in model["variants"] if variant["kind"] == kind]


def positive(errors: list[float | None]) -> NDArray[np.float64]:
    """Errors that are zero or undefined have no place on a logarithmic axis."""
    return np.array([error or np.nan for error in errors], dtype=np.float64)


def draw_images(folder: Path, model: Entry, frequency_hz: float) -> Figure:
    """The middle frame of each variant, over its residual."""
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
    figure.set_figheight(5.6)
    with np.errstate(invalid="ignore", divide="ignore"):
        for column, (variant, image) in enumerate(zip(model["variants"], images, strict=True)):
            shown = axes[0, column].imshow(
                image / np.percentile(reference, 99.7), cmap="afmhot", vmin=0, vmax=1, **view
            )
            residual = (image - reference) / np.maximum(reference, 0.01 * reference.max())
            axes[0, column].set_title(literal(variant["name"]))
            if column == 0:
                axes[1, column].set_axis_off()
                continue
            # Variants differ by powers of ten, so each has a scale of its own.
            reach = 100 * np.percentile(abs(np.nan_to_num(residual)), 99.5) or 1
            difference = axes[1, column].imshow(100 * residual, cmap="RdBu_r", vmin=-reach, vmax=reach, **view)
            axes[1, column].set_xlabel("East (µas)")
            figure.colorbar(difference, ax=axes[1, column], label="Relative residual (%)", location="bottom")
    axes[0, 0].set_ylabel("North (µas)")
    figure.colorbar(shown, ax=axes[0], label="I / its 99.7th percentile", pad=0.01)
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


def find_comparison(folder: Path) -> Path | None:
    tables = (folder / "comparison.json", folder / "comparison/comparison.json")
    return next((path for path in tables if path.is_file()), None)


def draw_comparison(table: Path, suffix: str, overwrite: bool) -> None:
    for model in json.loads(table.read_bytes())["models"]:
        folder = table.parent / model["folder"]
        for name, figure in draw_model(folder, model).items():
            save(figure, folder / f"{name}.{suffix}", overwrite)


def main() -> None:
    arguments = parse_arguments(__doc__, "the output of `slowlight compare`")
    table = find_comparison(arguments.folder)
    if table is None:
        refuse(f"'{arguments.folder}' holds no comparison.json. Name the folder that `slowlight compare` printed.")
    draw_comparison(table, arguments.format, arguments.overwrite)


if __name__ == "__main__":
    main()
