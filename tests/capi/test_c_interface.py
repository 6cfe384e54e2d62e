import ctypes
import subprocess

import h5py
import numpy as np
import pytest
from conftest import PROGRAM, SOURCE, read

NAMES = ["spin", "hslope", "mks_smooth", "poly_xt", "poly_alpha", "fmks_zero_point", "lin_frac", "smoothness"]


class Grid(ctypes.Structure):
    _fields_ = [
        ("coordinates", ctypes.c_char_p),
        *((name, ctypes.c_double) for name in NAMES),
        ("cells", ctypes.c_int * 3),
        ("start", ctypes.c_double * 3),
        ("step", ctypes.c_double * 3),
        ("gamma", ctypes.c_double),
    ]


@pytest.fixture(scope="module")
def library():
    library = ctypes.CDLL(str(PROGRAM.parent / "capi/libslowlight.so"))
    library.slowlight_open.restype = ctypes.c_void_p
    library.slowlight_append.argtypes = [ctypes.c_void_p, ctypes.c_double, ctypes.c_void_p]
    library.slowlight_close.argtypes = [ctypes.c_void_p]
    library.slowlight_error.restype = ctypes.c_char_p
    return library


def grid_of(dump):
    with h5py.File(dump) as file:
        geometry = file["header/geom"]
        shape = next(group for group in geometry.values() if isinstance(group, h5py.Group))
        start, step = (tuple(geometry[f"{key}{axis}"][()] for axis in "123") for key in ("startx", "dx"))
        values = [shape[key][()] for key in ("a", "hslope", "mks_smooth", "poly_xt", "poly_alpha")]
        return Grid(b"fmks", *values, start[0], 0, 0, file["prims"].shape[:3], start, step, file["header/gam"][()])


def test_states_from_memory_decode_to_the_values_of_those_from_files(work, library, dumps):
    paths = sorted(dumps.iterdir())[:38]
    (work / "some").mkdir()
    writer = library.slowlight_open(bytes(work / "live.ddc"), ctypes.byref(grid_of(paths[0])), None)
    for path in paths:
        (work / "some" / path.name).symlink_to(path)
        primitives = np.ascontiguousarray(read(path, "prims").T)
        assert library.slowlight_append(writer, read(path, "t"), primitives.ctypes.data) == 0, library.slowlight_error()
    assert library.slowlight_append(writer, 0, primitives.ctypes.data) != 0
    assert b"only grows forwards" in library.slowlight_error()
    assert library.slowlight_close(writer) == 0

    work.run("encode", "some", "files.ddc")
    for name in ("live", "files"):
        work.run("decode", f"{name}.ddc", name)
    for live, filed in zip(sorted((work / "live").iterdir()), sorted((work / "files").iterdir()), strict=True):
        fields = [read(live, f"prims.{name}").reshape(-1, 24, 24, 40) for name in ("rho", "u", "uvec", "B")]
        assert np.array_equal(np.concatenate(fields), read(filed, "prims").T)


def test_close_reports_the_states_that_a_failure_dropped(work, library, dumps):
    paths = sorted(dumps.iterdir())[:26]
    writer = library.slowlight_open(bytes(work / "live.ddc"), ctypes.byref(grid_of(paths[0])), None)
    (work / "live.ddc/000000.group.partial").mkdir()  # so that the file cannot be made
    primitives = np.ascontiguousarray(read(paths[0], "prims").T)
    statuses = [library.slowlight_append(writer, time, primitives.ctypes.data) for time in range(26)]
    assert statuses == [0] * 25 + [1]
    assert library.slowlight_close(writer) != 0
    assert b"dropped 25 states, from t = 1 to 25 M" in library.slowlight_error()


def test_bad_grids_are_refused_with_their_cause(work, library):
    for grid, cause in [(Grid(b"cartesian"), b"Choose from eks"), (Grid(b"mks"), b"is empty")]:
        assert not library.slowlight_open(bytes(work / "run.ddc"), ctypes.byref(grid), None)
        assert cause in library.slowlight_error()
    assert not (work / "run.ddc").exists()


def test_example_builds_against_an_installation_and_continues_its_archive(work):
    def run(*words):
        subprocess.run(words, cwd=work.path, check=True, stdout=subprocess.DEVNULL)

    run("cmake", "--install", PROGRAM.parent, "--prefix", work / "prefix")
    run(
        "cmake",
        "-S",
        SOURCE / "capi/example",
        "-B",
        "example",
        "-G",
        "Ninja",
        f"-DCMAKE_PREFIX_PATH={work / 'prefix'}",
        "-DCMAKE_C_FLAGS=-Wall -Wextra -Werror",
    )
    run("cmake", "--build", "example")
    run("example/spiral", "whole.ddc", "8")
    run("example/spiral", "restarted.ddc", "5")
    run("example/spiral", "restarted.ddc", "8")
    assert work.files("restarted.ddc") == work.files("whole.ddc")
    run("prefix/bin/slowlight", "verify", "whole.ddc")
    run(
        "prefix/bin/slowlight",
        "render",
        "prefix/share/slowlight/configs/m87_snapshot.yaml",
        "--set",
        "input=whole.ddc",
        "--set",
        "frames.times=4",
        "--set",
        "camera.pixels=8",
        "--set",
        "output=out",
    )
    assert work.frames()[..., 0].max() > 0
