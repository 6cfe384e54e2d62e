import numpy as np
import pytest
from conftest import shares_of_intensity

ONE_IMAGE = ["light=fast", "frames={times: 1880}", "maps=true"]


@pytest.mark.parametrize(
    "settings", [["light=slow"], ["light=fast", "camera.supersample=3"], ["plasma.mass_unit=3e26"]]
)
def test_sub_images_sum_to_the_image_which_maps_do_not_change(work, settings):
    settings = [*settings, "frequencies=[86 GHz, 230 GHz]"]
    work.render(*settings, "maps=true")
    orders = [work.frames(name=f"n{order}/pol") for order in range(3)]
    assert max(shares_of_intensity(sum(orders), work.frames()[..., :4])) < 1e-5
    assert orders[0][..., 0].sum() > orders[1][..., 0].sum() > orders[2][..., 0].sum() > 0
    work.render(*settings, "output=plain")
    assert max(shares_of_intensity(work.frames(), work.frames("plain"))) < 1e-3


def test_supersampling_gives_the_flux_of_a_far_finer_image(work):
    def first_ring_jy(*settings):
        work.render(*ONE_IMAGE, *settings, "--overwrite")
        return (work.frames(name="n1/pol")[..., 0].sum() * work.frames(name="header/scale")).item()

    assert first_ring_jy("camera.pixels=24", "camera.supersample=8") == pytest.approx(
        first_ring_jy("camera.pixels=384"), rel=0.02
    )


def test_supersampling_changes_only_the_ring_and_no_bit_with_the_budget(work):
    settings = [*ONE_IMAGE, "camera.pixels=64", "camera.inclination=180 deg", "camera.fov=24 M"]
    work.render(*settings, "output=plain")
    work.render(*settings, "camera.supersample=4")
    radius = np.hypot(*(np.indices((64, 64)) - 31.5)) * 24 / 64
    changed = radius[(work.frames() != work.frames("plain")).any(axis=(0, 3))]
    assert 3.5 < changed.min() < 5.1 < changed.max() < 7.5
    least = work.render(*settings, "camera.supersample=4", "memory=1 MiB", "output=small", status=2).stderr
    budget = int(least.split("at least ")[1].split()[0]) + 1
    assert "passes" in work.render(*settings, "camera.supersample=4", f"memory={budget} MiB", "output=small").stderr
    assert work.files("small") == work.files("out")
