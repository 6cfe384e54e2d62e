"""`slowlight observe`, with ehtim as the source of data and as a client."""

import json
import os
from pathlib import Path

import ehtim
import numpy as np
import pytest
from astropy.io import fits
from conftest import SOURCE, Work
from ehtim_client import UAS, load_image, pointed_at, quietly, write_data

HOT_SPOT = SOURCE / "configs/sources/hot_spot.yaml"


def observe(work, *words):
    return json.loads(work.run("observe", *words, "--json").stdout)


def as_complex(pairs):
    return np.array(pairs) @ [1, 1j]


def phases_by_triangle(rows):
    return {(round(float(time), 4), stations): phase for time, stations, phase in rows}


def closure_phases(data):
    """ehtim's, with the stations in the order of the alphabet."""
    rows = []
    for row in quietly(data.c_phases, count="max"):
        names = [row["t1"], row["t2"], row["t3"]]
        is_even = any(names[shift:] + names[:shift] == sorted(names) for shift in range(3))
        rows.append((row["time"], "-".join(sorted(names)), row["cphase"] * (1 if is_even else -1)))
    return phases_by_triangle(rows)


def assert_same_phases(report, phases, expected):
    ours = phases_by_triangle(zip(report["triangles"]["time_h"], report["triangles"]["stations"], phases, strict=True))
    assert ours.keys() == expected.keys()
    assert max(abs((ours[key] - expected[key] + 180) % 360 - 180) for key in ours) < 0.01


@pytest.fixture(scope="module")
def sky(tmp_path_factory):
    work = Work(tmp_path_factory.mktemp("sky"))
    work.render("camera.pixels=96", "frames.count=2", "light=fast")
    work.frame = work / "out/frames/frame_00000_230GHz.h5"
    work.data = write_data(work / "data.uvfits", load_image(work / "out/frames/frame_00001_230GHz.h5"))
    return work


@pytest.mark.skipif("SLOWLIGHT_EXTRA_DATA" not in os.environ, reason="SLOWLIGHT_EXTRA_DATA names no real data")
@pytest.mark.parametrize("name", ["mad_230", "sane_230"])
def test_stored_values_of_ehtim_are_matched_on_real_data(work, name):
    folder = Path(os.environ["SLOWLIGHT_EXTRA_DATA"])
    expected = json.loads((folder / "observables/expected.json").read_text())
    image, data = folder / f"reference/{name}.h5", folder / "observables" / expected["data"]["file"]
    np.savetxt(work / "uv.txt", expected["uv_wavelengths"])
    for shape in ("triangle", "point"):
        (model,) = observe(work, image, "uv.txt", "--pixel", shape)["models"]
        for stokes, values in expected["images"][name][f"visibilities_{shape}"].items():
            assert as_complex(model[stokes]) == pytest.approx(as_complex(values), rel=1e-5)
        cases = {"as_released": ["--shortest", 0], "long_baselines_10_percent": ["--systematic", "10%"]}
        for case, options in cases.items():
            report = observe(work, image, data, "--pixel", shape, *options)
            assert report["data"]["counts"] == expected["data"]["counts"][case]
            if name == "mad_230":  # the one that has them
                assert report["models"][0]["chi_squared"] == pytest.approx(
                    expected["images"][name]["chi_squared"][shape][case], rel=1e-5
                )
    scattered = as_complex(observe(work, image, "uv.txt", "--scatter")["models"][0]["U"]) / as_complex(model["U"])
    assert scattered == pytest.approx(expected["scattering_230GHz"]["kernel"], rel=1e-5)
    for row, first in enumerate(expected["data"]["first_closure_phases"]):
        found = {key: report["triangles"][key][row] for key in first}
        assert found.pop("stations") == first.pop("stations")
        assert found == pytest.approx(first, rel=1e-5)
    for first in expected["data"]["first_visibilities"]:
        row = report["data"]["stations"].index(first["stations"])
        found = [report["u"][row], report["v"][row], *report["data"]["I"][row], report["data"]["sigma"][row]]
        assert found == pytest.approx([*first["uv"], *first["I"], first["sigma"]], rel=1e-5)


@pytest.mark.parametrize(("longest", "is_too_coarse"), [(1e9, False), (2e10, False), (3e11, True)])
def test_visibilities_are_those_of_ehtim_out_to_the_baselines_of_space_missions(sky, longest, is_too_coarse):
    points = np.random.default_rng(1).uniform(-longest, longest, (40, 2))
    np.savetxt(sky / "uv.csv", points, delimiter=",", header="\ufeffu,v", comments="", newline="\r\n", encoding="utf-8")
    done = sky.run("observe", sky.frame, "uv.csv", "--json", "--pixel", "triangle")
    (model,) = json.loads(done.stdout)["models"]
    expected = load_image(sky.frame).sample_uv(points, polrep_obs="stokes", ttype="direct", verbose=False)
    for stokes, values in zip("IQUV", expected, strict=True):
        assert as_complex(model[stokes]) == pytest.approx(values, abs=1e-6)
    assert ("too coarse" in done.stderr) == is_too_coarse


def test_offset_camera_keeps_the_phases_about_the_hole(work, sky):
    (work / "uv.txt").write_text("2e9 1e9\n-1e9 3e9\n")
    found = []
    for offset in ("[0, 0]", "[2, -1]"):
        work.render(
            "camera={inclination: 150 deg, fov: 120 uas, pixels: 60, supersample: 1}",
            f"camera.offset={offset}",
            "--overwrite",
        )
        found.append([as_complex(model["I"]) for model in observe(work, "out", "uv.txt")["models"]])
    assert np.array(found[1]) == pytest.approx(np.array(found[0]), abs=1e-3)


@pytest.mark.parametrize("polrep", ["circ", "stokes"])
def test_chi_squared_and_closure_phases_are_those_of_ehtim(sky, polrep):
    data = write_data(sky / f"{polrep}.uvfits", load_image(sky / "out/frames/frame_00001_230GHz.h5"), polrep)
    report = observe(sky, "out", f"{polrep}.uvfits", "--each-frame", "--pixel", "triangle", "--systematic", 5)
    assert_same_phases(report, report["triangles"]["phase_deg"], closure_phases(data))
    image, used = (
        pointed_at(load_image(sky.frame), data),
        quietly(data.flag_uvdist, uv_min=1e8).add_fractional_noise(0.05),
    )
    kinds = [
        ("amp", {"debias": False}),
        ("amp", {"debias": True}),
        ("cphase", {"maxset": True}),
        ("cphase", {"maxset": False}),
    ]
    expected = [quietly(used.chisq, image, dtype=kind, ttype="direct", **options) for kind, options in kinds]
    assert list(report["models"][0]["chi_squared"].values()) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(("count", "options"), [(1, []), (30, ["--start", 31]), (4, ["--loop"])])
def test_ehtim_loads_the_movie_and_gets_our_closure_phases(work, sky, count, options):
    settings = [f"frames={{start: 0, step: 27, count: {count}}}", "camera.pixels=[32, 40]", "camera.supersample=1"]
    work.render(*settings, "light=fast", "pictures=false", "output=out", config=HOT_SPOT)
    report = observe(work, "out", sky / "data.uvfits", "--ehtim", "movie.h5", "--pixel", "triangle", *options)
    movie = quietly(ehtim.movie.load_hdf5, str(work / "movie.h5"))
    seen = quietly(movie.observe_same_nonoise, sky.data, ttype="direct", verbose=False)
    assert_same_phases(report, report["models"][0]["closure_phase_deg"], closure_phases(seen))
    assert sorted(abs(as_complex(report["models"][0]["Q"]))) == pytest.approx(sorted(abs(seen.data["qvis"])), rel=1e-4)
    if count == 4:
        assert "--loop" in work.run("observe", "out", sky / "data.uvfits", status=2).stderr


def test_movie_without_data_has_the_configs_target_and_replaces_no_file_of_the_users(work):
    work.render("preset=M87*", "date=2018-04-21T06:00:00")
    for _ in range(2):
        work.run("observe", "out", "--ehtim", "movie.h5")
    movie = quietly(ehtim.movie.load_hdf5, str(work / "movie.h5"))
    assert (movie.mjd, movie.source, movie.nframes) == (58229, "M87*", 3)
    assert (movie.start_hr, movie.ra, movie.psize) == pytest.approx((6, 12.5137287, 5 * UAS))
    assert "--overwrite" in work.run("observe", "out", "--ehtim", "m87.yaml", status=2).stderr


def test_flagged_rows_are_left_out_and_one_hand_stands_for_both(work, sky):
    with fits.open(sky / "data.uvfits") as file:
        rows = file[0].data.data[:, 0, 0, 0, 0]
        rows[0, :2, 2] = rows[1, 0, 2] = -1
        left, count = rows[1, 1].copy(), len(rows)
        file.writeto(work / "flags[1].uvfits")
    data = observe(work, sky.frame, "flags[1].uvfits")["data"]
    assert len(data["I"]) == count - 1
    assert [*data["I"][0], data["sigma"][0] ** -2] == pytest.approx(left, rel=1e-6)


def test_bands_are_averaged_by_weight_at_the_frequency_of_those_that_are_not_flagged(work, sky):
    with fits.open(sky / "data.uvfits") as file:
        rows, header = file[0].data, file[0].header
        bands = np.repeat(rows.data, 2, axis=3)
        bands[:, 0, 0, 1, 0, :, 2] *= 3
        bands[:, 0, 0, 1, 0, :, :2] *= 2
        bands[0, 0, 0, 0, 0, :, 2] = 0
        groups = fits.GroupsHDU(
            fits.GroupData(
                bands, -32, [rows.par(at) for at in range(4)] + [rows.field(4), rows.field(5)], rows.parnames[:6]
            )
        )
        groups.header.update(
            {key: header[key] for key in header if key[:2] in ("CT", "CR", "CD", "OB") and key != "CTYPE5"}
        )
        offsets = fits.BinTableHDU.from_columns([fits.Column("IF FREQ", "2D", array=[[0, 4e9]])], name="AIPS FQ")
        fits.HDUList([groups, file["AIPS AN"], offsets]).writeto(work / "bands.uvfits")
    one, two = (observe(work, sky.frame, path) for path in (sky / "data.uvfits", "bands.uvfits"))
    assert np.divide(two["u"], one["u"])[:2] == pytest.approx([1 + 4 / 227.07, 1 + 3 / 227.07])
    assert (as_complex(two["data"]["I"]) / as_complex(one["data"]["I"]))[:2] == pytest.approx([2, 1.75])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda whole: whole[:1000], "truncated"),
        (lambda whole: whole[:12000], "truncated"),
        (lambda whole: whole[: whole.index(b"XTENSION")], "table of antennas"),
        (lambda whole: whole.replace(b"'BASELINE'", b"'BASELINX'"), "lack the parameter BASELINE"),
        (lambda whole: whole.replace(b"'STOKES  '", b"'OTHER   '"), "none of COMPLEX, STOKES"),
        (lambda whole: whole.replace(b"GROUPS  =", b"GROUPX  ="), "random groups"),
        (lambda _: b"u v\n1.5 2\n", "in G"),
        (lambda _: b"1e9 2e9\n1,5e9 2e9\n", "line 2"),
        (lambda _: b"#DIV/0!,2e9\n1e9,2e9\n", "line 1"),
        (lambda _: b"", "no rows"),
    ],
)
def test_damaged_or_unusual_data_are_refused_with_the_cause(work, sky, damage, cause):
    (work / "bad").write_bytes(damage((sky / "data.uvfits").read_bytes()))
    assert cause in work.run("observe", sky.frame, "bad", status=2).stderr


def test_csv_copy_of_the_data_gives_the_same_closure_phases(work, sky):
    rows = sky.data.unpack(["time", "t1", "t2", "u", "v", "amp", "phase", "sigma"])
    lines = ["#SRC:M87", *(",".join(map(str, row)) for row in rows)]
    (work / "data.csv").write_text("\n".join(lines))
    found = [observe(work, sky.frame, path)["models"][0]["chi_squared"] for path in ("data.csv", sky / "data.uvfits")]
    assert found[0]["closure_phase_all"] == pytest.approx(found[1]["closure_phase_all"], rel=1e-4)
