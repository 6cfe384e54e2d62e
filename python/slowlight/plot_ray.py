"""Draws what happens along one ray of a capture."""

import argparse
import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

Columns = dict[str, NDArray[np.float64]]
MARK = "Drawn by slowlight"  # in a figure's metadata, by which a later run knows it


def read_ray(program: str, capture: Path, x: int, y: int, frame: int) -> Columns:
    words = [program, "info", str(capture.absolute()), "--ray", str(x), str(y), "--frame", str(frame)]
    done = subprocess.run(words, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.returncode)
    names, *rows = csv.reader(done.stdout.splitlines())
    return dict(zip(names, np.array(rows, dtype=np.float64).T, strict=True))


def draw_ray(ray: Columns, frequency: str) -> Figure:
    figure = Figure(figsize=(8, 9), layout="constrained")
    place, plasma, emission, depths, stokes = figure.subplots(5, sharex=True)
    time = ray["time"]
    place.plot(time, ray["radius"], label="r")
    place.plot(time, ray["radius"] * np.cos(ray["theta"]), label="z")
    place.set_ylabel("Place (M)")
    scalars = {
        "n$_e$ (cm$^{-3}$)": ray["n_e"],
        "Θ$_e$": ray["theta_e"],
        "B (G)": np.hypot(ray["B_across"], ray["B_along"]),
        "σ": ray["sigma"],
    }
    for label, values in scalars.items():
        plasma.plot(time, values, label=label)
    plasma.set(yscale="log", ylabel="Plasma, before cuts")
    for panel, names, unit in [
        (emission, ["j_I", "j_Q", "j_V"], "erg s⁻¹ cm⁻³ Hz⁻¹ sr⁻¹"),
        (depths, ["alpha_I", "rho_Q", "rho_V"], "cm⁻¹"),
    ]:
        sizes = [np.abs(ray[f"{frequency}/{name}"]) for name in names]
        for name, values in zip(names, sizes, strict=True):
            panel.plot(time, values, label=f"|{name}|")
        peak = float(np.max(sizes)) or 1
        panel.set(ylim=(1e-7 * peak, 3 * peak), yscale="log", ylabel=unit)
    is_updated = ray["kind"] != 1
    for name in "IQUV":
        stokes.plot(time[is_updated], ray[f"{frequency}/{name}"][is_updated], label=name)
    stokes.set(xlabel="Time from the frame's (M)", ylabel="erg s⁻¹ cm⁻² Hz⁻¹ sr⁻¹")
    for panel in figure.axes:
        panel.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    figure.suptitle(f"Pixel [{ray['x'][0]:.0f}, {ray['y'][0]:.0f}] of frame {ray['frame'][0]:.0f}, {frequency}")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("capture", type=Path)
    parser.add_argument("x", type=int)
    parser.add_argument("y", type=int)
    parser.add_argument("--frame", type=int, default=0)
    parser.add_argument("--format", default="png", choices=["png", "pdf", "svg"])
    parser.add_argument("--program", default="slowlight", help="where slowlight is, if it is not on the PATH")
    parser.add_argument("--overwrite", action="store_true", help="replace files that this script did not draw")
    arguments = parser.parse_args()
    try:
        ray = read_ray(arguments.program, arguments.capture, arguments.x, arguments.y, arguments.frame)
    except FileNotFoundError:
        parser.error(f"cannot run '{arguments.program}'. Give its path with --program.")
    for frequency in [name.removesuffix("/I") for name in ray if name.endswith("/I")]:
        path = arguments.capture.with_name(
            f"ray_{arguments.frame}_{arguments.x}_{arguments.y}_{frequency}.{arguments.format}"
        )
        if path.exists() and not arguments.overwrite and MARK.encode() not in path.read_bytes():
            parser.error(f"'{path}' exists, and this script did not draw it. Move it away, or pass --overwrite.")
        draw_ray(ray, frequency).savefig(path, dpi=100, metadata={"Creator": MARK})
        print(path)


if __name__ == "__main__":
    main()
