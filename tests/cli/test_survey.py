import itertools

import pytest
from conftest import read, shares_of_intensity


def test_each_combination_matches_its_own_run(work):
    work.render("plasma.r_high=[1, 160]", "camera.inclination=[150 deg, 60 deg]", "plasma.sigma_cut=[1, 3]")
    rows = work.table("out/survey.csv")
    assert len(rows) == 8
    for row, (inclination, sigma_cut, r_high) in zip(rows, itertools.product([150, 60], [1, 3], [1, 160]), strict=True):
        assert row["folder"] == f"inclination={inclination}deg,sigma_cut={sigma_cut},r_high={r_high}"
        assert (float(row["inclination_deg"]), float(row["r_high"])) == (inclination, r_high)
        settings = [f"camera.inclination={inclination}", f"plasma.sigma_cut={sigma_cut}", f"plasma.r_high={r_high}"]
        work.render(*settings, "quality=reference", "output=alone", "--overwrite")
        errors = shares_of_intensity(work.frames(f"out/{row['folder']}"), work.frames("alone"))
        assert errors[0] < 3e-3
        assert max(errors) < 2e-2
        assert float(row["I_Jy"]) == pytest.approx(work.frames("alone", "Ftot").mean(), rel=3e-3)


def test_each_model_has_its_own_flux_fit(work):
    ratios = [1, 2, 5, 10, 20, 40, 80, 120, 160]  # more than share a window
    work.render(f"plasma.r_high={ratios}", "plasma.mass_unit=null", "plasma.flux=0.5 Jy", "frames.count=1")
    frames = [work / f"out/r_high={ratio}/frames/frame_00000_230GHz.h5" for ratio in ratios]
    assert [read(path, "Ftot") for path in frames] == pytest.approx([0.5] * 9, rel=0.005)
    mass_units = [read(path, "header/units/M_unit") for path in frames]
    assert mass_units == sorted(set(mass_units))


def test_survey_resumes_to_the_same_bits(work):
    work.render("plasma.r_high=[1, 160]")
    whole = work.files("out/r_high=160")
    (work / "out/r_high=160/frames/frame_00001_230GHz.h5").unlink()
    assert "2 of the 3 frames are there" in work.render("plasma.r_high=[1, 160]").stderr
    assert work.files("out/r_high=160") == whole


def test_table_converts_units_and_names_them(work):
    lists = ["camera.inclination=[150 deg, 1 rad]", "black_hole.distance=[16.9 Mpc, 16000 kpc]"]
    work.render(*lists, "plasma.mass_unit=[4e25, 1e22 kg]", "camera.pixels=4", "light=fast", "frames.count=1")
    assert work.column("out/survey.csv", "distance_Mpc") == pytest.approx([16.9] * 4 + [16] * 4)
    assert work.column("out/survey.csv", "inclination_deg") == pytest.approx([150, 150, 57.29578, 57.29578] * 2)
    assert work.column("out/survey.csv", "mass_unit_g") == pytest.approx([4e25, 1e25] * 4)
    assert (work / "out/survey.csv").read_text().count("mass_unit_g") == 1


@pytest.mark.parametrize("shards", [[[]], [["--shard=1/2"], ["--shard=2/2"]]], ids=["alone", "shards"])
def test_model_that_cannot_reach_its_flux_is_named_and_the_rest_go_on(work, shards):
    settings = ["plasma.mass_unit=null", "plasma.flux=[1e5 Jy, 500 mJy]", "camera.azimuth=[0, 90 deg]", "light=fast"]
    for shard in shards:
        last_words = work.render(*settings, *shard, status=2).stderr.split("2 of the 4 models")[1]
        assert "azimuth=90deg,flux=1e5Jy: no mass unit gives 100000 Jy" in last_words
    assert work.column("out/survey.csv", "flux_Jy").tolist() == [0.5, 0.5]
    assert work.column("out/survey.csv", "I_Jy") == pytest.approx([0.5, 0.5], rel=0.005)
    assert "turns opaque" in work.render(*settings, "plasma.flux=[1e5, 2e5]", "output=none", status=2).stderr


def test_presets_give_way_to_the_config(work):
    settings = ["black_hole=null", "camera={inclination: 150 deg, pixels: 4, supersample: 1}", "frames.count=1"]
    for preset, seconds, fov_uas in [("M87*", 6.5e9 * 4.925491e-6, 160), ("sgr a*", 4.14e6 * 4.925491e-6, 200)]:
        work.render(f"preset={preset}", *settings, "plasma.mass_unit=1e18", "--overwrite")
        assert work.frames(name="header/units/T_unit") == pytest.approx(seconds)
        assert work.frames(name="header/camera/fovx_dsource") == pytest.approx(fov_uas)
        assert work.frames(name="header/camera/thetacam") == 150
        assert work.frames(name="header/units/M_unit") == 1e18


def test_faulty_surveys_are_refused(work):
    assert "lists `10` twice" in work.render("plasma.r_high=[10, 10]", status=2).stderr
    many = list(range(1, 41))
    assert "limit of 1000 models" in work.render(f"plasma.r_high={many}", f"plasma.r_low={many}", status=2).stderr
    assert "only `slowlight render` runs surveys" in work.compare("plasma.r_high=[1, 2]", status=2).stderr
    assert work.render("plasma.r_high=[1, x]", "plasma.r_low=[1, 2]", status=2).stderr.count("`x`") == 1
