"""What a config leaves out loses no light."""

import shutil

import h5py
import numpy as np
import pytest
from conftest import SOURCE, read, shares_of_intensity

SNAPSHOT = ["light=fast", "frames={times: [1880]}", "plasma.r_max=null"]
FORMATS = SOURCE / "tests/data/formats"


@pytest.mark.parametrize(
    ("view", "pixels"),
    [
        (["camera.fov=1 mas"], 64),
        (["camera.fov=1 mas", "camera.offset=[0.3, -1.2]"], [7, 5]),
        (["camera.fov=300 uas", "camera.inclination=90 deg", "frequencies=690 GHz"], 12),
        (["camera.fov=300 uas", "frequencies=43 GHz"], 1),
    ],
)
def test_flux_does_not_depend_on_the_pixels(work, view, pixels):
    # The grid ends at r = 27, so this holds all the light.
    work.render(*SNAPSHOT, *view, "camera.fov=64 M", "camera.offset=null", "camera.pixels=640", "output=truth")
    work.render(*SNAPSHOT, *view, "camera.supersample=null", f"camera.pixels={pixels}")
    assert work.flux()[0] == pytest.approx(work.flux("truth")[0], rel=0.01)


def test_pixels_that_are_fine_enough_have_one_ray(work):
    work.render(*SNAPSHOT, "camera.pixels=128", "output=points")
    work.render(*SNAPSHOT, "camera.pixels=128", "camera.supersample=auto")
    assert np.array_equal(work.frames(), work.frames("points"))
    assert work.report()["samples_per_ray"] == work.report("points")["samples_per_ray"]


@pytest.mark.parametrize("supersample", ["auto", 4])
def test_fit_at_a_frequency_that_is_not_rendered_has_the_rays_of_the_image(work, supersample):
    view = [*SNAPSHOT, "camera.fov=1 mas", "camera.pixels=64", f"camera.supersample={supersample}"]
    work.render(*view, "plasma.mass_unit=null", "plasma.flux=0.5 Jy", "frequencies=86 GHz", "output=fit")
    work.render(*view, f"plasma.mass_unit={work.frames('fit', 'header/units/M_unit')[0]} g")
    assert work.flux()[0] == pytest.approx(0.5, rel=0.01)


def test_comparison_has_the_rays_of_a_render_in_every_variant(work):
    settings = ["camera.supersample=auto", "frames.count=1"]
    work.render(*settings, "output=alone")
    work.compare(*settings, "compare={fast_light: true}")
    work.render(*settings, "light=fast", "output=fast")
    assert np.array_equal(work.frames("out/comparison/m87/reference"), work.frames("alone"))
    assert shares_of_intensity(work.frames("out/comparison/m87/fast_light"), work.frames("fast"))[0] < 0.01


@pytest.fixture(scope="module")
def wide_run(tmp_path_factory):
    """A dump whose grid passes r = 100, as three states that span any frame."""
    folder = tmp_path_factory.mktemp("wide")
    for number, time in enumerate([0, 200, 400]):
        path = shutil.copy(SOURCE / "tests/data/snapshots/mad.phdf", folder / f"torus.out0.{number:05}.phdf")
        with h5py.File(path, "r+") as file:
            file["Info"].attrs["Time"] = float(time)
    return folder


def test_whole_grid_counts_and_is_frozen_beyond_100(work, wide_run):
    settings = [f"input={wide_run}", "frames={times: [200]}", "plasma.mass_unit=2e26 g"]
    work.render(*settings, "plasma.r_max=null")
    work.render(*settings, "plasma.r_max=10000", "frames.slow_radius=100", "output=whole")
    work.render(*settings, "plasma.r_max=100", "output=cut")
    assert np.array_equal(work.frames(), work.frames("whole"))
    assert not np.array_equal(work.frames(), work.frames("cut"))
    assert "slow_radius" not in (work / "cut/run.yaml").read_text()


@pytest.mark.parametrize(
    ("dump", "given", "inclination", "position_angle"),
    [
        ("eks_retrograde", {}, 17, 288),
        ("eks_retrograde", {"inclination": "30 deg"}, 30, 288),
        ("eks_retrograde", {"inclination": "163 deg"}, 163, 108),
        ("eks_retrograde", {"position_angle": "10 deg"}, 17, 10),
        ("fmks_double", {}, 163, 108),
    ],
)
def test_spin_of_m87_points_away_and_its_near_jet_lies_at_288(work, dump, given, inclination, position_angle):
    camera = {"pixels": 8, "supersample": 1, **given}
    text = f"preset: M87*\ninput: {FORMATS}/{dump}.phdf\nplasma: {{r_high: 10, mass_unit: 1e28 g}}\ncamera: {camera}\n"
    (work / "preset.yaml").write_text(text)
    work.render("output=out", config="preset.yaml")
    assert read(next((work / "out/frames").iterdir()), "header/camera/thetacam") == inclination
    assert f"position_angle: {position_angle} deg" in (work / "out/run.yaml").read_text()
