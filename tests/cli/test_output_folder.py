"""No file of the user's in an output folder is lost."""

import shutil

import h5py
import pytest
from conftest import SOURCE, read

QUICK = ["light=fast", "camera.pixels=6", "threads=1"]
FITTED = ["plasma.mass_unit=null", "plasma.flux=0.5 Jy"]
SURVEY = "plasma.r_high=[1, 40]"
FIRST_FRAME = "frames/frame_00000_230GHz.h5"


def put(path, text="mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    return path.read_text()


def everything(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def stamps(folder):
    """They outlast a change of name."""
    return {(path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.rglob("frame_*.h5")}


def copy_dumps(work, dumps, part):
    (work / "dumps").mkdir(exist_ok=True)
    return [shutil.copy2(path, work / "dumps") for path in sorted(dumps.iterdir())[part]]


@pytest.mark.parametrize(
    ("command", "settings", "name"),
    [
        *(("render", [], name) for name in ["report.json", "lightcurve.csv", "run.yaml", "run.yaml.partial"]),
        *(("render", [], name) for name in [FIRST_FRAME, "average_230GHz.h5"]),
        ("render", ["frequencies=[86 GHz, 230 GHz]"], "spectrum.csv"),
        ("render", ["pictures=true"], "pictures/frame_00002_230GHz.png"),
        ("render", ["fits=true"], "average_230GHz.fits"),
        *(("render", [SURVEY], name) for name in ["survey.csv", "report.json", "r_high=40/lightcurve.csv"]),
        ("capture", [], "capture.h5"),
        *(("compare", [], f"comparison/{name}") for name in ["comparison.tex", "comparison.json", "ratios.csv"]),
        ("compare", [], "comparison/m87/reference/lightcurve.csv"),
    ],
)
def test_users_file_in_the_way_is_named_and_replaced_only_if_asked(work, command, settings, name):
    settings = [*QUICK, *settings, "output=.", "compare.cadences=1"]
    path = put(work / name)
    before = everything(work.path)
    assert f"would replace '{path}'" in work.config(command, *settings, status=2).stderr
    assert everything(work.path) == before
    work.config(command, *settings, "--overwrite")
    assert not path.exists() or path.read_bytes() != b"mine"


def test_users_files_that_are_not_in_the_way_outlast_overwriting(work):
    names = ["survey.csv", "spectrum.csv", "capture.h5", "movie_230GHz.mp4", "pictures/frame_00000_230GHz.png"]
    paths = [put(work / name) for name in [*names, "frames/frame_00007_230GHz.h5", "reference/lightcurve.csv"]]
    work.render(*QUICK, "output=.")
    work.render(*QUICK, "output=.", "plasma.r_high=1", "--overwrite")
    assert all(path.read_text() == "mine" for path in paths)


@pytest.mark.parametrize("name", ["lightcurve.csv", "report.json", "pictures/frame_00001_230GHz.png"])
def test_result_that_the_user_has_edited_is_theirs(work, name):
    work.render(*QUICK, "pictures=true")
    with (work / "out" / name).open("ab") as file:
        file.write(b"a note")
    assert name in work.render(*QUICK, "pictures=true", status=2).stderr
    (work / "out" / name).rename(work / "kept")
    assert "3 of the 3 frames" in work.render(*QUICK, "pictures=true").stderr


def add_dataset(file):
    file["mine"] = 1


def add_attribute(file):
    file["header"].attrs["note"] = "mine"


def double_pixels(file):
    file["pol"][...] *= 2


def remove_time(file):
    del file["header/t"]


def edit_frame(path, change):
    with h5py.File(path, "a") as file:
        change(file)
    return path.read_bytes()


@pytest.mark.parametrize("change", [add_dataset, add_attribute, double_pixels, remove_time])
def test_edited_frame_is_the_users(work, change):
    work.render(*QUICK)
    frame = work / "out/frames/frame_00002_230GHz.h5"
    original, edited = frame.read_bytes(), edit_frame(frame, change)
    for command in ("render", "capture"):
        assert f"would replace '{frame}'" in work.config(command, *QUICK, status=2).stderr
    work.render(*QUICK, "frames.count=1", "--overwrite")
    assert frame.read_bytes() == edited
    work.render(*QUICK, "--overwrite")
    assert frame.read_bytes() == original


def test_frame_that_was_only_opened_is_kept_and_a_truncated_one_is_rendered_again(work):
    work.render(*QUICK)
    frame = work / "out" / FIRST_FRAME
    original = edit_frame(frame, lambda file: None)
    assert "3 of the 3 frames" in work.render(*QUICK).stderr
    frame.write_bytes(original[: len(original) // 2])
    work.render(*QUICK)
    assert frame.read_bytes() == original


def test_overwritten_comparison_takes_no_edited_frame_for_a_result(work):
    work.compare(*QUICK, "compare.cadences=1")
    frame = work / "out/comparison/m87/reference" / FIRST_FRAME
    original = frame.read_bytes()
    edit_frame(frame, double_pixels)
    assert frame.name in work.compare(*QUICK, "compare.cadences=1", status=2).stderr
    work.compare(*QUICK, "compare.cadences=1", "--overwrite")
    assert frame.read_bytes() == original


def test_capture_takes_its_replay_along_unless_it_was_edited(work):
    work.config("capture", *QUICK)
    work.run("replay", "out/capture.h5")
    work.config("capture", *QUICK, "plasma.r_high=1", "--overwrite")
    assert not (work / "out/replay").exists()
    edited = edit_frame(work / "out/capture.h5", add_dataset)
    work.render(*QUICK, "--overwrite")
    assert (work / "out/capture.h5").read_bytes() == edited


def test_position_on_the_sky_only_labels_a_run(work):
    work.render(*QUICK)
    assert "3 of the 3 frames" in work.render(*QUICK, "fits=true", "black_hole.position=[187.7, 12.4]").stderr
    assert b"187.7" in (work / "out/fits/frame_00000_230GHz.fits").read_bytes()


def test_link_under_the_name_of_a_result_does_not_lead_to_the_users_file(work):
    (work / "out").mkdir()
    (work / "out/lightcurve.csv").symlink_to(put(work / "observed.csv"))
    work.render(*QUICK, "--overwrite")
    assert (work / "observed.csv").read_text() == "mine"


def test_edited_record_mixes_no_runs_and_is_not_lost(work):
    work.render(*QUICK)
    record, frames = work / "out/run.yaml", stamps(work / "out")
    edited = edit(record, "r_high: 40", "r_high: 10  # to try")
    assert "other settings, such as `r_high: 40`" in work.render(config=record, status=2).stderr
    assert "would replace" in work.render(*QUICK, status=2).stderr
    assert (record.read_text(), stamps(work / "out")) == (edited, frames)
    work.render("--overwrite", config=record)
    work.render(*QUICK, "plasma.r_high=10", "output=alone")
    assert (record.read_text(), work.files("out")) == (edited, work.files("alone"))

    frames = stamps(work / "out")
    edited = edit(record, "count: 3", "count: 4")
    work.render(config=record)
    assert record.read_text() == edited
    assert frames < stamps(work / "out")


@pytest.mark.parametrize("command", ["render", "compare"])
def test_folder_without_its_notes_is_known_by_its_frames(work, command):
    settings = [*QUICK, *FITTED, "pictures=true", "compare.cadences=1"]
    work.config(command, *settings)
    frames = stamps(work / "out")

    def lose_notes():
        for notes in list((work / "out").rglob(".slowlight")):
            shutil.rmtree(notes)

    lose_notes()
    work.config(command, *settings)
    assert stamps(work / "out") == frames
    lose_notes()
    edit(next((work / "out").rglob("run.yaml")), "r_high: 40", "r_high: 10")
    assert "other settings" in work.config(command, *settings, "plasma.r_high=10", status=2).stderr


def test_folder_of_the_first_release_is_slowlights_own(work):
    shutil.copytree(SOURCE / "tests/data/golden/output_0.1.0", work / "out")
    settings = {"config": "out/run.yaml"}
    assert "such as `spin: 0.9375`" in work.render("output=out", "source.spin=0.5", **settings, status=2).stderr
    work.render("output=out", **settings)
    assert read(work / "out" / FIRST_FRAME, "header/version") != b"slowlight 0.1.0"


@pytest.mark.parametrize("change", [add_dataset, add_attribute, double_pixels])
@pytest.mark.parametrize("name", [FIRST_FRAME, "average_230GHz.h5"])
def test_edited_image_of_the_first_release_is_the_users(work, name, change):
    shutil.copytree(SOURCE / "tests/data/golden/output_0.1.0", work / "out")
    edit_frame(work / "out" / name, change)
    assert name in work.render("output=out", config="out/run.yaml", status=2).stderr


@pytest.mark.parametrize(
    ("command", "settings"),
    [("render", ["frequencies=[86 GHz, 230 GHz]"]), ("render", [SURVEY]), ("compare", ["compare.profile=q5"])],
)
def test_notes_are_kept_in_a_folder_without_checksums(work, dumps, command, settings):
    settings = [*QUICK, *settings, f"input={dumps}", "compare.cadences=0.6"]
    work.config(command, *settings)
    for notes in list((work / "out").rglob(".slowlight")):
        shutil.rmtree(notes)
    tables = (work / "out").glob("comparison/*.*" if command == "compare" else "*.*")
    for table in [path for path in tables if path.suffix in (".csv", ".json", ".md", ".tex")]:
        text = table.read_text()
        table.write_text(text + "# my notes\n")
        assert table.name in work.config(command, *settings, status=2).stderr
        table.write_text(text)
    record = next((work / "out").rglob("run.yaml"))
    edited = edit(record, "\npictures: false", "\npictures: false  # for now")
    work.config(command, *settings)
    assert record.read_text() == edited


def test_plots_replace_only_earlier_plots(work, dumps):
    copy_dumps(work, dumps, slice(0, 11))
    work.run("encode", "dumps", "run.ddc", "--gop", 5)
    score = ["score", "dumps", "run.ddc", "--plot", put(work / "plot.svg")]
    assert "--overwrite" in work.run(*score, status=2).stderr
    work.run(*score, "--overwrite")
    work.run(*score)

    work.compare(*QUICK, "compare.cadences=1")
    figure = put(work / "out/comparison/m87/bytes.png")
    assert "--overwrite" in work.plot("out", module="plot_comparison").stderr
    assert figure.read_text() == "mine"
    assert work.plot("out", "--overwrite", module="plot_comparison").returncode == 0
    assert work.plot("out").returncode == 0
