import numpy as np
import pytest
from conftest import SOURCE, read, shares_of_intensity

REFERENCE = SOURCE / "tests/data/reference/iharm.h5"


def convert(work, text, status=0):
    (work / "run.par").write_bytes(text.encode())
    done = work.run("config", "--from-ipole", "run.par", status=status)
    (work / "run.yaml").write_text(done.stdout)
    return done


def test_config_gives_the_image_that_ipole_made_from_the_same_parameters(work):
    def header(name):
        return read(REFERENCE, f"header/{name}").item()

    camera = {
        key: header(f"camera/{key}")
        for key in ("nx", "ny", "thetacam", "phicam", "rcam", "fovx_dsource", "fovy_dsource")
    }
    values = {
        **camera,
        "dump": SOURCE / "tests/data/formats/iharm_mmks.h5",
        "outfile": "out.h5",
        "freqcgs": header("freqcgs"),
        "MBH": header("units/L_unit") / 1.476625e5,
        "dsource": header("dsource") / 3.085678e18,
        "M_unit": header("units/M_unit"),
        "trat_large": header("electrons/rhigh"),
        "rmax_geo": 30,
        "xoff": -0.01,
        "qu_conv": 0,
    }
    done = convert(
        work, "\ufeff# a comment\r\n" + "".join(f"{key}  {value}  # more\r\n" for key, value in values.items())
    )
    assert done.stderr == ""
    work.render(config="run.yaml")
    errors = shares_of_intensity(work.frames(), read(REFERENCE, "limit")[np.newaxis])
    assert errors[0] < 3e-3
    assert max(errors) < 2e-2


def test_each_option_that_is_not_carried_over_is_named(work):
    done = convert(
        work,
        "M_unit 1e26\nfreqcgs 230.e9\nrotcam 30\ndx 40\ndy 30\neps 0.001\n"
        "emission_type 1\nrefine_abs = 2e-2\nmystery 1\n",
    )
    for option in ("dy 30", "eps 0.001", "emission_type 1", "refine_abs 2e-2", "mystery 1"):
        assert f"`{option}` was not carried over" in done.stderr
        assert f"# `{option}`" in done.stdout
    assert len(done.stderr.splitlines()) == 5
    for line in ("position_angle: -30 deg", "fov: 40 M", "radius: 1000\n", "inclination: 90 deg", "pixels: [160, 160]"):
        assert line in done.stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("freqcgs 230e9", "lacks `M_unit`"),
        ("M_unit 1,5e26", "not a number"),
        ("M_unit 1e26\nfreqcgs 230", "outside the range"),
    ],
)
def test_faulty_parameters_are_refused(work, text, cause):
    assert cause in convert(work, text, status=2).stderr
