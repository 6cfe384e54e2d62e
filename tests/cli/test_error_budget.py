"""Each part of the budget against the error that a better run shows."""

import pytest
from conftest import shares_of_intensity

SNAPSHOT = ["light=fast", "frames={times: [1880]}", "plasma.r_max=null"]


def is_within_factor(estimate, truth, factor):
    return truth / factor < estimate < truth * factor


def test_sound_run_warns_of_nothing(work):
    done = work.render("camera.fov=24 M", "camera.pixels=128", "frames.max_delay=50", "frames.count=1")
    assert "warning" not in done.stderr
    assert "Budget:   steps" in done.stdout


def test_steps(work):
    work.render(*SNAPSHOT, "camera.pixels=64", "quality=reference", "output=truth")
    for quality in ("draft", "standard"):
        done = work.render(*SNAPSHOT, "camera.pixels=64", f"quality={quality}", f"output={quality}")
        errors = shares_of_intensity(work.frames(quality), work.frames("truth"))
        for name, error in zip("IQUV", errors, strict=True):
            assert is_within_factor(work.budget(quality)["steps"][name], error, 3 if quality == "draft" else 2)
        assert ("`quality: standard`" in done.stderr) == (errors.max() > 0.01)


@pytest.mark.parametrize(
    "rays", [["camera.pixels=32"], ["camera.pixels=8", "camera.supersample=3"], ["camera.pixels=1"]]
)
def test_pixels(work, rays):
    work.render(*SNAPSHOT, "camera.fov=80 M", "camera.pixels=400", "output=truth")
    done = work.render(*SNAPSHOT, "camera.fov=80 M", *rays)
    assert 0.01 < abs(work.flux()[0] / work.flux("truth")[0] - 1) < 3 * work.budget()["pixels"]
    assert "`camera.supersample: auto`" in done.stderr


@pytest.mark.parametrize(
    "view",
    [
        ["camera.fov=16 M"],
        ["camera.pixels=[64, 24]", "camera.offset=[20, 4]"],
        ["camera.pixels=[1, 32]"],
        ["camera.offset=[-40, 0]"],
    ],
)
@pytest.mark.parametrize("frequency", ["43 GHz", "230 GHz"])
def test_flux_outside_the_view(work, view, frequency):
    settings = [*SNAPSHOT, f"frequencies={frequency}", "camera.supersample=auto", "camera.pixels=64"]
    work.render(*settings, "camera.fov=64 M", "output=truth")
    done = work.render(*settings, *view)
    assert is_within_factor(work.budget()["outside_fov"], 1 - work.flux()[0] / work.flux("truth")[0], 1.25)
    assert "`camera.fov`" in done.stderr
    assert work.budget("truth")["outside_fov"] == 0


def test_frozen_plasma(work):
    # At 690 GHz the gas is thin, so the outer part's share is what is lost without it.
    settings = ["frequencies=690 GHz", "camera.pixels=32", "frames.count=1"]
    work.render(*settings, "plasma.r_max=4", "output=inner")
    done = work.render(*settings, "frames.slow_radius=4")
    assert is_within_factor(work.budget()["frozen"], 1 - work.flux("inner")[0] / work.flux()[0], 1.3)
    assert "`frames.slow_radius`" in done.stderr


def test_light_before_the_largest_delay(work):
    done = work.render("frames.max_delay=2", "frames.count=1")
    assert work.budget()["before_max_delay"] == pytest.approx(work.column("out/lightcurve.csv", "early_share")[0])
    assert "`frames.max_delay`" in done.stderr


@pytest.mark.parametrize("light", ["slow", "fast"])
def test_time_between_states(work, dumps, light):
    (work / "sparse").mkdir()
    for path in sorted(dumps.iterdir())[::16]:
        (work / "sparse" / path.name).symlink_to(path)
    settings = [f"light={light}", "frames={start: 1870, step: 1.1, count: 4, max_delay: 16}"]
    work.render(*settings, f"input={dumps}", "output=truth")
    done = work.render(*settings, "input=sparse")
    assert is_within_factor(
        work.budget()["state_spacing"], shares_of_intensity(work.frames(), work.frames("truth"))[0], 2.5
    )
    assert ("compare.cadences" in done.stderr) == (work.budget()["state_spacing"] > 0.01)
    assert work.budget("truth")["state_spacing"] < 1e-3


def test_survey_has_a_budget_for_each_model_and_frequency(work):
    work.render(*SNAPSHOT, "plasma.r_high=[1, 40]", "frequencies=[86 GHz, 230 GHz]")
    budgets = {(entry["folder"], entry["frequency_Hz"]): entry for entry in work.report()["error_budget"]}
    assert len(budgets) == 4
    work.render(*SNAPSHOT, "frequencies=86 GHz", "output=alone")
    assert budgets["r_high=40", 86e9]["outside_fov"] == pytest.approx(work.budget("alone")["outside_fov"], rel=0.05)
