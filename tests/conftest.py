import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

SOURCE = Path(__file__).parents[1]
PROGRAM = Path(os.environ.get("SLOWLIGHT_PROGRAM", SOURCE / "build/slowlight"))
ARCHIVE = SOURCE / "data/m87_mad.ddc"
os.environ["SLOWLIGHT_PYTHON"] = sys.executable  # which has matplotlib, for `score --plot`

# Frames need t = 1856 to 1889, which `dumps` has.
M87 = f"""
input: {ARCHIVE}
black_hole: {{mass: 6.5e9 Msun, distance: 16.9 Mpc}}
plasma: {{mass_unit: 4e25 g, r_high: 40, r_max: 9}}
camera: {{inclination: 150 deg, fov: 80 uas, pixels: 16, supersample: 1}}
frequencies: 230 GHz
frames: {{start: 1872, step: 1, count: 3, max_delay: 16}}
pictures: false
output: out
"""


class Work:
    """A folder with m87.yaml in it, in which the program runs."""

    def __init__(self, path):
        self.path = path
        (path / "m87.yaml").write_text(M87)

    def __truediv__(self, name):
        return self.path / name

    def run(self, *words, status=0, **options):
        done = subprocess.run([PROGRAM, *map(str, words)], cwd=self.path, capture_output=True, text=True, **options)
        assert status in (None, done.returncode), done.stderr
        return done

    def config(self, command, *settings, config="m87.yaml", status=0, **options):
        words = [word for each in settings for word in ([each] if each.startswith("--") else ["--set", each])]
        return self.run(command, config, *words, status=status, **options)

    def render(self, *settings, **options):
        return self.config("render", *settings, **options)

    def compare(self, *settings, **options):
        return self.config("compare", *settings, **options)

    def plot(self, *words, module="plot"):
        """It needs no native code, and so runs from the source."""
        command = [sys.executable, "-m", f"slowlight.{module}", *words]
        environment = {**os.environ, "PYTHONPATH": str(SOURCE / "python")}
        return subprocess.run(command, cwd=self.path, capture_output=True, text=True, env=environment)

    def frames(self, folder="out", name="pol", frequency="*"):
        paths = sorted((self.path / folder / "frames").glob(f"*_{frequency}GHz.h5"))
        assert paths
        return np.array([read(path, name) for path in paths], dtype=np.float64)

    def report(self, folder="out"):
        return json.loads((self.path / folder / "report.json").read_text())

    def budget(self, folder="out"):
        return self.report(folder)["error_budget"][0]

    def flux(self, folder="out"):
        """I, Q, U and V of the first frame, in Jy."""
        return np.array([self.column(f"{folder}/lightcurve.csv", f"{name}_Jy")[0] for name in "IQUV"])

    def table(self, name):
        with (self.path / name).open() as file:
            return list(csv.DictReader(file))

    def column(self, name, key):
        return np.array([float(row[key]) for row in self.table(name)])

    def files(self, folder):
        paths = (
            path for path in (self.path / folder).rglob("*") if path.is_file() and path.parent.name != ".slowlight"
        )
        return {
            path.name: path.read_bytes()
            for path in paths
            if path.name not in ("run.yaml", "report.json", "seconds_per_frame.txt", ".turn", ".lock")
        }


def read(path, name):
    with h5py.File(path) as file:
        return file[name][()]


def shares_of_intensity(image, reference):
    """The L2 errors of I, Q, U and V over the norm of I."""
    squares = ((image - reference)[..., :4] ** 2).reshape(-1, 4).sum(axis=0)
    return np.sqrt(squares / (reference[..., 0] ** 2).sum())


@pytest.fixture
def work(tmp_path):
    return Work(tmp_path)


@pytest.fixture(scope="session")
def dumps(tmp_path_factory):
    """Every third state of the demo's run, as dumps 0.3 M apart."""
    work = Work(tmp_path_factory.mktemp("dumps"))
    work.run("decode", ARCHIVE, "dumps", "--from", 1853, "--to", 1892)
    for number, path in enumerate(sorted((work / "dumps").iterdir())):
        if number % 3:
            path.unlink()
    return work / "dumps"


@pytest.fixture(scope="session", params=["cpu", "cuda"])
def device(request, tmp_path_factory):
    """The setting that chooses each device."""
    setting = f"device={request.param}"
    if request.param == "cuda":
        work = Work(tmp_path_factory.mktemp("device"))
        done = subprocess.run(
            [PROGRAM, "render", "m87.yaml", "--set", setting, "--dry-run"],
            cwd=work.path,
            capture_output=True,
            text=True,
        )
        if "cannot use the device" in done.stderr:
            pytest.skip("there is no usable GPU")
    return setting


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    if "SLOWLIGHT_PYTHON:BOOL=ON" not in (PROGRAM.parent / "CMakeCache.txt").read_text():
        pytest.skip("this build has no Python package")
    folder = tmp_path_factory.mktemp("site")
    subprocess.run(["cmake", "--install", PROGRAM.parent, "--component", "python", "--prefix", folder], check=True)
    return folder
