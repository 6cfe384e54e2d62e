import json
import re
import shutil
import subprocess
import sys

import h5py
import numpy as np
import pytest
from conftest import PROGRAM, SOURCE, read, shares_of_intensity

GOLDEN = SOURCE / "tests/data/golden/capture.h5"
GOLDEN_KAPPA = GOLDEN.with_name("kappa_capture.h5")


def capture(work, *settings, **options):
    return work.config("capture", *settings, **options)


@pytest.mark.parametrize(
    "settings",
    [
        ["frequencies=[86 GHz, 230 GHz]"],
        ["frames.slow_radius=6", "frames.count=1"],
        ["light=fast", "camera.pixels=[50, 45]", "frames.count=2", "plasma.reverse_field=true"],
        ["light=fast", "plasma.distribution=kappa", "plasma.kappa=variable", "quality=reference", "frames.count=1"],
    ],
)
def test_replay_has_the_bits_of_the_capture_which_has_the_image_of_a_render(work, device, settings):
    capture(work, *settings, device)
    work.run("replay", "out/capture.h5")
    for name in ("pol", "tau", "Mdot", "header/t"):
        assert np.array_equal(work.frames("out/replay", name), work.frames("out", name))
    work.render(*settings, device, "output=plain")
    assert max(shares_of_intensity(work.frames(), work.frames("plain"))) < 1e-3


def test_chosen_pixels_are_indexed_and_plain_hdf5_reads_them(work):
    capture(work, "capture.pixels=[[3, 9], [5, 7], [12, 5]]")
    work.run("replay", "out/capture.h5", "--set", "output=few")
    lit = work.frames("few")[..., 0] > 0
    assert np.argwhere(lit[0]).tolist() == [[3, 9], [5, 7], [12, 5]]
    assert np.array_equal(work.frames("few")[lit], work.frames()[lit])
    assert (work.frames()[..., 0] > 0).sum() > 10 * lit.sum()

    with h5py.File(work / "out/capture.h5") as file:
        rays, rows = file["rays"], file["rows"]
        assert (rays["x"].dtype, rows["kind"].dtype, rows["time"].compression, rows["time"].shuffle) == (
            "u1",
            "u1",
            "gzip",
            True,
        )
        for frame, x, y, first, count in zip(
            *(rays[key][()].tolist() for key in ("frame", "x", "y", "first_row", "row_count")), strict=True
        ):
            ray = slice(first, first + count)
            assert (np.diff(rows["time"][ray]) >= 0).all()
            assert rows["230GHz/I"][ray][-1] == work.frames()[frame, x, y, 0]
            # Kirchhoff's law ties the recorded coefficients to the recorded plasma.
            j, alpha, theta_e, blueshift = (
                rows[key][ray].astype(float) for key in ("230GHz/j_I", "230GHz/alpha_I", "theta_e", "blueshift")
            )
            bright = j > 1e-25
            np.testing.assert_allclose(
                j[bright] / alpha[bright], (2 * 9.10938e-28 * theta_e * (230e9 * blueshift) ** 2)[bright], rtol=1e-4
            )
    assert json.loads(work.run("info", "out/capture.h5", "--json").stdout)["rays"] == 9
    assert "has no ray for pixel [0, 1]" in work.run("info", "out/capture.h5", "--ray", 0, 1, status=2).stderr


@pytest.mark.parametrize("golden", [GOLDEN, GOLDEN_KAPPA], ids=["thermal", "kappa"])
def test_golden_capture_still_replays_to_its_image(work, golden):
    done = work.run("replay", golden, "--set", "output=out")
    assert ("other coefficients" in done.stderr) == (golden == GOLDEN_KAPPA)
    with h5py.File(golden) as file:
        x, y, first, count = (file[f"rays/{key}"][()].astype(int) for key in ("x", "y", "first_row", "row_count"))
        recorded = np.transpose([file[f"rows/230GHz/{key}"][()][first + count - 1] for key in "IQUV"])
    assert recorded.any()
    assert np.array_equal(work.frames()[0, x, y, :4], recorded)


def test_recorded_coefficients_must_give_the_recorded_light(work):
    with h5py.File(shutil.copyfile(GOLDEN_KAPPA, work / "capture.h5"), "r+") as file:
        file["rows/230GHz/j_I"][...] *= 1.01
    assert "`230GHz/I` is not" in work.run("replay", "capture.h5", status=2).stderr


@pytest.mark.parametrize("distribution", ["kappa", "power_law"])
def test_coefficients_are_checked_against_the_plasma_unless_they_are_of_another_revision(work, distribution):
    capture(work, f"plasma.distribution={distribution}", "capture.count=5", "frames.count=1")
    with h5py.File(work / "out/capture.h5", "r+") as file:
        file["rows/n_e"][...] *= 1.01
    assert "the physics has changed" in work.run("replay", "out/capture.h5", status=2).stderr
    with h5py.File(work / "out/capture.h5", "r+") as file:
        del file["header/coefficient_revision"]
    assert "other coefficients" in work.run("replay", "out/capture.h5").stderr


@pytest.mark.parametrize("column", ["230GHz/j_I", "230GHz/rho_V", "230GHz/Q"])
def test_other_physics_is_not_replayed_but_is_read_and_plotted(work, column):
    with h5py.File(shutil.copyfile(GOLDEN, work / "capture.h5"), "r+") as file:
        file[f"rows/{column}"][...] *= 1.01
    assert "the physics has changed" in work.run("replay", "capture.h5", status=2).stderr
    assert not (work / "replay").exists()
    x, y = (read(GOLDEN, f"rays/{key}")[0] for key in "xy")
    assert (
        len(work.run("info", "capture.h5", "--ray", x, y).stdout.splitlines()) == 1 + read(GOLDEN, "rays/row_count")[0]
    )
    script = SOURCE / "python/slowlight/plot_ray.py"
    subprocess.run([sys.executable, script, work / "capture.h5", str(x), str(y), "--program", PROGRAM], check=True)
    assert (work / f"ray_0_{x}_{y}_230GHz.png").exists()


def test_replay_refuses_new_settings_newer_versions_and_the_place_of_a_render(work):
    capture(work, "capture.count=20", "frames.count=1")
    assert "cannot change" in work.run("replay", "out/capture.h5", "--set", "plasma.r_high=1", status=2).stderr
    assert (
        "holds the capture"
        in work.run("replay", "out/capture.h5", "--set", "output=out", "--overwrite", status=2).stderr
    )
    work.render("frames.count=1", "output=whole")
    assert "earlier results" in work.run("replay", "out/capture.h5", "--set", "output=whole", status=2).stderr
    assert "exists" in capture(work, "capture.count=30", "frames.count=1", status=2).stderr
    with h5py.File(work / "out/capture.h5", "r+") as file:
        file["header/capture_version"][()] = 2
    assert "Update slowlight" in work.run("replay", "out/capture.h5", status=2).stderr


def test_capture_that_cannot_fit_the_disk_is_refused_at_the_start(work):
    settings = ["camera.pixels=1024", "light=fast", "frames={start: 1850, step: 1e-4, count: 100000}"]
    assert re.search(r"takes about .* free", capture(work, *settings, status=2).stderr)
    assert not list((work / "out").iterdir())


def test_capture_keeps_to_its_budget(work):
    done = capture(work, "camera.pixels=64", "light=fast", "frames.count=1", "memory=200 MiB")
    assert float(re.search(r"Memory: +([\d.]+) MiB", done.stdout)[1]) < 200
