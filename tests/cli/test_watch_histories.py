"""Random histories of a simulation, its user and their machine, played against `watch --delete`.

SLOWLIGHT_HISTORIES sets how many are played. The seed fixes the events; the watcher runs beside them in real time.
"""

import io
import os
import random
import shutil
import subprocess
import time

import h5py
import numpy as np
import pytest
from conftest import PROGRAM

HISTORIES = int(os.environ.get("SLOWLIGHT_HISTORIES", "40"))
FAULT_INJECTOR = PROGRAM.parent / "tests/libfault_injector.so"
CELLS = (8, 8, 4)
BOUND = 0.003
GOP = 4


def fluid(branch, number):
    """[r, theta, phi, primitive]. Each branch of the history has its own density, and each state its own phase."""
    r, theta, phi = np.meshgrid(*(np.arange(n) for n in CELLS), indexing="ij")
    wave = 1 + 0.3 * np.sin(0.1 * number + r + 2 * theta + 3 * phi)
    return np.stack([1.5**branch * wave, *(wave * scale for scale in (1, 0.1, 0.1, 0.1, 2, 2, 2))], -1).astype("f4")


def begin_dump(target, number):
    """An iharm dump whose values are yet to come, with their space allocated as parallel HDF5 does."""
    file = h5py.File(target, "w")
    header = {"metric": np.array("MKS", "S20"), "gam": 1.4, "geom/mks/a": 0.5, "geom/mks/hslope": 0.3}
    for axis, (cells, start, length) in enumerate(zip(CELLS, (0.5, 0, 0), (2, 1, 2 * np.pi), strict=True), 1):
        header |= {f"n{axis}": cells, f"geom/startx{axis}": start, f"geom/dx{axis}": length / cells}
    for name, value in header.items():
        file["header/" + name] = value
    file["t"] = 0.1 * number
    early = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    early.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
    file.create_dataset("prims", (*CELLS, 8), "f4", dcpl=early)
    return file


def dump_bytes(number, values):
    image = io.BytesIO()
    with begin_dump(image, number) as file:
        file["prims"][...] = values
    return image.getvalue()


def state_in(path, tolerance):
    """The (branch, number) whose fluid a dump has, or None."""
    try:
        with h5py.File(path, locking=False) as file:
            number, values = round(10 * file["t"][()]), file["prims"][...]
    except (OSError, KeyError):
        return None
    with np.errstate(all="ignore"):
        branch = np.log(values[0, 0, 0, 0] / fluid(0, number)[0, 0, 0, 0]) / np.log(1.5)
    if not np.isfinite(branch):
        return None
    truth = fluid(round(branch), number)
    # A vector's bound is on its weighted length, which on this grid is at most 100 of its weakest component.
    bounds = tolerance * np.array([1, 1, *[100] * 6])
    return (round(branch), number) if (np.abs(values - truth) <= bounds * truth).all() else None


class World:
    def __init__(self, work, seed):
        self.work, self.random = work, random.Random(seed)
        self.dumps = work / "dumps"
        self.dumps.mkdir()
        self.lineages = [[]]  # of each branch: the (branch, number) of its states
        self.owed = set()  # the states that were complete, and that the simulation has not itself overwritten
        self.copies = {}
        self.archives = ["run0.ddc"]
        self.watcher = self.old_manifest = self.finish_writing = None

    # The simulation

    def next_path(self):
        path = self.dumps / f"dump_{len(self.lineages[-1]):08}.h5"
        self.owed.discard(state_in(path, 0))
        return path

    def next_state(self):
        return len(self.lineages) - 1, len(self.lineages[-1])

    def complete(self, state):
        self.lineages[-1].append(state)
        self.owed.add(state)

    def resume(self):
        finish, self.finish_writing = self.finish_writing, None
        if finish:
            finish()

    def write(self):
        self.resume()
        for _ in range(self.random.randint(1, 5)):
            path, state = self.next_path(), self.next_state()
            target = self.random.choice([path, self.dumps / ".draft"])
            target.write_bytes(dump_bytes(state[1], fluid(*state)))
            if target != path:
                target.rename(path)
            self.complete(state)

    def stall(self):
        """Leaves a dump open, flushed and readable, with no field yet."""
        self.resume()
        path, state = self.next_path(), self.next_state()
        values = fluid(*state)
        unfinished = values * (np.arange(8) < 5)
        if self.random.random() < 0.5:
            file = begin_dump(path, state[1])
            file["prims"][...] = unfinished
            file.flush()
        else:  # MPI-IO leaves no mark in the file
            file = path.open("wb", buffering=0)
            file.write(dump_bytes(state[1], unfinished))

        def finish():
            if isinstance(file, h5py.File):
                file["prims"][...] = values
            else:
                os.pwrite(file.fileno(), dump_bytes(state[1], values), 0)
            file.close()
            self.complete(state)

        self.finish_writing = finish
        time.sleep(self.random.choice([0, 0.05, 0.2]))

    def crash(self):
        """The job dies inside a dump. The next one writes it again."""
        self.resume()
        path, state = self.next_path(), self.next_state()
        with begin_dump(self.work / "dying.h5", state[1]) as file:
            if self.random.random() < 0.5:
                file.flush()
            remains = (self.work / "dying.h5").read_bytes()
        path.write_bytes(remains[: self.random.choice([len(remains), len(remains) // 2, 0])])

    def restart(self):
        """From an earlier state, either to repeat its history or with other physics."""
        self.resume()
        lineage = self.lineages[-1]
        kept = self.random.randint(min(2, len(lineage)), len(lineage))
        if self.random.random() < 0.6:
            self.lineages.append(lineage[:kept])
            return
        for state in lineage[kept:]:
            (self.dumps / f"dump_{state[1]:08}.h5").write_bytes(dump_bytes(state[1], fluid(*state)))
            self.owed.add(state)

    # The user

    def copy(self):
        if self.lineages[-1]:
            state = self.random.choice(self.lineages[-1])
            name = self.random.choice(["dump_{:08}_keep.h5", "best{}.h5", "dump_{:08} (copy).h5"]).format(state[1])
            self.copies[self.dumps / name] = dump_bytes(state[1], fluid(*state))
            (self.dumps / name).write_bytes(self.copies[self.dumps / name])

    def start(self, archive, *more, fault=None):
        words = [PROGRAM, "watch", "dumps", archive, "--delete", "--gop", str(GOP), "--poll", "0.01", "--threads", "1"]
        faults = {"LD_PRELOAD": str(FAULT_INJECTOR), "FAULT": fault, "FAULT_AT": str(self.random.randint(1, 90))}
        return subprocess.Popen(
            [*words, *more],
            cwd=self.work.path,
            env={**os.environ, **(faults if fault else {})},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def follow_advice(self):
        """Reads why the watcher has ended, and does what it says."""
        said = self.watcher.communicate()[0]
        status, self.watcher = self.watcher.returncode, None
        assert status in (0, 2, -9), said
        error = said.partition("error:")[2]
        if "slowlight repair" in error:
            self.work.run("repair", self.archives[-1])
        elif "name a new archive" in error or "both have t" in error:
            self.archives.append(f"run{len(self.archives)}.ddc")
            self.old_manifest = None
            self.put_away_abandoned_states()
        else:
            causes = ("No space left", "killed in mid-write", "truncated", "HDF5 could not", "two histories")
            assert not error or any(cause in error for cause in causes), said
        return status

    def put_away_abandoned_states(self):
        """Those that the user knows to be of a branch that was given up."""
        (self.work / "aside").mkdir(exist_ok=True)
        for path in sorted(self.dumps.glob("*.h5")):
            state = state_in(path, 0)
            if state and state not in self.lineages[-1] and state != self.next_state():
                self.copies.pop(path, None)
                path.rename(self.work / "aside" / f"{len(self.archives)}-{state}-{path.name}")

    def tend_watcher(self):
        if self.watcher and self.watcher.poll() is not None:
            self.follow_advice()
        if not self.watcher:
            self.watcher = self.start(self.archives[-1], fault=self.random.choice([None, None, "kill", "full"]))
        time.sleep(self.random.choice([0.02, 0.05, 0.15]))

    def kill_watcher(self):
        if self.watcher:
            self.watcher.kill()
            self.follow_advice()

    def second_watcher(self):
        self.kill_watcher()
        self.watcher = self.start(self.archives[-1])
        if "Watching" in (line := self.watcher.stdout.readline()):
            self.watcher.send_signal(subprocess.signal.SIGSTOP)
            os.waitid(os.P_PID, self.watcher.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            if self.holds_folder():
                assert "another slowlight is watching" in self.start("rival.ddc", "--until-idle", "0").communicate()[0]
            self.watcher.send_signal(subprocess.signal.SIGCONT)
        elif "error" in line:  # the next watcher will say it again
            self.watcher.communicate()
            self.watcher = None

    def holds_folder(self):
        with open("/proc/locks") as locks:
            return any(f" {self.watcher.pid} " in lock and f":{self.dumps.stat().st_ino} " in lock for lock in locks)

    def disturb_manifest(self):
        archive = self.work / self.archives[-1]
        manifest = archive / "manifest.json"
        if not manifest.exists():
            return
        action = self.random.choice(["save", "save", "restore", "lose", "lose both", "damage"])
        if action == "save":
            self.old_manifest = manifest.read_bytes()
        elif action == "restore" and self.old_manifest:
            manifest.write_bytes(self.old_manifest)
        elif action == "damage":
            manifest.write_bytes(manifest.read_bytes()[:-40])
        else:
            manifest.unlink()
            if action == "lose both":
                (archive / ".first-manifest.json").unlink(missing_ok=True)

    def play(self):
        weights = {
            self.write: 8,
            self.tend_watcher: 8,
            self.stall: 2,
            self.crash: 1,
            self.restart: 1,
            self.copy: 1,
            self.kill_watcher: 1,
            self.second_watcher: 1,
            self.disturb_manifest: 3,
        }
        try:
            self.write()
            for event in self.random.choices(list(weights), list(weights.values()), k=30):
                event()
            self.write()
        finally:
            self.kill_watcher()
        for _ in range(4):
            self.watcher = self.start(self.archives[-1], "--until-idle", "0")
            if self.follow_advice() == 0:
                break

    def archived_states(self, archive):
        if not any((self.work / archive).glob("*.anchor")):
            return set()
        if self.work.run("verify", archive, status=None).returncode != 0:
            self.work.run("repair", archive)
            self.work.run("verify", archive)
        shutil.rmtree(self.work / "back", ignore_errors=True)
        self.work.run("decode", archive, "back", "--threads", 1)
        return {state_in(path, BOUND) for path in (self.work / "back").iterdir()}


@pytest.mark.parametrize("seed", range(HISTORIES))
def test_no_complete_state_is_lost_and_no_archive_mixes_two_histories(work, seed):
    world = World(work, seed)
    world.play()
    found = {state_in(path, 0) for folder in ("dumps", "aside") for path in (work / folder).glob("*.h5")}
    for archive in world.archives:
        states = world.archived_states(archive)
        assert any(states <= set(lineage) for lineage in world.lineages), (archive, states)
        found |= states
    assert world.owed <= found
    assert {path: path.read_bytes() for path in world.copies} == world.copies
    assert not (work / "rival.ddc").exists()
