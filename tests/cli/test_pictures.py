"""The settings of pictures and movies, and the figures of `slowlight.plot`."""

import subprocess

import matplotlib
import matplotlib.image
import numpy as np
import pytest

ONE = ["light=fast", "frames.count=1", "pictures=true", "camera.pixels=32"]
MIDDLE = np.s_[8:24, 8:24]  # of the pixels, which no label covers


def picture_with(work, style):
    work.render(*ONE, f"picture={{{style}}}")
    return matplotlib.image.imread(work / "out/pictures/frame_00000_230GHz.png")


def pixels_in(picture, panel=0):
    """As [x, y, colour]."""
    return picture[::-1, 512 * panel :][8:512:16, 8:512:16].swapaxes(0, 1)[MIDDLE]


@pytest.mark.parametrize(
    ("style", "colours", "level"),
    [
        ("scale: sqrt", "afmhot", np.sqrt),
        ("scale: linear, saturation: 50%, colours: viridis", "viridis", lambda share: 2 * share),
        ("scale: log, decades: 2, colours: Inferno", "inferno", lambda share: 1 + np.log10(share + 1e-9) / 2),
    ],
)
def test_colours_are_those_of_matplotlib_on_each_scale(work, style, colours, level):
    picture = picture_with(work, f"{style}, ticks: false")
    intensity = work.frames()[0, ..., 0]
    expected = matplotlib.colormaps[colours](np.clip(level(intensity / intensity.max()), 0, 1))
    assert pixels_in(picture) == pytest.approx(expected[MIDDLE][..., :3], abs=0.03)


def test_panels_show_polarization_and_ticks_lie_only_on_its_bright_parts(work):
    plain = picture_with(work, "panels: [I, P, V], ticks: false, colours: gray, scale: linear")
    _, q, u, v, _ = np.moveaxis(work.frames()[0], -1, 0)
    linear = np.hypot(q, u) / np.hypot(q, u).max()
    assert pixels_in(plain, 1)[..., 0] == pytest.approx(linear[MIDDLE], abs=0.01)
    red, _, blue = np.moveaxis(pixels_in(plain, 2), -1, 0)
    is_clear = abs(v[MIDDLE]) > 0.1 * abs(v).max()
    assert np.array_equal((red > blue)[is_clear], v[MIDDLE][is_clear] > 0)
    ticked = picture_with(work, "panels: [I, P, V], tick_cut: 30%, colours: gray, scale: linear")
    rows, columns = np.nonzero(abs(ticked - plain).max(axis=2) > 0.3)
    assert set(columns // 512) == {1}
    assert np.median(linear[columns % 512 // 16, 31 - rows // 16]) > 0.3


def test_blur_keeps_the_whole_scale_of_colours_and_labels_change_only_their_corners(work):
    sharp = picture_with(work, "ticks: false, colours: gray")
    smooth = pixels_in(picture_with(work, "ticks: false, colours: gray, blur: 20 uas"))
    assert smooth.max() == 1
    assert abs(np.diff(smooth, axis=0)).max() < 0.4 * abs(np.diff(pixels_in(sharp), axis=0)).max()
    for style, corner in (("time: days", (0, 0)), ("compass: true", (1, 1))):
        changed = np.argwhere((picture_with(work, f"ticks: false, colours: gray, {style}") != sharp).any(axis=2))
        assert set(map(tuple, changed // 256)) == {corner}


def test_movie_has_its_frame_rate(work):
    work.render("pictures=true", "movie=mp4", "frame_rate=1.5")
    probe = [
        "ffprobe",
        "-v",
        "error",
        "-show_entries",
        "format=duration",
        "-of",
        "csv=p=0",
        work / "out/movie_230GHz.mp4",
    ]
    assert float(subprocess.check_output(probe)) == pytest.approx(2, abs=0.01)


def test_plot_draws_all_that_a_folder_holds_and_replaces_no_file_of_the_users(work):
    work.render("light=fast", "frames.count=8", "frequencies=[213 GHz, 229 GHz]")
    (work / "uv.txt").write_text("1e9 2e9\n")
    (work / "out/eht.json").write_text(work.run("observe", "out", "uv.txt", "--json", "--frequency", 213).stdout)
    assert work.plot("out").returncode == 0
    expected = {"spectrum", "light_curves", "qu_loops", "variability", "amplitudes", "observed_eht"}
    expected |= {f"{kind}_{gigahertz}GHz" for kind in ("maps", "cylinder") for gigahertz in (213, 229)}
    assert {path.stem for path in (work / "out/figures").iterdir()} == expected
    (work / "out/figures/spectrum.png").write_text("mine")
    assert "--overwrite" in work.plot("out").stderr
    assert "nothing to draw" in work.plot(".").stderr
