"""Folders and dumps as they really arrive, through each command that takes them."""

import shutil

import h5py
import numpy as np
import pytest
from conftest import SOURCE, shares_of_intensity

FORMATS = SOURCE / "tests/data/formats"
SEED = SOURCE / "tests/data/sequence/torus.out0.00030.phdf"
PRIMITIVES = ["prims.rho", "prims.u", "prims.uvec", "prims.B"]
ANY_DUMP = ["frames=null", "light=fast", "plasma.r_max=40", "plasma.mass_unit=1e26", "--overwrite"]
COLD_TORUS = ["plasma.mass_unit=1e28", "plasma.r_high=1"]
COMMANDS = ["render", "compare", "encode", "watch"]


def copy(source, target, time=None):
    target.parent.mkdir(exist_ok=True)
    shutil.copyfile(source, target)
    if time is not None:
        with h5py.File(target, "r+") as file:
            file["Info"].attrs.modify("Time", time)
            file["prims.rho"][...] *= 1 + 0.1 * np.sin(time)
    return target


def write_run(work, times, source=SEED):
    return [copy(source, work / f"run/torus.out0.{number:05}.phdf", time) for number, time in enumerate(times)]


def edit_deck(path, old, new):
    with h5py.File(path, "r+") as file:
        deck = file["Input"].attrs["File"]
        lines = [
            f"{old[0]} = {new}" if [word.strip() for word in line.split("#")[0].split("=")] == list(old) else line
            for line in deck.split("\n")
        ]
        assert "\n".join(lines) != deck
        file["Input"].attrs["File"] = "\n".join(lines)


def replace(file, name, values):
    del file[name]
    file[name] = values


def use(work, command, status=0):
    if command in ("render", "compare"):
        return work.config(command, "input=run", *ANY_DUMP, "compare.cadences=2", status=status)
    return work.run(command, "run", "run.ddc", *(["--until-idle", 0] if command == "watch" else []), status=status)


def image_of(work, source, *settings):
    work.render(f"input={source}", *ANY_DUMP, *settings)
    return work.frames()


def times_taken(work, command):
    if command == "render":
        return list(work.frames(name="header/t"))
    if command == "compare":
        return list(work.frames("out/comparison/m87/reference", "header/t"))
    work.run("decode", "run.ddc", "back")
    return sorted(h5py.File(path)["Info"].attrs["Time"] for path in (work / "back").iterdir())


@pytest.mark.parametrize("command", COMMANDS)
def test_untidy_folder_is_ordered_by_time_without_its_repeats_and_bystanders(work, command):
    times = [30000.0004, 30001.03, 30001.99, 30001.9905, 30003.02, 30004.0]
    names = [
        "torus.out0.99998",
        "torus.out0.99999",
        "torus.out0.final",
        "torus.out0.100000",
        "resized.out0.7",
        "resized.out0.9",
    ]
    for name, time in zip(names, times, strict=True):
        copy(SEED, work / f"run/{name}.phdf", time)
    copy(SEED, work / "run/torus.out0.now.phdf", times[1])
    copy(SEED, work / "run/resized.out0.8.phdf", times[4])
    for name in ("torus.out0.99998.phdf.xdmf", "torus.hst", "slurm-1.out", "torus.out1.00001.rhdf"):
        (work / "run" / name).write_text("not a dump")
    with h5py.File(copy(SEED, work / "run/torus.out3.00000.phdf"), "r+") as file:
        for name in [name for name in file if name.startswith("prims.")]:
            del file[name]
    done = use(work, command)
    assert times_taken(work, command) == times
    assert "with a repeated time" in done.stderr
    assert "without fluid" in done.stderr


def truncate(paths):
    paths[-1].write_bytes(paths[-1].read_bytes()[:50_000])


def drop_the_last_attribute(paths):
    with h5py.File(paths[-1], "r+") as file:
        del file["Info"].attrs["OutputDatasetNames"]


def drop_the_field(paths):
    with h5py.File(paths[1], "r+") as file:
        del file["prims.B"]


def use_the_oldest_names(paths):
    with h5py.File(paths[0], "r+") as file:
        for name in PRIMITIVES:
            file.move(name, name.replace("prims.", "c.c.bulk."))


def repeat_a_block(paths):
    with h5py.File(paths[0], "r+") as file:
        file["Blocks/loc.lx123"][1] = file["Blocks/loc.lx123"][0]


FAULTS = {
    "two histories": (
        lambda paths: copy(SEED, paths[0].with_name("torus.out0.00009.phdf"), 1.5),
        ["runs backwards", "00009"],
    ),
    "two streams": (lambda paths: copy(SEED, paths[0].with_name("torus.out2.00000.phdf"), 9), ["out0, out2"]),
    "two spins": (lambda paths: edit_deck(paths[2], ("a", "0.5"), 0.6), ["00000", "00002", "spin (0.5 and 0.6)"]),
    "cut short": (truncate, ["00003", "truncated"]),
    "being written": (drop_the_last_attribute, ["00003", "still being written"]),
    "field missing": (drop_the_field, ["00001", "lacks prims.B", "prims.rho"]),
    "oldest names": (use_the_oldest_names, ["00000", "lacks prims.rho", "c.c.bulk.rho"]),
    "blocks overlap": (repeat_a_block, ["00000", "same place"]),
    "other metric": (lambda paths: edit_deck(paths[0], ("base", "spherical_ks"), "dcs_ks"), ["00000", "dcs_ks"]),
    "other transform": (lambda paths: edit_deck(paths[0], ("transform", "fmks"), "superexp"), ["00000", "superexp"]),
}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("fault", FAULTS)
def test_faults_are_refused_with_the_file_and_the_cause(work, command, fault):
    damage, words = FAULTS[fault]
    damage(write_run(work, [0, 1, 2, 3]))
    before = work.files("run")
    message = use(work, command, status=2).stderr
    assert all(word in message for word in words), message
    assert work.files("run") == before


@pytest.mark.parametrize("command", COMMANDS)
def test_gaps_newer_formats_and_bad_cells_are_reported(work, command):
    paths = write_run(work, [0, 1, 2, 3, 7, 8, 9, 10])
    for path in paths:
        with h5py.File(path, "r+") as file:
            file["Info"].attrs.modify("OutputFormatVersion", 5)
    with h5py.File(paths[2], "r+") as file:
        file["prims.rho"][0, 3, 10, 12] = np.nan
        file["prims.u"][0, 3, 11, 12] = -1
        file["prims.B"][0, 1, 4, 11, 12] = np.inf
        file["prims.B"][0, :, 5] = 0
    message = use(work, command).stderr
    assert "1 gap well above their spacing, first from t = 3.00 to 7.00" in message
    assert "output format 5" in message
    assert "found 3 cells in 1 state" in message
    assert "(12, 1" in message
    assert "t = 2.000 M" in message


def test_bad_cells_spoil_neither_the_image_nor_other_states(work):
    paths = write_run(work, [0, 1, 2, 3])
    clean = image_of(work, "run")
    with h5py.File(paths[1], "r+") as file:
        file["prims.rho"][0, 3, 11, 25] = np.nan
    use(work, "encode")
    for source in ("run", "run.ddc"):
        images = image_of(work, source)
        assert shares_of_intensity(images[1], clean[1])[0] < 0.02
        assert shares_of_intensity(images[[0, 2, 3]], clean[[0, 2, 3]])[0] < 3e-3


@pytest.mark.parametrize("command", ["render", "compare", "encode"])
def test_too_little_input_is_refused_with_what_is_needed_and_what_is_there(work, command):
    (work / "run").mkdir()
    assert "holds no KHARMA" in use(work, command, status=2).stderr
    write_run(work, [0, 1, 2])
    if command != "encode":
        message = work.config(command, "input=run", "frames=null", status=2).stderr
        assert "each needs a span of" in message
        assert "the input has 2.0 M" in message


def rewritten_plainly(source, target):
    """As one block of float32 at the finest level, without ghost zones or other fields."""
    with h5py.File(copy(source, target), "r+") as file:
        info = file["Info"].attrs
        levels, places, root = file["Levels"][()], file["Blocks/loc.lx123"][()], info["RootGridSize"]
        ghosts = np.where(root > 1, info["NGhost"] * info["IncludesGhost"], 0)
        size = info["MeshBlockSize"] - 2 * ghosts
        cells = np.where(root > 1, root * 2 ** levels.max(), 1)
        for name in PRIMITIVES:
            blocks = file[name][
                (..., *(slice(ghost, ghost + count) for ghost, count in zip(ghosts[::-1], size[::-1], strict=True)))
            ]
            whole = np.zeros((1, *blocks.shape[1:-3], *cells[::-1]), "f4")
            for block, level, place in zip(blocks, levels, places, strict=True):
                factors = np.where(root > 1, 2 ** (levels.max() - level), 1)
                for axis in range(3):
                    block = np.repeat(block, factors[axis], axis=-1 - axis)
                box = [slice(at * count, (at + 1) * count) for at, count in zip(place, size * factors, strict=True)]
                whole[(0, ..., *box[::-1])] = block
            replace(file, name, whole)
        for name in [name for name in file if isinstance(file[name], h5py.Dataset) and name not in PRIMITIVES]:
            del file[name]
        file["Levels"] = [0]
        replace(file, "Blocks/loc.lx123", [[0, 0, 0]])
        info.update({"RootGridSize": cells, "MeshBlockSize": cells, "NumMeshBlocks": 1, "IncludesGhost": 0})
    return target


@pytest.mark.parametrize("path", sorted(FORMATS.glob("*.phdf")), ids=lambda path: path.stem)
def test_each_format_renders_from_its_file_and_its_archive_as_its_plain_rewrite_does(work, device, path):
    settings = [*COLD_TORUS, "camera.fov=60 M", device]
    # A refined mesh has its own rule of interpolation.
    plain = image_of(work, path if "refined" in path.stem else rewritten_plainly(path, work / "plain.phdf"), *settings)
    assert plain[..., 0].max() > 0
    work.run("encode", path, "run.ddc")
    for source in (path, "run.ddc"):
        assert np.array_equal(image_of(work, source, *settings), plain)


def test_refined_run_moves_in_slow_light_and_must_keep_its_blocks(work):
    paths = write_run(work, range(0, 44, 4), FORMATS / "mks_refined.phdf")
    work.run("encode", "run", "run.ddc", "--gop", 4)
    settings = ["light=slow", "plasma.r_max=14", "frames={times: 18, max_delay: 18}", *COLD_TORUS]
    from_dumps = image_of(work, "run", *settings)
    assert from_dumps[..., 0].max() > 0
    assert shares_of_intensity(image_of(work, "run.ddc", *settings), from_dumps)[0] < 1e-2
    with h5py.File(paths[3], "r+") as file:
        file["Blocks/loc.lx123"][:2] = file["Blocks/loc.lx123"][:2][::-1]
    assert "changes in time" in work.render("input=run", *ANY_DUMP, *settings, status=2).stderr
    assert "changes in time" in use(work, "compare", status=2).stderr
    with h5py.File(paths[3], "r+") as file:
        file["Levels"][0] = 1
    assert "blocks overlap" in work.render(f"input={paths[3]}", *ANY_DUMP, status=2).stderr


@pytest.mark.parametrize("version", [None, 2])
def test_older_axis_orders_give_the_same_image(work, version):
    with h5py.File(copy(SEED, work / "old.phdf"), "r+") as file:
        del file["Info"].attrs["OutputFormatVersion"]
        if version:
            file["Info"].attrs["OutputFormatVersion"] = version
        for name in PRIMITIVES:
            values = file[name][()]
            values = values if values.ndim == 5 else values[:, np.newaxis]
            replace(file, name, values if version else np.moveaxis(values, 1, -1))
    work.run("encode", "old.phdf", "old.ddc")
    expected = image_of(work, SEED)
    assert np.array_equal(image_of(work, "old.phdf"), expected)
    assert np.array_equal(image_of(work, "old.ddc"), expected)


def test_spellings_of_the_deck_and_its_missing_keys_change_nothing(work):
    path = copy(SEED, work / "respelt.phdf")
    edit_deck(path, ("base", "spherical_ks"), "ks   # Kerr-Schild = ks")
    edit_deck(path, ("transform", "fmks"), "funky")
    with h5py.File(path, "r+") as file:
        lines = [line for line in file["Input"].attrs["File"].split("\n") if not line.startswith(("r_in", "x1min"))]
        file["Input"].attrs["File"] = "\n".join([*lines, "<other>", "a = 0.9", "gamma = 2", "<coordinates>", "aa = 1"])
    assert np.array_equal(image_of(work, path), image_of(work, SEED))


def test_wedge_repeats_around_the_axis(work):
    whole = rewritten_plainly(SEED, work / "whole.phdf")
    with h5py.File(whole, "r+") as file, h5py.File(copy(whole, work / "wedge.phdf"), "r+") as wedge:
        for name in PRIMITIVES:
            quarter = file[name][..., :4, :, :]
            file[name][...] = np.concatenate([quarter] * 4, axis=-3)
            replace(wedge, name, quarter)
        cells, domain = file["Info"].attrs["RootGridSize"] // [1, 1, 4], file["Info"].attrs["RootGridDomain"]
        domain[7] /= 4
        wedge["Info"].attrs.update({"RootGridSize": cells, "MeshBlockSize": cells, "RootGridDomain": domain})
    assert max(shares_of_intensity(image_of(work, "wedge.phdf"), image_of(work, whole))) < 1e-3


@pytest.mark.parametrize("pixels", [[1, 1], [7, 3], [2, 9]])
@pytest.mark.parametrize("inclination", [0, 180])
def test_odd_cameras_are_valid(work, pixels, inclination):
    image = image_of(
        work, FORMATS / "eks_retrograde.phdf", f"camera.pixels={pixels}", f"camera.inclination={inclination}"
    )
    assert image.shape == (1, *pixels, 5)
    assert np.isfinite(image).all()


@pytest.mark.parametrize("command", ["encode", "watch"])
@pytest.mark.parametrize("bound", ["0", "1e-9"])
def test_bound_that_floats_cannot_keep_is_refused_at_the_start(work, command, bound):
    write_run(work, [0, 1])
    assert "bound" in work.run(command, "run", "run.ddc", "--bound", bound, status=2).stderr
    assert not (work / "run.ddc").exists()


def test_output_is_checked_before_the_work_and_is_never_the_input(work):
    write_run(work, [0, 1, 2])
    (work / "file").write_text("mine")
    for output, cause in [
        ("run", "it is the input"),
        ("file", "it is a file"),
        ("file/inside", "cannot create the folder"),
    ]:
        assert cause in work.render("input=run", *ANY_DUMP, f"output={output}", status=2).stderr
    assert "holds 'torus" in work.run("encode", "run", "run", status=2).stderr
    assert len(list((work / "run").iterdir())) == 3
