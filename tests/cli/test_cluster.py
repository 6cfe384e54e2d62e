import fcntl
import json
import os
import re
import shutil
import subprocess
import termios

import h5py
import pytest
from conftest import ARCHIVE, PROGRAM, SOURCE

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


def srun_task(index, count, **more):
    """The environment that srun(1) gives a task."""
    names = {"JOB_ID": 7, "STEP_ID": 0, "NTASKS": count, "STEP_NUM_TASKS": count, "PROCID": index, **more}
    return {**os.environ, **{f"SLURM_{name}": str(value) for name, value in names.items()}}


@pytest.fixture(params=["ranks", "shards", "srun"])
def team(request, work):
    """Runs a command in three processes at once."""
    if request.param == "ranks":
        ranks = request.getfixturevalue("ranks")
        return lambda *words: ranks(3, *words)

    def start(index, words):
        if request.param == "srun":
            return subprocess.Popen([PROGRAM, *map(str, words)], cwd=work.path, env=srun_task(index, 3))
        return subprocess.Popen([PROGRAM, *map(str, words), "--shard", f"{index + 1}/3"], cwd=work.path)

    def run(*words):
        shards = [start(index, words) for index in (2, 0, 1)]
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


@pytest.mark.parametrize(
    ("environment", "frames"),
    [
        (srun_task(2, 3), [2]),
        ({**srun_task(1, 3), "PMI_RANK": "1", "PMI_SIZE": "3"}, [1]),
        ({**srun_task(1, 3), "PMIX_RANK": "1"}, [1]),
        ({**srun_task(0, 2), "PMI_RANK": "2", "PMI_SIZE": "3", "MPI_LOCALNRANKS": "2"}, [2]),  # MPICH's mpirun
        (srun_task(0, 1, NTASKS=3), [0, 1, 2]),
        (srun_task(0, 3, STEP_TASKS_PER_NODE=3, GTIDS=0), [0, 1, 2]),  # a batch script, submitted from a step
        (srun_task(0, 3, STEP_ID=4294967290), [0, 1, 2]),  # the shell of salloc
        ({**os.environ, "SLURM_JOB_ID": "7", "SLURM_NTASKS": "3", "SLURM_PROCID": "0"}, [0, 1, 2]),  # a batch script
    ],
)
def test_only_tasks_of_one_step_share_the_frames(work, environment, frames):
    work.render(env=environment)
    assert sorted(path.name for path in stamps(work, "out")) == [f"frame_0000{n}_230GHz.h5" for n in frames]


def test_command_typed_into_the_shell_of_a_step_runs_alone(work):
    environment = {**srun_task(0, 3, PTY_PORT=1), "PMI_RANK": "0", "PMI_SIZE": "3"}
    work.render("output=nested", env=environment, start_new_session=True)
    assert len(stamps(work, "nested")) == 1
    leader, terminal = os.openpty()
    work.render(
        env=environment, stdin=terminal, start_new_session=True, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    )
    os.close(leader)
    os.close(terminal)
    assert len(stamps(work, "out")) == 3


@pytest.mark.parametrize("survey", [[], ["plasma.r_high=[10, 40]"]])
def test_tasks_of_a_step_overwrite_once(work, survey):
    work.render("plasma.r_high=1", "frames.count=4")
    work.render(*survey, "output=alone")
    for step in (0, 1):
        earlier = stamps(work, "out")
        for index in (1, 0):
            work.render(*survey, "--overwrite", env=srun_task(index, 2, STEP_ID=step))
        assert work.files("out") == work.files("alone")
        assert not earlier.items() & stamps(work, "out").items()


def test_named_shard_takes_the_place_of_the_task_number(work):
    work.render("--shard=1/1", env=srun_task(1, 3))
    assert len(work.table("out/lightcurve.csv")) == 3


def test_threads_follow_the_affinity_mask_and_the_tasks_on_the_node(work):
    cores = sorted(os.sched_getaffinity(0))

    def threads(environment, mask=cores):
        environment = {name: value for name, value in environment.items() if name != "OMP_NUM_THREADS"}
        done = work.render("--dry-run", "device=cpu", env=environment, preexec_fn=lambda: os.sched_setaffinity(0, mask))
        return int(re.search(r"CPU, (\d+) thread", done.stdout + done.stderr)[1])

    if threads(os.environ) < 2:
        pytest.skip("there is only one core")
    assert threads(os.environ, cores[:1]) == 1
    assert threads(srun_task(0, 2, CPUS_PER_TASK=8), cores[:1]) == 1
    assert threads(srun_task(0, 2, CPUS_PER_TASK=1)) == 1
    assert threads(srun_task(3, 5, STEP_TASKS_PER_NODE="2(x2),1", NODEID=1, LOCALID=1, CPUS_ON_NODE=2)) == 1
    assert threads(srun_task(4, 5, STEP_TASKS_PER_NODE="2(x2),1", NODEID=2, LOCALID=0, CPUS_ON_NODE=2)) == 2


def test_shards_are_not_joined_if_a_restart_has_rewritten_the_dumps_of_one(work):
    work.run("decode", ARCHIVE, "run", "--from", 1853, "--to", 1854.3)
    words = ("encode", "run", "run.ddc", "--gop", 3, "--shard")
    work.run(*words, "2/2")
    rewritten = sorted((work / "run").iterdir())[-2]
    with h5py.File(rewritten, "r+") as file:
        file["prims"][..., 0] *= 2
    assert rewritten.name in work.run(*words, "1/2", status=2).stderr
