import os
import re
import resource
import shutil
import signal
import subprocess
import time

import h5py
import pytest
from conftest import PROGRAM, SOURCE

SEED = SOURCE / "tests/data/sequence/torus.out0.00030.phdf"


def capped(kind, limit):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (limit, limit))}


ONE_GIB = capped(resource.RLIMIT_AS, 2**30)
ON_THE_CPU = ["device=cpu", "threads=2"]


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("camera.pixels=16385", "from 1 to 16384"),
        ("camera.pixels=16384", "Lower `camera.pixels`"),
        ("frames.count=1000001", "from 1 to 1e+06"),
        ("frames={step: 1e-5, max_delay: 16}", "the limit is 1000000"),
        ("frequencies={from: 1 GHz, to: 2 GHz, count: 1025}", "from 2 to 1024"),
    ],
)
def test_settings_past_a_limit_are_refused_in_little_memory(work, setting, words):
    assert words in work.render(setting, *ON_THE_CPU, status=2, **ONE_GIB).stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("# " + "x" * 2**25, "larger than the limit"),
        ("a: " + "[" * 100_000, "not valid YAML"),
        ("a: {b: {c: {d: {e: {f: {g: 1}}}}}}", "nested 4 deep"),
        (
            "".join(
                f"k{n}: &k{n} {{{', '.join(f'{key}: *k{n - 1}' for key in 'abcdefgh' if n)}}}\n" for n in range(30)
            ),
            "1000 keys",
        ),
        ("frames: {times: [" + "1," * 15_000_000 + "]}", "at `times`, the config's lists pass the limit of 1000000"),
        ('{"capture": {"pixels": [' + "[1,1]," * 5_000_000 + "]}}", "pass the limit of 1000000"),
        ("frequencies:\n" + "- 1\n" * 7_000_000, "pass the limit of 1000000"),
        ("{frames: {times: [" + "1," * 1_000_001 + "]}}", "has 1000001 values, but takes 1 to 1000000"),
        ("frames: {times: [" + "x," * 100_000 + "]}", "`x`, which is not a finite number"),
        ("a: &a [" + "1," * 100_000 + "]\n" + "".join(f"k{n}: *a\n" for n in range(900)), "pass the limit"),
        ("a: &a " + "x" * 1_000_000 + "\nb: [" + "*a," * 100_000 + "]", "pass the limit"),
        (f"plasma: {{r_high: {list(range(1, 1001))}}}\nframes: {{times: {list(range(100_000))}}}", "split the survey"),
        (",", "not valid YAML"),
    ],
    ids=[
        "size",
        "brackets",
        "nesting",
        "aliases",
        "times",
        "pairs",
        "dashes",
        "one_more",
        "faults",
        "lists",
        "words",
        "survey",
        "comma",
    ],
)
def test_configs_past_a_limit_are_refused_in_little_memory(work, text, words):
    (work / "m87.yaml").write_text(text)
    assert words in work.render(status=2, **ONE_GIB).stderr


def test_grid_past_the_limit_is_refused_in_little_memory(work):
    with h5py.File(shutil.copyfile(SEED, work / "huge.phdf"), "r+") as file:
        cells = [2048, 1024, 1024]
        file["Info"].attrs.update({"RootGridSize": cells, "MeshBlockSize": cells, "NumMeshBlocks": 1})
        for name, shape in [("Levels", ()), ("Blocks/loc.lx123", (3,))]:
            del file[name]
            file.create_dataset(name, (1, *shape), "i8")
        for name, components in [("rho", ()), ("u", ()), ("uvec", (3,)), ("B", (3,))]:
            del file[f"prims.{name}"]
            file.create_dataset(f"prims.{name}", (1, *components, *cells[::-1]), "f4")
    assert "2^30 in all" in work.render("input=huge.phdf", *ON_THE_CPU, status=2, **ONE_GIB).stderr
    assert "2^30 in all" in work.run("encode", "huge.phdf", "huge.ddc", status=2, **ONE_GIB).stderr


def test_folder_of_many_dumps_is_not_held_open(work, dumps):
    done = work.render(f"input={dumps}", *ON_THE_CPU, **capped(resource.RLIMIT_NOFILE, 24))
    assert "130 states" in done.stderr


def assert_only_whole_frames(work):
    assert not list(work.path.rglob("*.partial"))
    for path in work.path.rglob("frame_*.h5"):
        with h5py.File(path) as file:
            assert file["pol"][()].any()


@pytest.mark.parametrize(("number", "name"), [(signal.SIGINT, "Ctrl-C"), (signal.SIGTERM, "SIGTERM")])
@pytest.mark.parametrize("command", ["render", "capture"])
def test_signal_leaves_no_partial_file_and_gives_a_message(work, number, name, command):
    words = [
        PROGRAM,
        command,
        "m87.yaml",
        "--set",
        "light=fast",
        "--set",
        "frames={start: 1820, step: 0.01, count: 9000}",
    ]
    with subprocess.Popen(
        words,
        cwd=work.path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as run:
        while run.poll() is None and not (work / "out/frames/frame_00001_230GHz.h5").exists():
            time.sleep(0.002)
        run.send_signal(number)
        assert f"Stopped by {name}" in run.communicate()[1]
    assert run.returncode == -number
    assert_only_whole_frames(work)


@pytest.mark.parametrize("command", ["render", "compare", "capture"])
def test_disk_that_fills_at_any_point_leaves_no_partial_file_and_gives_a_message(work, command):
    injector = str(PROGRAM.parent / "tests/libfault_injector.so")
    settings = ["light=fast", "frames.count=2", "camera.pixels=6", "compare.cadences=1", "--overwrite"]
    for operation in range(1, 1000, 3):
        environment = {**os.environ, "LD_PRELOAD": injector, "FAULT": "full", "FAULT_AT": str(operation)}
        done = work.config(command, *settings, status=None, env=environment)
        assert_only_whole_frames(work)
        if done.returncode == 0:
            break
        assert done.returncode == 2, done.stderr
        assert re.search("No space left|Check the disk", done.stderr), done.stderr
    assert 10 < operation < 900


def test_budget_of_a_gpu_covers_the_stacks_of_its_threads(work, device):
    if device != "device=cuda":
        pytest.skip("a CPU's few stacks are in its resident memory")
    # Several layers keep over 2 KB on each thread's stack, and any GPU holds more than 16,000 threads.
    least = []
    for frequencies in ("230 GHz", "[86 GHz, 230 GHz]"):
        refusal = work.render(device, f"frequencies={frequencies}", "memory=1 MiB", "--dry-run", status=2).stderr
        least.append(int(re.search(r"at least (\d+) MiB", refusal)[1]))
    assert least[1] - least[0] > 16


FITTED = ["plasma.mass_unit=null", "plasma.flux=0.5 Jy"]
REFINED = ["light=fast", "frames.count=1", "frequencies=3000 GHz", "camera.supersample=auto"]


@pytest.mark.parametrize(
    ("command", "settings"),
    [
        ("render", REFINED),
        ("render", [*FITTED, "plasma.r_high=[1, 40]", "plasma.r_max=[6, 9]", "frames.count=2", "--check"]),
        ("capture", ["light=fast", "frames.count=1", "camera.pixels=32", "frequencies=5 GHz"]),
        ("capture", [*FITTED, "capture.count=100"]),
        ("compare", [*FITTED, "input={dumps}", "compare.profile=paper", "compare.fast_light=true", "frames.count=1"]),
    ],
    ids=["refined", "survey", "capture", "fitted_capture", "compare"],
)
def test_least_memory_is_named_before_the_work_and_is_enough(work, dumps, command, settings):
    settings = ["device=cpu", "threads=1", *(setting.format(dumps=dumps) for setting in settings)]
    refusal = work.config(command, *settings, "memory=1 MiB", status=2).stderr
    least_mib = int(re.search(r"at least (\d+) MiB", refusal)[1])
    refusal = work.config(command, *settings, f"memory={least_mib - 8} MiB", status=2).stderr
    assert abs(int(re.search(r"at least (\d+) MiB", refusal)[1]) - least_mib) <= 2
    assert "Fitting" not in refusal
    assert not (work / "out").exists() or not work.files("out")
    done = work.config(command, *settings, f"memory={least_mib} MiB")
    assert float(re.search(r"Memory: +([\d.]+) MiB", done.stdout)[1]) <= least_mib
    assert ("Refining" in done.stderr) or REFINED[-1] not in settings


def test_budget_that_cannot_hold_a_frame_is_refused_with_one_that_is_enough(work):
    settings = [
        "device=cpu",
        "light=fast",
        "frames.count=1",
        "camera.pixels=1700",
        "camera.offset=[1e5, 0]",
        "--dry-run",
    ]
    refusal = work.render(*settings, "memory=100 MiB", status=2).stderr
    assert "a frame and its output alone" in refusal
    work.render(*settings, "memory=" + re.search(r"at least (\d+ MiB)", refusal)[1])


def test_low_memory_holds_while_pixels_are_refined(work):
    settings = ["light=fast", "frames.count=1", "frequencies=690 GHz", "camera.supersample=auto", "memory=low"]
    plans = re.findall(r"in at most ([\d.]+) MiB", work.render(*settings).stderr)
    assert len(plans) > 1
    assert max(map(float, plans)) < 1.2 * float(plans[0])
    assert work.report()["peak_host_bytes"] < max(map(float, plans)) * 2**20
