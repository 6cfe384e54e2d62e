"""Images on meshes of leaf blocks."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from athena_dumps import Mesh, middles, nested_boxes, write_athenak, write_athenapp
from conftest import SOURCE, read, shares_of_intensity
from smooth_flow import CONFIG, GAMMA, SPIN, accretion_rate, cartesian_flow, spherical_flow, spherical_position
from tiny_dumps import write_iharm, write_refined_kharma

REFERENCE = SOURCE / "tests/data/reference"
GIVEN = [f"black_hole.spin={SPIN}", f"plasma.adiabatic_index={GAMMA}"]
SLOW = ["light=slow", "frames={times: 16, max_delay: 16}", "camera.pixels=8"]


def image_of(work, source, *settings, status=0):
    (work / "run.yaml").write_text(CONFIG)
    done = work.render(f"input={source}", *settings, "--overwrite", config="run.yaml", status=status)
    return work.frames() if status == 0 else done.stderr


def near_equator(level, low, high):
    return level == 0 and low[0] < 0.7 and abs(low[1] + high[1] - 1) < 0.6


def write_uniform(path):
    cells, start, end = (96, 64, 64), [np.log(1.3), 0, 0], [np.log(13), np.pi, 2 * np.pi]
    x1, theta, phi = (
        each.T for each in middles([np.linspace(*ends, n + 1) for *ends, n in zip(start, end, cells, strict=True)])
    )
    values = spherical_flow(np.exp(x1), theta, phi)
    values[[2, 5]] /= np.exp(x1)
    header = {"metric": "EKS", "geom/eks/a": SPIN}
    for axis, (low, high, n) in enumerate(zip(start, end, cells, strict=True), 1):
        header |= {f"n{axis}": n, f"geom/startx{axis}": low, f"geom/dx{axis}": (high - low) / n}
    return write_iharm(path, header, primitives=values)


MESHES = {
    "cartesian": lambda work: write_athenak(work / "run.bin", nested_boxes(3, (16, 12, 10))),
    "spherical": lambda work: write_athenapp(work / "run.athdf", Mesh((48, 32, 32), (16, 8, 16), near_equator)),
    "stretched": lambda work: write_athenapp(
        work / "run.athdf",
        Mesh((48, 32, 32), (12, 8, 8), near_equator),
        radius=lambda x: 1.3 + 3 * x + 9 * x**2,
        theta=lambda x: np.pi * x + 0.25 * np.sin(2 * np.pi * x),
    ),
    "kharma": lambda work: write_refined_kharma(work / "run.phdf", Mesh((48, 32, 32), (16, 8, 16), near_equator)),
}


@pytest.mark.parametrize(("quality", "limits"), [("standard", (1e-3, 5e-3)), ("reference", (2e-4, 1e-3))])
@pytest.mark.parametrize("name", ["athenak", "athenapp"])
def test_real_dumps_give_their_converged_images(work, device, name, quality, limits):
    work.render(device, f"quality={quality}", "output=out", "pictures=false", config=REFERENCE / f"{name}.yaml")
    errors = shares_of_intensity(work.frames()[0][..., :4], read(REFERENCE / f"{name}.h5", "limit")[..., :4])
    assert errors[0] < limits[0]
    assert errors[1:].max() < limits[1]


@pytest.mark.parametrize("name", MESHES)
def test_smooth_flow_has_the_image_of_a_fine_uniform_grid_and_its_own_accretion_rate(work, name):
    def fluxes():
        return [work.column("out/lightcurve.csv", key)[0] for key in ("Edot_code", "Phi_code", "Mdot_r5_Msun_yr")]

    uniform, uniform_fluxes = image_of(work, write_uniform(work / "uniform.h5")), fluxes()
    assert shares_of_intensity(image_of(work, MESHES[name](work), *GIVEN), uniform).max() < 1e-2
    assert fluxes() == pytest.approx(uniform_fluxes, rel=0.02)  # the radii of the spheres differ by up to 2%
    frame = next((work / "out/frames").glob("*.h5"))
    rate = read(frame, "Mdot") * read(frame, "header/units/T_unit") / read(frame, "header/units/M_unit")
    # A spherical grid has it at the first centres outside the horizon, which is at 1.6.
    least, most = sorted(accretion_rate(radius) for radius in (1.6, 1.6 if name == "cartesian" else 1.65))
    assert 0.99 * least < rate < 1.01 * most


@pytest.mark.parametrize("name", ["cartesian", "stretched"])
@pytest.mark.parametrize("r_max", [4, "null"])
def test_tiles_that_rays_touch_in_an_archive_give_the_image_of_the_whole_dump(work, device, name, r_max):
    if name == "cartesian":
        dump = write_athenak(work / "run.bin", nested_boxes(4, (8, 6, 6)), reach=[24, 20, 9])
    else:
        dump = MESHES[name](work)
    work.run("encode", dump, "run.ddc")
    settings = [device, *GIVEN, f"plasma.r_max={r_max}", "camera.fov=5 M", "camera.pixels=8", "camera.offset=[7, 2]"]
    whole = image_of(work, dump, *settings)
    assert whole[..., 0].max() > 0
    assert np.array_equal(image_of(work, "run.ddc", *settings), whole)


def test_several_frequencies_maps_and_captures_give_the_same_light_on_blocks(work, device):
    dump = write_athenak(work / "run.bin", nested_boxes(2))
    plain = image_of(work, dump, device, "camera.pixels=8")[0]
    assert shares_of_intensity(image_of(work, dump, device, "camera.pixels=8", "maps=true")[0], plain).max() < 1e-3
    survey = ["camera.pixels=8", "plasma.r_high=[3, 30]", "output=survey"]
    work.render(f"input={dump}", device, *survey, config="run.yaml")
    assert work.column("survey/survey.csv", "I_Jy")[0] == pytest.approx(work.flux()[0], rel=1e-3)
    work.config("capture", f"input={dump}", device, "camera.pixels=8", "output=rays", config="run.yaml")
    work.run("replay", "rays/capture.h5", "--set", "output=again")
    assert shares_of_intensity(work.frames("again")[0], plain).max() < 2e-3


@pytest.mark.parametrize("deck", ["", "<radiation>\nnlevel = 2"], ids=["plain", "radiative"])
def test_excised_cells_do_not_leak(work, deck):
    spin, radius = 0.99, 1 + np.sqrt(1 - 0.99**2) if deck else 1

    def flow_with(junk):
        def flow(x, y, z):
            return np.where(spherical_position(x, y, z, spin)[0] <= radius, junk, cartesian_flow(x, y, z, spin=spin))

        return flow

    results = []
    for junk in (1e-9, 1e6, np.nan):
        dump = write_athenak(work / "run.bin", nested_boxes(2, (6, 6, 6)), flow=flow_with(junk), spin=spin, deck=deck)
        (work / "run.yaml").write_text(CONFIG)
        assert "not finite" not in work.render(f"input={dump}", "--overwrite", config="run.yaml").stderr
        results.append((work.frames(), work.frames(name="Mdot")))
    assert all(np.array_equal(image, results[0][0]) and rate == results[0][1] for image, rate in results)


def test_plasma_ends_at_the_faces_of_a_cartesian_grid(work):
    def uniform_gas(x, _y, _z):
        return np.array([1e-3, 1e-3, 0, 0, 0, 0.01, 0, 0]).reshape(8, 1, 1, 1) + 0 * x

    # Far from the hole, a ray along z crosses the box's depth.
    camera = "camera={inclination: 0 deg, azimuth: 0 deg, fov: 1 M, pixels: 1, offset: [0, 700], supersample: 1}"
    settings = [camera, "plasma.r_max=null", "frequencies=10 GHz"]
    depths = []
    for depth in (100, 300):
        dump = write_athenak(work / "run.bin", Mesh((8, 8, 8), (4, 4, 4)), reach=[900, 900, depth], flow=uniform_gas)
        image_of(work, dump, *settings)
        depths.append(work.frames(name="tau").item())
    assert depths[1] / depths[0] == pytest.approx(3, rel=0.01)
    assert image_of(work, dump, *settings, "camera.offset=[0, 950]").max() == 0


def test_identical_states_give_the_fast_light_image(work, device):
    for number in range(5):
        write_athenak(
            work / f"run/a.mhd_w_bcc.{number:05}.bin", nested_boxes(2), time=9.0 * number, flow=cartesian_flow
        )
    fast = image_of(work, "run", device, "light=fast", "frames.count=1", "camera.pixels=8")
    errors = shares_of_intensity(image_of(work, "run", device, *SLOW), fast)
    assert errors[0] < 1e-3
    assert errors.max() < 5e-3


def test_flash_arrives_when_its_light_should(work):
    """A blob on the line of sight flashes. Radial light leaves a hole without spin with dt/dr = 1 + 4 / (r - 2)."""
    mesh, distance, flash_tg = nested_boxes(2, (8, 4, 4)), 7.5, 12

    def flow(x, y, z):
        rho = 1e-12 + is_flash * np.exp(-2 * (x - distance) ** 2 - y**2 / 9 - z**2 / 9)
        return np.array([rho, 0.1 * rho, 0 * x, 0 * x, 0 * x, 0 * x, 0 * x, 0.1 * np.sqrt(rho)])

    for number, time in enumerate(np.arange(-6, 26, 0.5)):
        is_flash = time == flash_tg
        write_athenak(work / f"run/a.mhd_w_bcc.{number:05}.bin", mesh, reach=16, time=time, flow=flow, spin=0)
    camera = "camera={inclination: 90 deg, azimuth: 0 deg, fov: 0.1 M, pixels: 1, radius: 100000, supersample: 1}"
    image_of(work, "run", camera, "plasma.mass_unit=1e15", "frames={start: -4, step: 0.25, count: 49, max_delay: 2}")
    times, light = (work.column("out/lightcurve.csv", name) for name in ("time_M", "I_Jy"))
    assert np.average(times, weights=light) == pytest.approx(
        flash_tg - distance - 4 * np.log((distance - 2) / 2), abs=0.15
    )


def test_mesh_that_changes_renders_dump_by_dump_and_is_otherwise_refused_by_name(work, device):
    meshes = [nested_boxes(levels, (4, 4, 4)) for levels in (2, 2, 3, 1)]
    dumps = [write_athenak(work / f"run/a.mhd_w_bcc.{n:05}.bin", mesh, time=20.0 * n) for n, mesh in enumerate(meshes)]
    movie = image_of(work, "run", device, "light=fast", "camera.pixels=8")
    assert all(
        np.array_equal(frame, image_of(work, dump, device, "camera.pixels=8")[0])
        for frame, dump in zip(movie, dumps, strict=True)
    )
    assert image_of(work, "run", "light=fast", "frames.times=[10, 39.9996]").max() > 0
    refusals = [image_of(work, "run", *settings, status=2) for settings in ([], ["light=fast", "frames.times=30"])]
    refusals += [
        work.run(*words, status=2).stderr
        for words in (["encode", "run", "a.ddc"], ["watch", "run", "b.ddc", "--until-idle", 0, "--delete"])
    ]
    assert all("changes in time" in message for message in refusals)
    assert all(dump.exists() for dump in dumps)


def test_large_mesh_is_read_in_slabs_and_only_where_rays_go(work):
    dump = write_athenak(work / "run/a.mhd_w_bcc.00000.bin", nested_boxes(10, (16, 16, 10)), reach=3072)
    write_athenak(work / "ranks/a.mhd_w_bcc.00000.bin", nested_boxes(10, (16, 16, 10)), reach=3072, ranks=3)
    work.run("encode", dump, "run.ddc")
    image = image_of(work, dump)
    assert work.report()["bytes_read"] < 0.3 * dump.stat().st_size
    assert shares_of_intensity(image, image_of(work, write_uniform(work / "uniform.h5"))).max() < 2e-2
    whole = [image_of(work, source, "plasma.r_max=null") for source in (dump, "ranks", "run.ddc")]
    assert np.array_equal(whole[0], whole[1])
    assert np.array_equal(whole[0], whole[2])


@pytest.mark.skipif(
    "SLOWLIGHT_EXTRA_DATA" not in os.environ, reason="SLOWLIGHT_EXTRA_DATA names no folder of real runs"
)
def test_archive_of_a_real_athenak_run_keeps_its_bound_and_its_anchors(work):
    run = Path(os.environ["SLOWLIGHT_EXTRA_DATA"]) / "athena/sequence"
    work.run("encode", run, "run.ddc")
    assert "keep their bound" in work.run("verify", "run.ddc", "--against", run).stdout
    work.run("decode", "run.ddc", "anchors", "--anchors")
    assert [path.read_bytes() == (run / path.name).read_bytes() for path in (work / "anchors").iterdir()] == [True] * 2


def test_refined_archive_in_format_one_keeps_its_bound_renders_and_is_continued(work):
    mesh = Mesh((8, 4, 4), (4, 2, 4), lambda level, low, _: level == 0 and low[0] == low[1] == 0)
    (work / "run").mkdir()
    for number in range(7):
        write_refined_kharma(work / f"run/t.out0.{number:05}.phdf", mesh, float(number))
    shutil.copytree(SOURCE / "tests/data/golden/refined.ddc", work / "run.ddc")
    work.run("verify", "run.ddc", "--against", "run/t.out0.00002.phdf")
    images = [image_of(work, source, "light=fast", "frames.times=2") for source in ("run.ddc", "run")]
    assert 0 < shares_of_intensity(*images).max() < 0.01
    work.run("encode", "run", "run.ddc")
    work.run("verify", "run.ddc", "--against", "run")
