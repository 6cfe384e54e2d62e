import shutil
import signal
import subprocess
import time

import h5py
from conftest import PROGRAM


def test_killed_run_resumes_to_the_same_bits(work):
    settings = ["light=fast", "frames={start: 1820, step: 3, count: 24}", "camera.pixels=48", "pictures=true"]
    work.render(*settings, "output=whole")
    words = [word for setting in settings for word in ("--set", setting)]
    with subprocess.Popen([PROGRAM, "render", "m87.yaml", *words], cwd=work.path, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None and not (work / "out/frames/frame_00002_230GHz.h5").exists():
            time.sleep(0.002)
        run.send_signal(signal.SIGKILL)
    first = work / "out/frames/frame_00000_230GHz.h5"
    written = first.stat().st_mtime_ns
    assert "Resuming" in work.render(*settings).stderr
    assert first.stat().st_mtime_ns == written
    assert work.files("out") == work.files("whole")


def test_missing_and_damaged_frames_of_slow_light_are_made_again(work):
    settings = ["frames.count=5", "frequencies=[86 GHz, 230 GHz]"]
    work.render(*settings)
    whole = work.files("out")
    (work / "out/frames/frame_00001_86GHz.h5").unlink()
    damaged = work / "out/frames/frame_00003_230GHz.h5"
    damaged.write_bytes(damaged.read_bytes()[:-100])
    assert "3 of the 5 frames are there" in work.render(*settings).stderr
    assert work.files("out") == whole


def test_frames_of_a_dump_that_has_changed_are_not_kept(work, dumps):
    (work / "dumps").mkdir()
    copies = [shutil.copy(path, work / "dumps") for path in sorted(dumps.iterdir())[:2]]
    settings = ["input=dumps", "light=fast", "frames=null"]
    work.render(*settings)
    before = work.frames(name="Ftot")
    with h5py.File(copies[1], "r+") as file:
        file["prims"][..., :2] *= 2
    assert "1 of the 2 frames are there" in work.render(*settings).stderr
    after = work.frames(name="Ftot")
    assert after[0] == before[0]
    assert after[1] > 1.5 * before[1]


def test_other_settings_are_refused_and_overwriting_spares_other_files(work):
    work.render("fits=true")
    whole = work.files("out")
    for setting in ["plasma.r_high=41", "maps=true", "frames.count=2", "camera.supersample=2", "quality=draft"]:
        assert "other settings" in work.render(setting, status=2).stderr
    assert work.files("out") == whole
    (work / "out/frames/frame_notes.txt").write_text("mine")
    work.render("frames.count=1", "--overwrite")
    assert set(work.files("out")) == {
        "frame_00000_230GHz.h5",
        "frame_notes.txt",
        "lightcurve.csv",
        "measures.json",
        "measures.h5",
    }
