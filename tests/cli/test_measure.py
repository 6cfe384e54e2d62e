"""`slowlight measure`, against ehtim, pyharm and known answers."""

import json
import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import ARCHIVE, SOURCE, Work, read
from ehtim_client import UAS, fit_ring, load_image

HOT_SPOT = SOURCE / "configs/sources/hot_spot.yaml"
SLAB = SOURCE / "configs/sources/slab_rotation.yaml"
LIGHT_SPEED = 299792458
RING = ["light=fast", "frames={times: 1900}", "plasma.r_max=null", "camera.fov=160 uas", "camera.inclination=163 deg"]


def measure(work, *words):
    return json.loads(work.run("measure", *words, "--json").stdout)["frequencies"]


def beta(mean, order):
    return mean[f"beta{order}_abs"] * np.exp(1j * np.radians(mean[f"beta{order}_phase_deg"]))


@pytest.fixture(scope="module")
def frame(tmp_path_factory):
    work = Work(tmp_path_factory.mktemp("frame"))
    work.render(*RING, "camera.pixels=128", "camera.position_angle=108 deg", "plasma.r_high=10")
    return work / "out/frames/frame_00000_230GHz.h5"


@pytest.mark.skipif("SLOWLIGHT_EXTRA_DATA" not in os.environ, reason="SLOWLIGHT_EXTRA_DATA names no expected values")
@pytest.mark.parametrize("name", ["mad_230", "sane_230"])
def test_stored_values_of_ehtim_are_matched(work, name):
    data = Path(os.environ["SLOWLIGHT_EXTRA_DATA"])
    expected = json.loads((data / "observables/expected.json").read_text())["images"][name]
    for key, blur, tolerance in (("sharp", 0, 1e-5), ("blur_20uas_padded", 20, 1e-3)):
        mean, in_annulus = (
            measure(work, data / f"reference/{name}.h5", "--blur", blur, *more)[0]["mean"]
            for more in ([], ["--annulus", 10, 30])
        )
        found = {f"beta{order}": beta(mean, order) for order in (1, 2, 3)} | {"beta2_10_to_30uas": beta(in_annulus, 2)}
        for quantity, value in expected[key].items():
            value = value["abs"] * np.exp(1j * np.radians(value["phase_deg"])) if quantity in found else value
            assert (mean | found)[quantity] == pytest.approx(value, rel=tolerance)
    mean["angle_deg"] = mean["major_angle_deg"]
    for quantity, value in (
        {key: expected[key] for key in ("I_Jy", "m_net", "v_net", "EVPA_deg")} | expected["moments"]
    ).items():
        assert mean[quantity] == pytest.approx(value, rel=1e-5)


@pytest.mark.parametrize("blur", [0, 3, 20, 60])
def test_polarization_and_size_are_those_of_ehtim_on_a_sky_without_edges(work, frame, blur):
    image = load_image(frame)
    mean = measure(work, frame, "--blur", blur)[0]["mean"]
    major, minor, angle = image.fit_gauss(units="natural")
    assert [mean["major_fwhm_uas"], mean["minor_fwhm_uas"], mean["major_angle_deg"]] == pytest.approx(
        [major, minor, angle], rel=1e-5
    )
    seen = image.pad(3 * image.fovx(), 3 * image.fovy()).blur_circ(blur * UAS, blur * UAS) if blur else image
    assert [mean["m_mean"], mean["v_mean"]] == pytest.approx([seen.mavg(), seen.vavg()], rel=1e-3)
    assert [beta(mean, order) for order in (1, 2, 3)] == pytest.approx(seen.betamodes(ms=[1, 2, 3]), rel=1e-3)


@pytest.mark.parametrize("blur", [0, 15])
def test_ring_is_that_of_ehtim(work, frame, blur, monkeypatch):
    expected = fit_ring(load_image(frame), blur, monkeypatch)
    mean = measure(work, frame, "--blur", blur)[0]["mean"]
    assert [mean["ring_diameter_uas"], mean["ring_width_uas"]] == pytest.approx(
        [expected.RingSize1[0], expected.RingWidth[0]], abs=0.5
    )
    assert mean["ring_asymmetry"] == pytest.approx(expected.RingAsym1[0], abs=0.01)
    assert mean["ring_orientation_deg"] == pytest.approx(np.degrees(expected.RingAngle1[0]), abs=2)


def painted(work, frame, intensity):
    """A copy of the frame with `intensity(east, north)`, in uas."""
    path = Path(shutil.copy(frame, work / "painted.h5"))
    places = (np.arange(128) - 63.5) * 1.25
    with h5py.File(path, "r+") as file:
        file["pol"][..., 0] = intensity(-places[:, None], places[None, :])
    return path


def test_painted_ring_gives_back_its_numbers_and_a_blob_has_none(work, frame):
    def ring(east, north):
        east, north = east - 4, north + 3
        return np.exp(-4 * np.log(2) * ((np.hypot(east, north) - 26) / 6) ** 2) * (
            1 + 0.4 * np.cos(np.arctan2(east, north) - 2)
        )

    sharp, smooth = (measure(work, painted(work, frame, ring), "--blur", blur)[0]["mean"] for blur in (0, 15))
    lengths = [sharp[f"ring_{name}_uas"] for name in ("east", "north", "diameter", "width")]
    assert lengths == pytest.approx([4, -3, 52, 6], abs=0.25)
    assert (sharp["ring_asymmetry"], sharp["ring_orientation_deg"]) == pytest.approx((0.2, np.degrees(2)), rel=0.01)
    assert smooth["ring_diameter_uas"] < 51
    assert smooth["ring_deblurred_uas"] == pytest.approx(52, abs=0.3)
    # J_0 has its first zero at 2.405.
    assert sharp["null_Glambda"] == pytest.approx(2.405 / (np.pi * 52 * UAS) / 1e9, abs=0.15)
    blob = measure(work, painted(work, frame, lambda east, north: np.exp(-(east**2 + 2 * north**2) / 600)))[0]["mean"]
    assert (blob["has_ring"], blob["ring_diameter_uas"]) == (0, None)


def test_offset_camera_and_an_image_that_is_not_square_measure_about_the_hole(work):
    means = []
    for camera in (["camera.pixels=96"], ["camera.pixels=[96, 112]", "camera.offset=[3, -5]"]):
        work.render(*RING, "plasma.r_max=12", "blur=10 uas", *camera, "--overwrite")
        means.append(measure(work, "out")[0]["mean"])
    for name in ("beta1_phase_deg", "beta2_abs", "centroid_east_uas", "centroid_north_uas", "ring_diameter_uas"):
        assert means[1][name] == pytest.approx(means[0][name], rel=0.01, abs=0.02 if "centroid" in name else 0)


def test_render_writes_what_measure_finds_and_output_writes_the_same_files(work):
    work.render("frequencies=[230 GHz, 86 GHz]", "blur=12 uas", "frames.count=8", "light=fast")
    written = json.loads((work / "out/measures.json").read_text())["frequencies"][0]
    found = measure(work, "out", "--output", "again")[1]
    assert written["frames"]["spectral_index"] == pytest.approx(
        work.column("out/lightcurve.csv", "spectral_index")[::2]
    )
    for name, values in written["frames"].items():
        assert np.array(found["frames"][name], float) == pytest.approx(np.array(values, float), rel=1e-4, nan_ok=True)
    for name in ("cylinder", "spectral_index", "RM_rad_m2", "nuLnu_erg_s"):
        maps = [read(work / folder / "measures.h5", f"230GHz/{name}") for folder in ("out", "again")]
        assert maps[0] == pytest.approx(maps[1], rel=1e-4, abs=1e-6, nan_ok=True)
    assert maps[0].sum() == pytest.approx(written["mean"]["nuLnu_erg_s"], rel=0.02)
    assert "holds a run" in work.run("measure", "out", "--output", "out", status=2).stderr
    (work / "again/measures.json").write_text("mine")
    assert "--overwrite" in work.run("measure", "out", "--output", "again", status=2).stderr


def slab(work, *settings, rotation):
    source = f"source={{model: slab, emission: [1, 1, 0, 0], rotation: [0, 0, {rotation}], rotation_frequency: 230}}"
    done = work.render(source, "frames.times=1", "output=out", *settings, "--overwrite", config=SLAB)
    return done, measure(work, "out")[0]["mean"]


def test_rotation_measure_of_a_slab_is_half_that_of_a_screen_and_its_spectrum_is_flat(work):
    _, mean = slab(work, "frequencies=[213.1 GHz, 229.1 GHz]", rotation=1.2)
    # The plane turns by half of rho L, and light from within by half of that (Burn 1966).
    expected = 1.2 / 4 / (LIGHT_SPEED / 230e9) ** 2
    assert (mean["RM_rad_m2"], mean["spectral_index"]) == pytest.approx((expected, 0), rel=1e-4, abs=1e-4)
    assert read(work / "out/measures.h5", "213.1GHz/RM_rad_m2") == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(("rotation", "least_points"), [(3, 1), (40, 4)])
def test_band_averages_the_polarization_of_a_slab(work, rotation, least_points):
    depths = rotation * (230 / np.linspace(200, 260, 20001)) ** 2
    expected = np.mean((np.exp(1j * depths) - 1) / (1j * depths))
    for points, tolerance in (("auto", 5e-3), (32, 1e-4)):
        done, mean = slab(work, "bandwidth=60 GHz", f"band_points={points}", rotation=rotation)
        assert (mean["Q_Jy"] + 1j * mean["U_Jy"]) / mean["I_Jy"] == pytest.approx(expected, abs=tolerance)
        assert points != "auto" or int(done.stdout.split("Band:")[1].split()[0]) >= least_points


def test_band_of_a_cold_disc_converges_to_the_mean_over_many_frequencies(work):
    cold = ["light=fast", "frames.count=1", "plasma={mass_unit: 1e26 g, r_high: 160}", "--overwrite"]
    work.render(*cold, "frequencies={from: 228.02 GHz, to: 231.98 GHz, count: 100}")
    frames = work.frames()[..., :4]
    work.render(*cold, "bandwidth=4 GHz")
    norm = np.linalg.norm(frames[0, ..., 0])
    assert (
        np.linalg.norm(work.frames()[0, ..., :4] - frames.mean(axis=0))
        < 8e-3 * norm
        < np.linalg.norm(frames[50] - frames.mean(axis=0))
    )


@pytest.mark.parametrize(("inclination", "sense"), [(1, 1), (179, -1)])
def test_hot_spot_gives_its_angular_speed_as_the_pattern_and_twice_that_in_q_and_u(work, inclination, sense):
    period = 2 * np.pi * (6**1.5 + 0.5)
    frames = f"frames={{start: 0, step: {period / 24}, count: 48}}"
    settings = [frames, "source.orbit=6", "light=fast", "camera.pixels=32", "camera.supersample=2", "pictures=false"]
    work.render(*settings, f"camera.inclination={inclination} deg", "output=out", config=HOT_SPOT)
    movie = measure(work, "out")[0]["movie"]
    assert movie["pattern_speed_deg_M"] == pytest.approx(sense * 360 / period, rel=0.01)
    assert movie["QU_rate_deg_M"] == pytest.approx(sense * 720 / period, rel=0.01)
    assert (movie["QU_clockwise_share"], movie["M3"]) == ((1 - sense) / 2, None)


def test_sparse_frames_of_a_spot_give_no_loops_no_ring_and_no_accretion_but_those_of_a_disc_give_a_pattern(work):
    small = ["light=fast", "camera.pixels=24", "camera.supersample=1", "pictures=false"]
    work.render(
        *small,
        "frames={step: 45, count: 8}",
        "source.size=0.3",
        "camera.inclination=179 deg",
        "output=spot",
        config=HOT_SPOT,
    )
    (spot,) = measure(work, "spot")
    assert (spot["movie"]["QU_rate_deg_M"], spot["mean"]["has_ring"], spot["mean"]["Mdot_Msun_yr"]) == (None, 0, None)
    work.render(*small, "frames={step: 5}")
    assert abs(measure(work, "out")[0]["movie"]["pattern_speed_deg_M"]) < 3


def test_variability_of_an_inclined_hot_spot_has_its_period_and_its_variance(work):
    period = 2 * np.pi * (8**1.5 + 0.5)
    frames = f"frames={{start: 0, step: {period / 16}, count: 131}}"
    work.render(
        frames,
        "light=fast",
        "camera.pixels=24",
        "camera.supersample=1",
        "pictures=false",
        "output=out",
        config=HOT_SPOT,
    )
    (found,) = measure(work, "out")
    flux, times, movie = np.array(found["frames"]["I_Jy"]), np.array(found["frames"]["time_M"]), found["movie"]
    cycles, power = map(np.array, movie["power_spectrum"].values())
    assert cycles[power.argmax()] == pytest.approx(1 / period, abs=cycles[0] / 2)
    assert power.sum() * cycles[0] == pytest.approx(flux[:128].var() / flux[:128].mean() ** 2, rel=0.03)
    assert movie["structure_function"]["Jy2"][4] == pytest.approx(np.mean((flux[5:] - flux[:-5]) ** 2))
    assert movie["structure_function"]["Jy2"][15] < 1e-4 * flux.var()
    windows = [flux[times // (10800 / (4.14e6 * 4.925491e-6)) == number] for number in range(2)]
    assert movie["M3_windows"] == pytest.approx([each.std() / each.mean() for each in windows])


def test_fluxes_through_the_spheres_are_those_of_pyharm(work):
    expected = json.loads((SOURCE / "tests/data/reference/pyharm_fluxes.json").read_text())
    for name, values in expected.items():
        settings = [f"input={SOURCE / name}", f"frames={{times: {values['time']}}}", "light=fast", "plasma.r_max=20"]
        work.render(*settings, "--overwrite")
        mean = measure(work, "out")[0]["mean"]
        mass_unit = mean["Mdot_Msun_yr"] / mean["Mdot_code"]
        watts = mass_unit * 1.98841e33 / 31557600 * (100 * LIGHT_SPEED) ** 2
        found = [mean["Mdot_code"], mean["Edot_code"], mean["Phi_code"], mean["Mdot_r5_Msun_yr"] / mass_unit]
        assert found == pytest.approx([values[key] for key in ("Mdot", "Edot", "Phi", "Mdot_5")], rel=1e-3)
        assert mean["jet_power_erg_s"] / watts == pytest.approx(values["P_jet"], rel=1e-3)
        assert mean["phi_BH_gaussian"] == pytest.approx(values["Phi"] * np.sqrt(4 * np.pi / values["Mdot"]), rel=1e-3)


def test_what_is_not_one_movie_of_images_is_refused_with_the_cause(work, frame):
    work.render()
    assert "not of one movie" in work.run("measure", frame, "out", status=2).stderr
    assert "one time" in work.run("measure", frame, frame, status=2).stderr
    assert "no HDF5 images" in work.run("measure", ARCHIVE, status=2).stderr
    assert (
        "not finite"
        in work.run("measure", painted(work, frame, lambda east, north: np.nan * east * north), status=2).stderr
    )
    assert measure(work, painted(work, frame, lambda east, north: 0 * east * north))[0]["mean"]["m_net"] is None
