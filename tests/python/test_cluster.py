import json
import os
import shutil
import subprocess

import pytest
from conftest import PROGRAM, SOURCE

MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n"]
FITTED = ["plasma.mass_unit=null", "plasma.flux=0.5 Jy", "frames.count=5"]


def sets(*settings):
    return [word for setting in settings for word in ("--set", setting)]


@pytest.fixture
def ranks(work):
    if not shutil.which("mpirun") or "SLOWLIGHT_MPI:BOOL=ON" not in (PROGRAM.parent / "CMakeCache.txt").read_text():
        pytest.skip("this build has no MPI")

    def run(count, *words, status=0):
        done = subprocess.run(
            [*MPIRUN, str(count), PROGRAM, *map(str, words)], cwd=work.path, capture_output=True, text=True, timeout=200
        )
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(params=["ranks", "shards"])
def team(request, work):
    """Runs a command in three processes at once."""
    if request.param == "ranks":
        ranks = request.getfixturevalue("ranks")
        return lambda *words: ranks(3, *words)

    def run(*words):
        shards = [
            subprocess.Popen([PROGRAM, *map(str, words), "--shard", f"{number}/3"], cwd=work.path)
            for number in (3, 1, 2)
        ]
        assert [shard.wait() for shard in shards] == [0, 0, 0]

    return run


def stamps(work, folder):
    return {path: path.stat().st_mtime_ns for path in (work / folder).rglob("frame_*.h5")}


def test_team_renders_the_bits_of_one_process_and_makes_up_for_a_lost_member(work, team):
    settings = [*FITTED, "pictures=true", "plasma.r_high=[10, 40]"]
    work.render(*settings, "output=alone")
    team("render", "m87.yaml", *sets(*settings))
    for model in ("r_high=10", "r_high=40"):
        assert work.files(f"out/{model}") == work.files(f"alone/{model}")
    assert work.table("out/survey.csv") == work.table("alone/survey.csv")

    for frame in (1, 2):
        (work / f"out/r_high=40/frames/frame_0000{frame}_230GHz.h5").unlink()
    kept = stamps(work, "out")
    team("render", "m87.yaml", *sets(*settings))
    assert kept.items() < stamps(work, "out").items()
    assert work.files("out/r_high=40") == work.files("alone/r_high=40")


def test_team_compares_as_one_process_does_and_makes_up_for_a_lost_member(work, team, dumps):
    def errors(folder):
        model = json.loads((work / folder / "comparison/comparison.json").read_text())["models"][0]
        return [variant["errors"] for variant in model["variants"]]

    settings = [
        *FITTED,
        "frames.step=0.5",
        f"input={dumps}",
        "compare={cadences: 1.5, profile: adaptive, fast_light: true}",
    ]
    work.compare(*settings, "output=alone")
    team("compare", "m87.yaml", *sets(*settings))
    assert errors("out") == errors("alone")
    (work / "out/comparison/m87/cadence_1.5M/frames/frame_00003_230GHz.h5").unlink()
    kept = stamps(work, "out")
    team("compare", "m87.yaml", *sets(*settings))
    assert kept.items() < stamps(work, "out").items()
    assert errors("out") == errors("alone")


@pytest.mark.parametrize("profile", ["adaptive", "paper"])
def test_team_encodes_the_bytes_of_one_process(work, team, dumps, profile):
    work.run("encode", dumps, "alone.ddc", "--profile", profile, "--gop", 32)
    team("encode", dumps, "run.ddc", "--profile", profile, "--gop", 32)
    assert work.files("run.ddc") == work.files("alone.ddc")
    assert not (work / "run.ddc/shards").exists()


def test_encoding_after_a_lost_shard_does_only_what_is_missing(work, dumps):
    work.run("encode", dumps, "alone.ddc")
    assert "shard 2/2 has not yet" in work.run("encode", dumps, "run.ddc", "--shard", "1/2").stderr
    assert "already has 76 of the 76" in work.run("encode", dumps, "run.ddc", "--shard", "1/2").stderr
    work.run("encode", dumps, "run.ddc", "--shard", "2/2")
    assert work.files("run.ddc") == work.files("alone.ddc")


def test_shard_leaves_the_light_curve_to_the_last_and_refuses_what_is_unsafe(work):
    assert "This shard is done" in work.render("--shard=2/2").stderr
    assert set(work.files("out")) == {"frame_00001_230GHz.h5", "frame_00002_230GHz.h5"}
    assert "cannot be combined" in work.render("--shard=1/2", "--overwrite", status=2).stderr
    for text in ("0/2", "3/2", "1", "1/2x"):
        assert "Give i/n" in work.render(f"--shard={text}", status=2).stderr


def test_ranks_overwrite_once_and_fail_together(work, ranks):
    work.render("plasma.r_high=1", "frames.count=4")
    assert "other settings" in ranks(2, "render", "m87.yaml", status=2).stderr
    assert ranks(2, "render", "m87.yaml", "--overwrite").stdout.count("Flux:") == 1
    work.render("output=alone")
    assert work.files("out") == work.files("alone")


def test_slurm_script_runs_a_job_array(work):
    for task in ("2", "1"):
        environment = {
            "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}",
            "SLURM_ARRAY_TASK_ID": task,
            "SLURM_ARRAY_TASK_MAX": "2",
        }
        subprocess.run(
            [SOURCE / "configs/slurm.sh", "m87.yaml"], cwd=work.path, env={**os.environ, **environment}, check=True
        )
    assert len(work.table("out/lightcurve.csv")) == 3
