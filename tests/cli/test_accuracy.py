"""`standard` against `reference`, at the figures of the README."""

import os
import re
import shutil

import h5py
import numpy as np
import pytest
from accuracy_cases import DATA, draw_case, measure
from conftest import ARCHIVE, shares_of_intensity

M87 = {"mass": "6.5e9 Msun", "distance": "16.9 Mpc"}
SGRA = {"mass": "4.14e6 Msun", "distance": "8.127 kpc"}


def camera(inclination, fov, pixels=32):
    return {"inclination": f"{inclination} deg", "fov": f"{fov} M", "pixels": pixels, "supersample": 1}


def snapshot(mass_unit, r_high, view, **plasma):
    plasma |= {"mass_unit": f"{mass_unit} g", "r_high": r_high}
    frames = {"times": [1880]}
    return {
        "input": str(ARCHIVE),
        "black_hole": M87,
        "plasma": plasma,
        "camera": view,
        "light": "fast",
        "frames": frames,
    }


def source(view, **keys):
    return {"source": keys, "black_hole": SGRA, "camera": view}


HARD_CASES = {
    "infrared needles": (snapshot(4e25, 40, camera(163, 26, 48)), 136000),
    "infrared variable kappa": (snapshot(4e25, 40, camera(163, 40), distribution="kappa", kappa="variable"), 136000),
    "edge-on past the sigma cut": (snapshot(4e25, 40, camera(90, 40, 48)), 230),
    "current sheets": (snapshot(4e25, 40, camera(150, 21.07, 64)), 230),
    "Faraday thick": (snapshot(1e27, 40, camera(163, 40, 48)), 43),
    "inside the shadow": (snapshot(4e25, 5, camera(180, 4, 16)), 230),
    "nearly extremal flow": (source(camera(60, 20, 48), model="riaf", spin=0.998), 230),
    "nearly extremal hovering gas": (source(camera(163, 5), model="gold", spin=0.999, absorption=1e5, rotation=1), 43),
    "nearly extremal disc": (source(camera(67, 32, 64), model="thin_disc", spin=0.999), 3000),
}


def expect_within_limits(folder, case):
    intensity, polarized, limit = measure(folder, *case)
    assert intensity <= 1e-3
    assert polarized <= limit


@pytest.mark.parametrize("seed", range(40))
def test_seeded_case_is_within_the_limits(tmp_path, seed):
    expect_within_limits(tmp_path, draw_case(seed))


@pytest.mark.skipif(
    "SLOWLIGHT_EXTRA_DATA" not in os.environ, reason="SLOWLIGHT_EXTRA_DATA names no folder of larger runs"
)
@pytest.mark.parametrize("seed", [8203, 8204, 8156, 8247])
def test_worst_known_case_is_as_the_readme_says(tmp_path, seed):
    intensity, polarized, limit = measure(tmp_path, *draw_case(seed))
    assert intensity < 8e-4
    assert polarized < 0.83 * limit


@pytest.mark.parametrize("name", HARD_CASES)
def test_hard_case_is_within_the_limits(tmp_path, name):
    expect_within_limits(tmp_path, HARD_CASES[name])


def test_faint_pixels_beside_the_sigma_cut_keep_their_light(work):
    settings = [
        "light=fast",
        "frames={times: [1880]}",
        "camera.inclination=90 deg",
        "camera.pixels=48",
        "plasma.r_max=25",
    ]
    work.render(*settings)
    work.render(*settings, "quality=reference", "output=truth")
    image, truth = work.frames()[..., 0], work.frames("truth")[..., 0]
    assert (image[truth > 1e-4 * truth.max()] > 0).all()


# Factors for the channels of one state: density, energy, three of velocity and three of field.
FLASHES = {
    "bright": [30, 30, 1, 1, 1, 1, 1, 1],
    "dense and cold": [30, 1, 1, 1, 1, 1, 1, 1],
    "hot": [1, 10, 1, 1, 1, 1, 1, 1],
    "reversed field": [1, 1, 1, 1, 1, -1, -1, -1],
}


@pytest.mark.parametrize("kind", FLASHES)
def test_change_in_one_state_is_seen_by_a_model_that_the_first_of_its_survey_hides(work, kind):
    work.run("decode", ARCHIVE, "flash", "--from", 1853, "--to", 1892)
    with h5py.File(sorted((work / "flash").iterdir())[187], "r+") as file:
        file["prims"][..., :8] *= np.array(FLASHES[kind], dtype=np.float32)
    settings = ["input=flash", "frames={start: 1870, step: 0.77, count: 6, max_delay: 16}"]
    work.render(*settings, "quality=reference", "output=truth")
    work.render(*settings, "plasma.sigma_cut=[0.001, 1]")
    for image, truth in zip(work.frames("out/sigma_cut=1"), work.frames("truth"), strict=True):
        errors = shares_of_intensity(image, truth)
        assert errors[0] < 1e-3
        assert errors[1:].max() < 5e-3
    shutil.rmtree(work / "flash")


def test_frames_that_are_refined_have_the_same_bits_however_the_run_is_split(work):
    settings = ["camera.supersample=auto", "camera.pixels=48", "frequencies=[86 GHz, 230 GHz]"]
    settings.append("frames={start: 1856, step: 9, count: 6, max_delay: 16}")
    work.render(*settings, "output=whole")
    assert work.report("whole")["passes"] > 1
    least = re.search(r"at least (\d+ MiB)", work.render(*settings, "threads=1", "memory=1 MiB", status=2).stderr)[1]
    work.render(*settings, "threads=1", f"memory={least}", "output=tight")
    for shard in ("2/2", "1/2"):
        work.render(*settings, f"--shard={shard}", "output=shards")
    shutil.copytree(work / "whole", work / "resumed")
    for path in (work / "resumed/frames").glob("frame_0000[14]_*"):
        path.unlink()
    work.render(*settings, "output=resumed")
    for folder in ("tight", "shards", "resumed"):
        assert work.files(folder) == work.files("whole"), folder


def test_step_that_overflows_in_opaque_gas_is_taken_again(work):
    plasma = "{r_high: 51.27, distribution: power_law, power_index: 2.44, nonthermal_share: 0.00816, r_max: 100}"
    view = "{inclination: 163 deg, azimuth: 175 deg, fov: 16 M, pixels: 160, offset: [-240, -80], supersample: 1}"
    settings = [f"input={DATA}/formats/eks_retrograde.phdf", "frames=null", f"plasma={plasma}", f"camera={view}"]
    work.render(*settings, "plasma.mass_unit=3.822e30 g")
    assert np.isfinite(work.frames()).all()
