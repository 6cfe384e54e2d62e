"""The figures of measures.json and measures.h5, and of what `observe --json` prints."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter
from numpy.typing import NDArray

from .figures import add_legend, gigahertz, panels

Entry = dict[str, Any]
CURVES = {
    "I_Jy": "Flux (Jy)",
    "m_net": "Net linear polarization",
    "v_net": "Net circular polarization",
    "EVPA_deg": "EVPA (°)",
    "beta2_abs": "|β₂|",
    "beta2_phase_deg": "arg β₂ (°)",
    "ring_diameter_uas": "Ring diameter (µas)",
    "RM_rad_m2": "Rotation measure (rad m$^{-2}$)",
    "Mdot_Msun_yr": r"Accretion rate (M$_\odot$ / yr)",
    "phi_BH": r"φ$_\mathrm{BH}$",
}
SPECTRA = {
    "I_Jy": ("Flux (Jy)", "log"),
    "nuLnu_erg_s": (r"νL$_\nu$ (erg / s)", "log"),
    "spectral_index": ("Spectral index", "linear"),
    "m_net": ("Net linear polarization", "linear"),
}
MOST_FREQUENCIES = 6  # that have figures of their own


def numbers(values: Any) -> NDArray[np.float64]:
    return np.array(values, dtype=np.float64)


def name_of(entry: Entry) -> str:
    return f"{entry['frequency_Hz'] / 1e9:.4g} GHz"


def draw_light_curves(entries: list[Entry]) -> Figure:
    shown = [key for key in CURVES if any(np.nan_to_num(numbers(each["frames"][key])).any() for each in entries)]
    figure, axes = panels(max(-(-len(shown) // 2), 1), 2, size=2.5, sharex=True)
    figure.set_figwidth(11)
    for panel, key in zip(axes.flat, shown, strict=False):
        for entry in entries:
            style = "." if key.endswith("_deg") else "-"  # a line would cross the panel where an angle wraps
            panel.plot(entry["frames"]["time_M"], numbers(entry["frames"][key]), style, label=name_of(entry))
        panel.set_ylabel(CURVES[key])
    if len(shown) % 2:
        axes[-1, -1].set_visible(False)
        axes[max(len(axes) - 2, 0), -1].tick_params(labelbottom=True)
    figure.supxlabel("Time (M)")
    add_legend(figure, axes[0, 0])
    return figure


def draw_loops(entries: list[Entry]) -> Figure:
    figure, axes = panels(1, len(entries), size=4)
    for panel, entry in zip(axes[0], entries, strict=True):
        q, u = (numbers(entry["frames"][key]) for key in ("Q_Jy", "U_Jy"))
        panel.plot(q, u, color="grey", linewidth=0.7, zorder=0)
        dots = panel.scatter(q, u, c=entry["frames"]["time_M"], s=14)
        rate = entry["movie"]["QU_rate_deg_M"]
        panel.set(xlabel="Q (Jy)", ylabel="U (Jy)", title=name_of(entry) + (f", {rate:.2g}°/M" if rate else ""))
        panel.set_aspect("equal", adjustable="datalim")
        panel.locator_params(nbins=4)
    figure.colorbar(dots, ax=axes[0], label="Time (M)")
    return figure


def draw_variability(entries: list[Entry]) -> Figure:
    figure, axes = panels(1, 2, size=4)
    for panel, key in zip(axes[0], ("structure_function", "power_spectrum"), strict=True):
        for entry in entries:
            x, y = map(numbers, entry["movie"][key].values())
            panel.loglog(x, np.where(y > 0, y, np.nan), label=name_of(entry))
        panel.xaxis.set_minor_formatter(NullFormatter())
    axes[0, 0].set(xlabel="Lag (M)", ylabel="Structure function (Jy²)")
    axes[0, 1].set(xlabel="Frequency (1 / M)", ylabel="Fractional power (M)")
    add_legend(figure, axes[0, 0])
    return figure


def draw_spectrum(entries: list[Entry]) -> Figure:
    figure, axes = panels(2, 2, sharex=True)
    hertz = [entry["frequency_Hz"] for entry in entries]
    for panel, (key, (label, scale)) in zip(axes.flat, SPECTRA.items(), strict=True):
        mean, spread = (numbers([entry[kind][key] for entry in entries]) for kind in ("mean", "spread"))
        panel.errorbar(hertz, np.where(mean > 0, mean, np.nan) if scale == "log" else mean, spread, fmt="o-")
        panel.set(xscale="log", yscale=scale if (mean > 0).any() else "linear", ylabel=label)
    figure.supxlabel("Frequency (Hz)")
    return figure


def draw_amplitudes(entries: list[Entry]) -> Figure:
    figure, axes = panels(1, len(entries), size=4)
    for panel, entry in zip(axes[0], entries, strict=True):
        cuts = entry["amplitudes"]
        means, spreads = numbers(cuts["mean_Jy"]), numbers(cuts["spread_Jy"])
        for direction, mean, spread in zip(cuts["direction_deg"], means, spreads, strict=True):
            panel.plot(cuts["baseline_Glambda"], mean, label=f"{direction}° east of north")
            panel.fill_between(cuts["baseline_Glambda"], mean - spread, mean + spread, alpha=0.2)
        if means.max() > 0:
            panel.set(yscale="log", ylim=(means.max() / 300, 1.3 * means.max()))
        panel.set(xlabel="Baseline (Gλ)", ylabel="Visibility amplitude (Jy)", title=name_of(entry))
    add_legend(figure, axes[0, 0])
    return figure


def draw_maps(entry: Entry, maps: dict[str, NDArray[np.float64]], blur_uas: float) -> Figure:
    kinds = [
        ("nuLnu_erg_s", r"νL$_\nu$ of a pixel (erg / s)", "afmhot"),
        ("spectral_index", "Spectral index", "viridis"),
        ("RM_rad_m2", "Rotation measure (rad m$^{-2}$)", "RdBu_r"),
    ]
    kinds = [kind for kind in kinds if kind[0] in maps and np.isfinite(maps[kind[0]]).any()]
    figure, axes = panels(1, max(len(kinds), 1), size=4.4, sharey=True)
    for panel, (key, label, colours) in zip(axes[0], kinds, strict=False):
        reach = np.nanpercentile(abs(maps[key]), 98)
        limits = {"vmin": -reach, "vmax": reach} if key == "RM_rad_m2" else {}
        shown = panel.imshow(maps[key].T, origin="lower", extent=entry["edges_uas"], cmap=colours, **limits)
        figure.colorbar(shown, ax=panel, label=label)
        panel.set(xlabel="East (µas)", facecolor="lightgrey")
    axes[0, 0].set_ylabel("North (µas)")
    partner = entry["mean"]["paired_frequency_Hz"]
    paired = f", paired with {partner / 1e9:.4g} GHz" if partner else ""
    figure.suptitle(f"{name_of(entry)}{paired}, blurred by {blur_uas:g} µas")
    return figure


def draw_cylinder(entry: Entry, maps: dict[str, NDArray[np.float64]]) -> Figure:
    figure, axes = panels(1, 2, size=4.4)
    cylinder, times = maps["cylinder"], entry["frames"]["time_M"]
    step, reach = (times[-1] - times[0]) / (len(times) - 1), abs(cylinder).max()
    view = {"origin": "lower", "aspect": "auto", "cmap": "RdBu_r"}
    edges = (times[0] - step / 2, times[-1] + step / 2, -1, 359)
    shown = axes[0, 0].imshow(cylinder.T, extent=edges, vmin=-reach, vmax=reach, **view)
    figure.colorbar(shown, ax=axes[0, 0], label="ln I, less its means")
    axes[0, 0].set(xlabel="Time (M)", ylabel="Azimuth, east of north (°)", title=name_of(entry))
    lags = step * (np.array([-0.5, len(times) - 0.5]) - len(times) // 2)
    correlation = np.fft.fftshift(maps["autocorrelation"]).T
    shown = axes[0, 1].imshow(correlation, extent=(*lags, -181, 179), vmin=-1, vmax=1, **view)
    figure.colorbar(shown, ax=axes[0, 1], label="Autocorrelation")
    if (speed := entry["movie"]["pattern_speed_deg_M"]) is not None:
        axes[0, 1].plot(lags, speed * lags, "k--", linewidth=1)
        axes[0, 1].set_title(f"Pattern speed {speed:.2g}°/M")
    axes[0, 1].set(xlabel="Lag (M)", ylabel="Turn (°)", ylim=(-181, 179))
    return figure


def draw_measures(folder: Path) -> Iterator[tuple[str, Figure]]:
    report = json.loads((folder / "measures.json").read_bytes())
    entries = sorted(report["frequencies"], key=lambda entry: entry["frequency_Hz"])
    few = entries[:: -(-len(entries) // MOST_FREQUENCIES)]
    if len(entries) > 1:
        yield "spectrum", draw_spectrum(entries)
    if len(entries[0]["frames"]["time_M"]) > 1:
        yield "light_curves", draw_light_curves(few)
        if entries[0]["mean"]["Q_Jy"] is not None:
            yield "qu_loops", draw_loops(few)
    if any(any(entry["movie"]["power_spectrum"]["power_M"]) for entry in few):
        yield "variability", draw_variability(few)
    yield "amplitudes", draw_amplitudes(few)
    with h5py.File(folder / "measures.h5") as file:
        for entry in few:
            label = f"{gigahertz(entry['frequency_Hz'])}GHz"
            maps = {name: values[()] for name, values in file[label].items()}
            yield f"maps_{label}", draw_maps(entry, maps, report["blur_uas"])
            if "cylinder" in maps and np.nan_to_num(maps["cylinder"]).any():
                yield f"cylinder_{label}", draw_cylinder(entry, maps)


def draw_observation(report: Entry) -> Figure:
    """The data beside the model whose closure phases fit best."""
    data = report.get("data")
    model = min(report["models"], key=lambda each: each.get("chi_squared", {}).get("closure_phase_all") or np.inf)
    figure, axes = panels(1, 2 if data else 1, size=4.4)
    baselines = np.hypot(report["u"], report["v"]) / 1e9
    if data:
        axes[0, 0].plot(baselines, np.hypot(*numbers(data["I"]).T), ".", color="grey", markersize=3, label="data")
        axes[0, 1].plot(report["triangles"]["phase_deg"], model["closure_phase_deg"], ".", markersize=2)
        axes[0, 1].set(xlabel="Closure phase of the data (°)", ylabel="Of the model (°)")
        axes[0, 1].set(xlim=(-180, 180), ylim=(-180, 180))
    label = f"model at t = {model['time_M']:.6g} M"
    axes[0, 0].plot(baselines, np.hypot(*numbers(model["I"]).T), ".", markersize=3, label=label)
    axes[0, 0].set(xlabel="Baseline (Gλ)", ylabel="Visibility amplitude (Jy)", yscale="log")
    axes[0, 0].legend(frameon=False)
    return figure
