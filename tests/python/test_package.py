import importlib
import json
import os
import signal
import subprocess
import sys
import threading

import h5py
import numpy as np
import pytest
from athena_dumps import nested_boxes, read_athenak, write_athenak
from conftest import ARCHIVE, SOURCE, read
from test_real_inputs import FORMATS, rewritten_plainly
from tiny_dumps import ring, write_kharma


@pytest.fixture(scope="session")
def slowlight(site):
    sys.path.insert(0, str(site))
    return importlib.import_module("slowlight")


def test_render_and_frames_give_the_arrays_that_the_command_writes(work, slowlight):
    work.render("frequencies=[86 GHz, 230 GHz]", "camera.pixels=[12, 9]", "plasma.mass_unit=null", "plasma.flux=0.5")
    overrides = {
        "frequencies": np.array([86e9, 230e9]),
        "camera.pixels": (12, 9),
        "plasma.mass_unit": None,
        "plasma.flux": 0.5,
    }
    movie = slowlight.render(work / "m87.yaml", {**overrides, "output": work / "unused"})
    written = np.stack([work.frames(frequency=gigahertz) for gigahertz in ("86", "230")], axis=1)
    assert np.array_equal(movie.stokes, written[..., :4])
    assert np.array_equal(movie.faraday_depth, written[..., 4])
    assert np.array_equal(movie.optical_depth[:, 1], work.frames(name="tau", frequency="230"))
    assert movie.times.tolist() == [1872, 1873, 1874]
    assert movie.flux_jy[..., 0].ravel() == pytest.approx(work.column("out/lightcurve.csv", "I_Jy"))
    assert not (work / "unused").exists()
    assert np.array_equal([frame.stokes for frame in slowlight.frames(str(work / "m87.yaml"), overrides)], movie.stokes)


def test_settings_that_give_only_files_are_named(work, slowlight):
    with pytest.warns(UserWarning, match="`maps`, `movie` have no effect in Python"):
        slowlight.render(work / "m87.yaml", {"maps": True, "movie": "gif", "pictures": True, "light": "fast"})


def test_config_may_be_a_mapping_and_its_faults_are_value_errors(slowlight):
    config = {
        "preset": "M87*",
        "input": ARCHIVE,
        "plasma": {"r_high": 40},
        "camera": {"pixels": 8},
        "light": "fast",
        "frames": {"times": 1880},
    }
    assert slowlight.render(config).flux_jy[0, 0, 0] == pytest.approx(0.5, rel=0.005)
    with pytest.raises(slowlight.InputError, match="Did you mean `camera.inclination`"):
        slowlight.render({**config, "thetacam": 17})
    with pytest.raises(ValueError, match="covers t = 1806"):
        slowlight.render(config, {"frames.times": 5})
    with pytest.warns(UserWarning, match="max_delay"):
        slowlight.render(config, {"light": "slow", "frames.max_delay": 1})


def test_other_threads_run_meanwhile_and_ctrl_c_stops_the_work(work, slowlight):
    # The render would take many minutes, and the timer's thread needs the GIL to send its signal.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        slowlight.render(
            work / "m87.yaml",
            {"camera.pixels": 256, "quality": "reference", "frames.step": 0.01, "frames.count": 500, "memory": "2 GiB"},
        )
    signal.signal(signal.SIGINT, before)


def test_archive_gives_any_time_field_and_region(slowlight, work):
    work.run("decode", ARCHIVE, "pair", "--from", 1860, "--to", 1860.2)
    paths = sorted((work / "pair").iterdir())
    times, (first, second) = [read(path, "t") for path in paths], [read(path, "prims") for path in paths]
    archive = slowlight.open_archive(ARCHIVE)
    assert (archive.cells, archive.spin, len(archive.times)) == ((40, 24, 24), 0.5, 1401)
    assert np.array_equal(archive.read(times[0], "rho"), first[..., 0])
    for region in (np.s_[5:30, 11, ::-3], np.s_[-1, 3:, 7], np.s_[30:2:-5, :, 1:20:4]):
        expected = np.moveaxis((0.75 * first + 0.25 * second)[region][..., 5:8], -1, 0)
        np.testing.assert_allclose(
            archive.read(0.75 * times[0] + 0.25 * times[1], "B", region), expected, rtol=1e-5, atol=1e-8
        )
    with pytest.raises(slowlight.InputError, match="covers t = 1806"):
        archive.read(5, "rho")
    with pytest.raises(slowlight.InputError, match="Choose from: rho, u, uvec, B, prims"):
        archive.read(1860, "density")
    with pytest.raises(IndexError):
        archive.read(1860, "rho", np.s_[40, :, :])


def test_field_that_a_dump_lacked_is_refused_at_and_beside_its_time(slowlight, work):
    for time in range(5):
        fields = {} if time == 2 else {"heat": ring(time)[1]}
        write_kharma(work / "dumps" / f"torus.out0.{time:05}.phdf", time=float(time), fields=fields)
    work.run("encode", "dumps", "run.ddc")
    archive = slowlight.open_archive(work / "run.ddc")
    for time in (1, 3, 4):
        np.testing.assert_allclose(archive.read(time, "prims.heat"), ring(time)[1], rtol=3e-3)
    for time in (1.5, 2, 2.5):
        with pytest.raises(slowlight.InputError, match="dump of t = 2 M had none"):
            archive.read(time, "prims.heat")


def test_consecutive_reads_give_each_state_its_own_values(slowlight, work):
    work.run("decode", ARCHIVE, "span", "--from", 1860, "--to", 1863.5)
    archive = slowlight.open_archive(ARCHIVE)
    for path in sorted((work / "span").iterdir()):
        time, primitives = read(path, "t"), read(path, "prims")
        archive.read(time, "rho")[:] = 0  # the caller's array is its own
        assert np.array_equal(archive.read(time, "rho"), primitives[..., 0])
        assert np.array_equal(archive.read(time, "u", np.s_[3:9, :, 2]), primitives[3:9, :, 2, 1])
        assert np.array_equal(archive.read(time, "uvec"), np.moveaxis(primitives[..., 2:5], -1, 0))
        assert np.array_equal(archive.read(time, "u", np.s_[4:10, :, 2]), primitives[4:10, :, 2, 1])


@pytest.mark.parametrize("name", ["fmks_ghost_zones", "mks_refined", "mks_eight_blocks_face_ct"])
def test_archive_hides_blocks_ghost_zones_and_levels(slowlight, work, name):
    with h5py.File(work / "run.phdf", "w") as target, h5py.File(FORMATS / f"{name}.phdf") as source:
        for key in source:
            source.copy(key, target)
        target["extra"] = 2 * source["prims.u"][()]
    work.run("encode", "run.phdf", "run.ddc")
    plain = rewritten_plainly(work / "run.phdf", work / "plain.phdf")
    archive = slowlight.open_archive(work / "run.ddc")
    assert np.array_equal(archive.read(archive.times[0], "uvec"), read(plain, "prims.uvec")[0].transpose(0, 3, 2, 1))
    assert np.array_equal(archive.read(archive.times[0], "extra"), 2 * read(plain, "prims.u")[0].T)
    radius, theta, phi = np.broadcast_arrays(*archive.centres())
    assert radius.shape == archive.cells
    assert (theta.mean(), phi.mean()) == pytest.approx((np.pi / 2, np.pi))


def test_archive_of_a_cartesian_mesh_gives_its_blocks_and_regions_of_its_finest_grid(slowlight, work):
    mesh = nested_boxes(12, (4, 4, 2))
    dump = write_athenak(work / "run.bin", mesh, reach=4096, flow=lambda x, y, z: np.array([x, y, z] * 3)[:8] + 5000)
    work.run("encode", dump, "run.ddc")
    archive = slowlight.open_archive(work / "run.ddc")
    assert (archive.cells, archive.block_cells, archive.is_cartesian) == ((32768, 32768, 16384), (4, 4, 2), True)
    assert archive.levels.tolist() == [level for level, _ in mesh.leaves]
    x, y, z = np.broadcast_arrays(*archive.block_centres())
    assert np.array_equal(archive.read_blocks(0, "dens"), read_athenak(dump)["dens"])
    assert np.array_equal(archive.read_blocks(0, "uvec", np.s_[9:2:-2]), np.array([z, x, y])[:, 9:2:-2] + 5000)
    assert np.array_equal(archive.read_blocks(0, "u", 7), y[7] + 5000)
    middle = np.s_[16380:16388, 16384, 8192]
    assert np.array_equal(archive.read(0, "rho", middle), archive.centres()[0][middle[0], 0, 0] + 5000)
    with pytest.raises(slowlight.InputError, match="read_blocks"):
        archive.read(0, "rho")


def test_archive_of_athenapp_gives_the_internal_energy_if_it_knows_gamma(slowlight, work):
    dump = SOURCE / "tests/data/athena/athenapp_stretched.athdf"
    work.run("encode", dump, "knows.ddc", "--adiabatic-index", 1.5)
    work.run("encode", dump, "lacks.ddc")
    archive = slowlight.open_archive(work / "knows.ddc")
    assert np.array_equal(archive.read_blocks(0.5, "u"), 2 * read(dump, "prim")[1].swapaxes(1, 3))
    assert archive.block_centres()[1][:, 0, :, 0] == pytest.approx(read(dump, "x2v"), abs=1e-6)
    assert np.isnan(archive.spin)
    with pytest.raises(slowlight.InputError, match="adiabatic index"):
        slowlight.open_archive(work / "lacks.ddc").read(0.5, "u")


def test_package_runs_the_command_and_picks_its_code_by_the_processor(site, slowlight, monkeypatch):
    done = subprocess.run([sys.executable, "-m", "slowlight", "--version"], cwd=site, capture_output=True, text=True)
    assert done.stdout.split()[1] in (SOURCE / "CMakeLists.txt").read_text()
    native = importlib.import_module("slowlight._native")
    monkeypatch.setattr(native.Path, "is_dir", lambda _: True)
    for flags, folder in [("sse4_2 avx", "baseline"), ("avx2 fma bmi1 bmi2 f16c movbe abm avx512f", "avx2")]:
        monkeypatch.setattr(native.Path, "read_text", lambda _, flags=flags: f"model : 1\nflags : {flags}\n")
        assert native.folder_name() == folder


def test_score_plots_with_the_python_of_the_package(work, site):
    work.run("decode", ARCHIVE, "dumps", "--from", 1853, "--to", 1854)
    work.run("encode", "dumps", "run.ddc")
    command = [sys.executable, "-m", "slowlight", "score", "dumps", "run.ddc", "--plot", "plot.svg"]
    environment = {name: value for name, value in os.environ.items() if name != "SLOWLIGHT_PYTHON"}
    subprocess.run(command, cwd=work.path, env=environment | {"PYTHONPATH": str(site), "PATH": ""}, check=True)
    assert "of 1 windows" in (work / "plot.svg").read_text()


def test_measures_of_arrays_and_of_files_are_those_that_render_writes(work, slowlight):
    work.render("frequencies=[86 GHz, 230 GHz]", "blur=15 uas", "camera.offset=[1, 0]")
    movie = slowlight.render(work / "m87.yaml", {"frequencies": [86e9, 230e9], "camera.offset": [1, 0]})
    written = json.loads((work / "out/measures.json").read_text())["frequencies"][1]["frames"]
    for found in (slowlight.measure(movie, blur=15)[1], slowlight.measure(work / "out")[1]):
        for name in ("m_mean", "beta2_phase_deg", "major_fwhm_uas", "RM_rad_m2", "phi_BH", "jet_power_erg_s"):
            assert found.frames[name] == pytest.approx(written[name], rel=1e-4)
        stored = read(work / "out/measures.h5", "230GHz/spectral_index")
        assert found.maps["spectral_index"] == pytest.approx(stored, rel=1e-4, nan_ok=True)
        assert np.isnan(found.movie["M3"])
    frame = next(slowlight.frames(work / "m87.yaml"))
    assert slowlight.measure(frame)[0].mean["I_Jy"] == pytest.approx(written["I_Jy"][0], rel=1e-3)
    with pytest.raises(slowlight.InputError, match="blur"):
        slowlight.measure(frame, blur=-1)
