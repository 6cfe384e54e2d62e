"""Lists of inputs and models, their verdicts, and the first config."""

import json
import shutil

import numpy as np
import pytest
from conftest import ARCHIVE, SOURCE

SANE = SOURCE / "data/m87_sane.ddc"
BOTH = [f"input=[{ARCHIVE}, {SANE}]", "light=fast", "frames={step: 20, count: 2}"]


def test_each_input_and_model_of_electrons_gives_what_it_gives_alone_and_shards_share_them(work):
    plasma = "plasma={mass_unit: 1e26 g, r_max: 9, temperature: [r_high, fixed_ratio], r_high: [1, 40], ratio: 3}"
    for shard in ("2/2", "1/2"):
        work.render(*BOTH, plasma, f"--shard={shard}")
    rows = work.table("out/survey.csv")
    expected = [
        (name, spin, each)
        for name, spin in (("m87_mad.ddc", "0.5"), ("m87_sane.ddc", "0.9375"))
        for each in ("1", "40", "")
    ]
    assert [(row["input"], row["spin"], row["r_high"]) for row in rows] == expected
    alone = "plasma={mass_unit: 1e26 g, r_max: 9, temperature: fixed_ratio, ratio: 3}"
    work.render(*BOTH, f"input={SANE}", alone, "output=alone")
    assert float(rows[5]["I_Jy"]) == pytest.approx(work.column("alone/lightcurve.csv", "I_Jy").mean(), rel=2e-3)
    assert "has no effect" in work.render(*BOTH, plasma, "plasma.kappa=4", status=2).stderr


def test_numbers_of_a_source_can_be_lists_but_its_vectors_are_not_surveyed(work):
    small = ["camera.pixels=8", "camera.supersample=1", "frames={count: 1}", "pictures=false"]
    config = SOURCE / "configs/sources/hot_spot.yaml"
    work.render(*small, "source.spin=[0, 0.9]", "source.orbit=[7, 9]", "output=out", config=config)
    work.render(*small, "source.spin=0.9", "source.orbit=7", "output=alone", config=config)
    assert np.array_equal(work.frames("out/spin=0.9,orbit=7"), work.frames("alone"))
    assert len(work.table("out/survey.csv")) == 4


def verdict_for(work, ranges, heading=""):
    (work / "ranges.yaml").write_text(f"{heading}\nranges: {ranges}")
    work.render("constraints=ranges.yaml", "frames.count=4")
    (row,) = work.table("out/library.csv")
    return row


def test_shares_and_verdicts_follow_from_the_light_curve(work):
    work.render("blur=20 uas", "frames.count=4")
    flux, angle = (work.column("out/lightcurve.csv", name) for name in ("I_Jy", "beta2_phase_deg"))
    low, middle, _ = (np.sort(flux)[1:] + np.sort(flux)[:-1]) / 2
    wrapped = f"beta2_phase_deg: {{min: {angle.min() + 359}, max: {angle.max() + 1}}}"
    row = verdict_for(work, f"{{I_Jy: {{min: {low}}}, dim: {{quantity: I_Jy, max: {middle}}}, {wrapped}}}")
    shares = [float(row[name]) for name in ("I_Jy:share", "dim:share", "beta2_phase_deg:share", "inside_all")]
    assert (row["verdict"], shares) == ("passes", [0.75, 0.5, 1, 0.25])
    assert [float(row["dim:mean"]), float(row["dim:spread"])] == pytest.approx([flux.mean(), flux.std()])
    assert verdict_for(work, f"{{I_Jy: {{min: {middle}}}}}", "least_share: 60%")["verdict"] == "fails"
    row = verdict_for(work, f"{{I_Jy: {{min: {middle}}}, dim: {{quantity: I_Jy, max: {low}}}}}")
    assert (row["verdict"], row["failed"]) == ("fails", "inside_all")
    work.render("frames.count=4")
    assert not list(work.path.glob("out/library.*"))


def test_models_that_cannot_reach_their_flux_fail(work):
    work.render("plasma={flux: [1e5, 1e6], r_high: 40, r_max: 9}", "constraints=m87_2017", status=2)
    assert [(row["verdict"], row["failed"]) for row in work.table("out/library.csv")] == [("fails", "flux")] * 2


@pytest.mark.parametrize(
    ("extra", "outcome", "verdict"),
    [
        ("quantity: M3, max: 9", "not measured", "not excluded"),
        ("quantity: RM_rad_m2, max: 1e30", "not measured", "not excluded"),
        ("quantity: I_Jy, frequency: 3.5 mm, max: 9", "not measured", "not excluded"),
        ("quantity: I_Jy, max: 9, lower_bound: true", "not excluded", "not excluded"),
        ("quantity: I_Jy, max: 0, lower_bound: true", "fails", "fails"),
    ],
)
def test_what_a_run_cannot_give_never_passes(work, extra, outcome, verdict):
    row = verdict_for(work, f"{{I_Jy: {{min: 0}}, '=a_&b': {{{extra}}}}}")
    assert (row["'=a_&b:outcome"], row["verdict"]) == (outcome, verdict)
    assert r"=a\_\&b" in (work / "out/library.tex").read_text()
    assert ("not measured" in (work / "out/library.md").read_text()) == (outcome == "not measured")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ranges: {m_nett: {max: 1}}", "which is not measured"),
        ("ranges: {m_net: {maxx: 1}}", "Did you mean `ranges.m_net.max`"),
        ("ranges: {m_net: {min: 3%, max: 1%}}", "below `min`"),
        ("ranges: {EVPA_deg: {max: 10}}", "both `min` and `max`"),
        ("blur: 10 uas", "has no ranges"),
        ("blur: 10 uas\nranges: {m_net: {max: 1}}", "hold for 10 uas"),
    ],
)
def test_faulty_constraints_are_refused_before_any_work(work, text, cause):
    (work / "ranges.yaml").write_text(text)
    assert cause in work.render("constraints=ranges.yaml", "blur=20 uas", status=2).stderr
    assert not (work / "out").exists()


@pytest.mark.parametrize("name", ["m87_2017", "sgra_2017"])
def test_ranges_that_are_built_in_score_a_run_from_the_radio_to_x_rays(work, name):
    frequencies = "frequencies=[3.5 mm, 213.1 GHz, 229.1 GHz, 2.2 µm, 6 keV]"
    work.render(f"constraints={name}", frequencies, "plasma.bremsstrahlung=true", "light=fast")
    (row,) = work.table("out/library.csv")
    missing = {key.split(":")[0] for key, value in row.items() if value == "not measured"}
    assert missing <= {"M3", "QU_rate_deg_M", "QU_clockwise_share", "diameter_uas"} | {
        key.split(":")[0] for key in row if "ring" in key
    }
    assert float(row["X_ray_erg_s:mean"]) > 0
    hertz = work.column("out/spectrum.csv", "frequency_Hz")
    assert hertz[[0, 3, 4]] == pytest.approx([8.565499e10, 1.362693e14, 1.450794e18], rel=1e-5)


@pytest.mark.parametrize(
    ("rate", "column", "value"), [("1e-3 Msun/yr", "Mdot_Msun_yr", 1e-3), ("2e-6 Edd", "Mdot_Edd", 2e-6)]
)
def test_accretion_rate_sets_the_scale_and_the_run_resumes_and_grows(work, rate, column, value):
    plasma = f"plasma={{accretion_rate: {rate}, r_high: 40, r_max: 9}}"
    work.render(plasma)
    assert work.column("out/lightcurve.csv", column).mean() == pytest.approx(value, rel=1e-4)
    first = work.frames()
    assert "Resuming: 3 of the 4" in work.render(plasma, "frames.count=4").stderr
    assert np.array_equal(work.frames()[:3], first)
    assert "accretion_rate" in work.render(plasma, "frames.count=4", "plasma.accretion_rate=1 g/s", status=2).stderr


def test_frames_end_at_stop(work):
    states = json.loads((ARCHIVE / "manifest.json").read_text())["times"]
    for step, times in (("1.5", [1872, 1873.5]), ("null", [time for time in states if 1872 <= time <= 1873.5])):
        work.render("frames={start: 1872, stop: 1873.5}", f"frames.step={step}", "light=fast", "--overwrite")
        assert work.column("out/lightcurve.csv", "time_M") == pytest.approx(times)
    assert "covers t =" in work.render("frames={stop: 3000}", "light=fast", status=2).stderr
    assert "cannot be combined" in work.render("frames.stop=1880", status=2).stderr


@pytest.mark.parametrize(
    ("source", "options", "light"),
    [
        (ARCHIVE, [], "slow"),
        (SANE, ["--preset", "Sgr A*"], "fast"),
        (SOURCE / "data/athenak", [], "fast"),
        (SOURCE / "tests/data/athena/athenapp_torus.athdf", ["--spin", 0.9, "--adiabatic-index", 1.444], "fast"),
        (SOURCE / "tests/data/formats/wks.phdf", [], "fast"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_init_writes_a_config_that_runs_and_render_points_to_it(work, source, options, light):
    name = 'my "run": #1' + source.suffix
    (shutil.copytree if source.is_dir() else shutil.copy)(source, work / name)
    assert "slowlight init" in work.run("render", name, status=2).stderr
    work.run("init", name, "first.yaml", *options)
    done = work.render("camera.pixels=8", "camera.supersample=1", config="first.yaml")
    assert f"in {light} light" in done.stderr
    assert work.frames("first_out")[..., 0].max() > 0
    assert "exists" in work.run("init", name, "first.yaml", *options, status=2).stderr
