"""The files and folders of AthenaK and Athena++, through each command that takes them."""

import json
import shutil

import h5py
import numpy as np
import pytest
from athena_dumps import ATHENAK_NAMES, Mesh, nested_boxes, read_athenak, write_athenak, write_athenapp
from conftest import SOURCE, shares_of_intensity
from smooth_flow import CONFIG, GAMMA, spherical_flow

FILES = SOURCE / "tests/data/athena"
COLD = ["plasma={mass_unit: 1e20 g, r_high: 1, r_max: 12}", "frequencies=3 GHz", "camera.pixels=8"]
GIVEN = ["black_hole.spin=0.9", f"plasma.adiabatic_index={GAMMA}"]
SMALL = nested_boxes(2, (4, 4, 2))
SHELLS = Mesh((16, 8, 8), (8, 4, 4), lambda level, low, _: level == 0 and low[0] == 0)


def image_of(work, source, *settings, status=0):
    (work / "run.yaml").write_text(CONFIG)
    done = work.render(f"input={source}", *settings, "--overwrite", config="run.yaml", status=status)
    return work.frames() if status == 0 else done.stderr


def info(work, source):
    return json.loads(work.run("info", source, "--json").stdout)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    return {path.relative_to(folder): path.read_bytes() for path in files}


def write_run(folder, count=6, **options):
    return [
        write_athenak(folder / f"a.mhd_w_bcc.{n:05}.bin", SMALL, time=n / 16, cycle=n, **options) for n in range(count)
    ]


@pytest.mark.parametrize(
    "name",
    [
        "athenak_ghost_zones.bin",
        "athenak_converted.athdf",
        "athenak_two_series",
        "athenak_two_series/small.mhd_w.00003.bin",
        "athenak_ranks",
        "athenak_ranks/rank_00000001/small.ranks.00003.bin",
    ],
)
def test_each_form_of_one_athenak_state_gives_the_same_image(work, name):
    plain = image_of(work, FILES / "athenak_scalar.bin", *COLD)
    assert plain[..., 0].max() > 0
    assert np.array_equal(image_of(work, FILES / name, *COLD), plain)


@pytest.mark.parametrize("name", ["athenapp_ghost_zones.athdf", "athenapp_double.athdf"])
def test_each_form_of_one_athenapp_state_gives_the_same_image(work, name):
    plain = image_of(work, FILES / "athenapp_stretched.athdf", *COLD, *GIVEN)
    assert shares_of_intensity(image_of(work, FILES / name, *COLD, *GIVEN), plain).max() < 1e-3


def test_axisymmetric_refined_run_gives_the_image_of_its_copy_in_three_dimensions(work):
    def flow(r, theta, _):
        return spherical_flow(r, theta, 0 * r)

    images = []
    for around in (1, 8):
        mesh = Mesh((16, 8, around), (8, 4, around), lambda level, low, _: level == 0 and low[0] == 0)
        images.append(image_of(work, write_athenapp(work / "run.athdf", mesh, flow=flow), *GIVEN))
    assert shares_of_intensity(*images).max() < 1e-3
    assert image_of(work, FILES / "athenapp_axisymmetric.athdf", *COLD, *GIVEN)[..., 0].max() > 0


@pytest.mark.parametrize(
    "name",
    sorted(
        {
            path.name
            for path in FILES.iterdir()
            if not any(word in path.name for word in ("conserved", "slice", "no_mesh"))
        }
    ),
)
def test_decoded_anchor_is_the_original_byte_for_byte(work, name):
    work.run("encode", FILES / name, "run.ddc")
    work.run("decode", "run.ddc", "decoded")
    expected = (
        contents(FILES / name)
        if (FILES / name).is_dir()
        else {FILES.joinpath(name).relative_to(FILES): (FILES / name).read_bytes()}
    )
    assert contents(work / "decoded") == expected
    assert "already holds" in work.run("decode", "run.ddc", "decoded", status=2).stderr


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("athenak_conserved.bin", "conserved variables"),
        ("athenapp_conserved.athdf", "conserved variables"),
        ("athenak_slice.bin", "slice"),
        ("athenapp_no_mesh.athdf", "without its mesh"),
        ("athenak_two_series/small.mhd_bcc.00003.bin", "only the magnetic field"),
    ],
)
def test_files_that_cannot_be_used_are_refused_with_the_cause_alone_and_in_a_folder(work, name, cause):
    (work / "run").mkdir()
    shutil.copy(FILES / name, work / "run")
    assert cause in image_of(work, FILES / name, *GIVEN, status=2)
    assert cause in work.run("encode", "run", "run.ddc", status=2).stderr


@pytest.mark.parametrize(
    ("deck", "cause"),
    [
        ("<z4c>\nchi = 1", "dynamical spacetimes"),
        ("<adm>\ndynamic = false", "dynamical spacetimes"),
        ("<coord>\nminkowski = true", "flat"),
        ("<mhd>\neos = isothermal", "only an ideal gas"),
        ("<meshblock>\nnx1 = 3", "first block"),
        ("<mesh>\nx2max = 14", "level and position"),
        ("<radiation>\nnlevel = 2\n<units>\nbhmass_msun = 10\ndensity_cgs = 1e-3", "`black_hole.mass: 10 Msun`"),
    ],
)
def test_decks_that_cannot_be_honoured_are_refused_by_name(work, deck, cause):
    assert cause in image_of(work, write_athenak(work / "run.bin", SMALL, deck=deck), status=2)


def test_file_cut_anywhere_is_refused_as_truncated(work):
    whole = write_athenak(work / "run.bin", SMALL).read_bytes()
    record, text = 88 + 8 * 4 * 32, whole.index(b"<par_end>") + 10
    for length in (0, 10, 50, text - 5, text, text + 30, text + record, text + 7 * record + 1, len(whole) - 1):
        (work / "run.bin").write_bytes(whole[:length])
        assert "truncated" in work.run("info", "run.bin", status=2).stderr


@pytest.mark.parametrize("rank", range(3))
def test_missing_file_of_a_rank_is_refused(work, rank):
    write_run(work / "run", 3, ranks=3)
    (work / f"run/rank_{rank:08}/a.mhd_w_bcc.00001.bin").unlink()
    message = work.run("info", "run", status=2).stderr
    assert "rank" in message
    assert "missing" in message


def test_slices_conserved_variables_and_other_programs_files_beside_dumps_are_skipped_and_reported(work):
    (work / "run").mkdir()
    for name, output in {"scalar": "mhd_w_bcc", "slice": "slice_x2", "conserved": "mhd_u_bcc"}.items():
        shutil.copy(FILES / f"athenak_{name}.bin", work / f"run/small.{output}.00003.bin")
    shutil.copy(FILES / "athenak_converted.athdf", work / "run/small.mhd_w_bcc.00003.athdf")
    (work / "run/table.bin").write_bytes(bytes(100))
    done = work.run("info", "run", "--json")
    assert (json.loads(done.stdout)["states"], json.loads(done.stdout)["dump_format"]) == (1, "AthenaK")
    assert all(f"1 file {kind}" in done.stderr for kind in ("with slices", "with conserved variables", "without fluid"))


def test_fluid_without_its_field_is_refused_and_the_two_are_joined_by_time_whatever_their_numbers(work):
    (work / "run").mkdir()
    shutil.copy(FILES / "athenak_two_series/small.mhd_w.00003.bin", work / "run/small.mhd_w.00017.bin")
    assert "lacks the magnetic field" in work.run("info", "run", status=2).stderr
    shutil.copy(FILES / "athenak_two_series/small.mhd_bcc.00003.bin", work / "run")
    assert "bcc3" in info(work, "run")["fields"]


def test_athenapp_takes_spin_and_gamma_from_the_config_or_the_archive_and_contradictions_are_refused(work):
    dump = FILES / "athenapp_stretched.athdf"
    assert all(key.split("=")[0] in image_of(work, dump, status=2) for key in GIVEN)
    image = image_of(work, dump, *COLD, *GIVEN)
    work.run("encode", dump, "knows.ddc", "--spin", 0.9, "--adiabatic-index", GAMMA)
    assert "--spin" in work.run("encode", dump, "lacks.ddc").stderr
    (work / "knows.ddc/manifest.json").unlink()
    work.run("repair", "knows.ddc")
    assert (info(work, "knows.ddc")["spin"], info(work, "lacks.ddc")["spin"]) == (0.9, None)
    assert np.array_equal(image_of(work, "knows.ddc", *COLD), image)
    assert np.array_equal(image_of(work, "lacks.ddc", *COLD, *GIVEN), image)
    assert "`black_hole.spin`" in image_of(work, "lacks.ddc", status=2)
    assert "records a spin of 0.9" in image_of(work, "knows.ddc", "black_hole.spin=0.5", status=2)
    assert "records a spin of 0.9" in work.run("encode", dump, "knows.ddc", "--spin", 0.5, status=2).stderr
    assert "adiabatic index of 1.66667" in image_of(work, FILES / "athenak_scalar.bin", GIVEN[1], status=2)
    assert image_of(work, FILES / "athenak_scalar.bin", "black_hole.spin=0.5", "plasma.adiabatic_index=1.667").size > 0


def test_passive_scalar_serves_as_the_electrons_entropy(work):
    settings = [*COLD, "plasma={mass_unit: 1e20 g, temperature: simulation, entropy: s_00}"]
    images = [image_of(work, FILES / name, *settings) for name in ("athenak_scalar.bin", "athenak_converted.athdf")]
    assert np.array_equal(*images)


def write_rounded_run(folder, numbers, step=0.03, deck="", offset=-0.0123):
    """Dumps every third or fourth step, late in a run. Returns their true times."""
    cycles = 4000000 + np.ceil(np.array(numbers) * 0.1 / step).astype(int)
    times = cycles * step + offset
    for number, cycle, time in zip(numbers, cycles, times, strict=True):
        path = folder / f"a.mhd_w_bcc.{number:05}.bin"
        write_athenak(path, nested_boxes(1, (2, 2, 2)), time=time, cycle=cycle, printed=f"{time:g}", deck=deck)
    return times


def archived_times(work):
    return np.array(json.loads((work / "run.ddc/manifest.json").read_text())["times"])


@pytest.mark.parametrize("deck", ["<time>\ncfl_number = 0.01", ""], ids=["with_step", "without"])
def test_times_printed_to_six_digits_are_restored_from_the_cycle(work, deck):
    times = write_rounded_run(work / "run", range(60), deck=deck)
    work.run("encode", "run", "run.ddc")
    assert abs(archived_times(work) - times).max() < 0.06
    assert np.diff(archived_times(work)) == pytest.approx(np.diff(times), rel=1e-6 if deck else 0.02)


def test_restored_times_stay_when_the_run_goes_on_and_when_the_manifest_is_lost(work):
    deck = "<time>\ncfl_number = 0.01"
    write_rounded_run(work / "run", range(4), deck=deck)
    work.run("watch", "run", "run.ddc", "--until-idle", 0, "--delete", "--gop", 5)
    first = archived_times(work)
    write_rounded_run(work / "run", range(4, 12), deck=deck)
    work.run("encode", "run", "run.ddc", "--gop", 5)
    times = write_rounded_run(work / "run", range(24), deck=deck)
    work.run("verify", "run.ddc", "--against", "run/a.mhd_w_bcc.00007.bin")
    work.run("watch", "run", "run.ddc", "--until-idle", 0, "--delete", "--gop", 5)
    whole = archived_times(work)
    assert not contents(work / "run")
    assert np.array_equal(whole[:4], first)
    assert np.diff(whole) == pytest.approx(np.diff(times), rel=1e-6)
    (work / "run.ddc/manifest.json").unlink()
    work.run("repair", "run.ddc")
    assert np.array_equal(archived_times(work), whole)
    work.run("decode", "run.ddc", "decoded")
    work.run("score", "decoded", "run.ddc")


def test_restored_times_follow_a_restart_with_another_step(work):
    steps = np.repeat([0.0375, 0.01875], 30)
    strides = np.round(0.1 / steps).astype(int)
    times = 12000.0123 + np.cumsum(strides * steps)
    for number, (time, cycle, step) in enumerate(zip(times, 320003 + np.cumsum(strides), steps, strict=True)):
        path, deck = work / f"run/a.mhd_w_bcc.{number:05}.bin", f"<time>\ncfl_number = {step / 3}"
        write_athenak(path, nested_boxes(1, (2, 2, 2)), time=time, cycle=cycle, printed=f"{time:g}", deck=deck)
    assert "gap" not in work.run("encode", "run", "run.ddc").stderr
    assert np.diff(archived_times(work)) == pytest.approx(np.diff(times), rel=1e-6)
    assert abs(archived_times(work) - times).max() < 0.01


def test_folder_of_frames_is_extended_as_a_run_with_rounded_times_grows_and_compares_with_its_archive(work):
    (work / "run.yaml").write_text(CONFIG)
    settings = ["input=run", "light=fast", "camera.pixels=2", "camera.supersample=1"]
    for count, kept in ((3, 0), (40, 0), (50, 40)):
        new = range(len(list(work.path.glob("run/*"))), count)
        write_rounded_run(work / "run", new, deck="<time>\ncfl_number = 0.01", offset=-7.77)
        work.run("encode", "run", "run.ddc", "--gop", 5)
        before = {path: path.stat().st_mtime_ns for path in work.path.glob("out/frames/*.h5")}
        work.render(*settings, config="run.yaml")
        assert len(work.frames()) == count
        assert sum(path.stat().st_mtime_ns == stamp for path, stamp in before.items()) == kept
    slow = [
        "light=slow",
        "frames={slow_radius: 3, max_delay: 1, count: 1}",
        "compare.archives=[run.ddc]",
        "output=both",
    ]
    work.run("compare", "run.yaml", *(f"--set={each}" for each in [*settings, *slow]))


@pytest.mark.parametrize("rank", range(3))
def test_watcher_waits_for_the_late_file_of_any_rank(work, rank):
    write_run(work / "run", 8, ranks=3)
    late = work / f"run/rank_{rank:08}/a.mhd_w_bcc.00005.bin"
    late.rename(work / "late")
    watch = ["watch", "run", "run.ddc", "--until-idle", 0, "--delete", "--gop", 2]
    assert "missing" in work.run(*watch, status=2).stderr
    (work / "late").rename(late)
    work.run(*watch)
    assert (len(archived_times(work)), contents(work / "run")) == (8, {})


def test_watcher_leaves_converted_copies_and_outputs_that_are_not_whole(work):
    (work / "run").mkdir()
    shutil.copy(FILES / "athenak_two_series/small.mhd_w.00003.bin", work / "run")
    shutil.copy(FILES / "athenapp_no_mesh.athdf", work / "run/other.out3.00003.athdf")
    watch = ["watch", "run", "run.ddc", "--until-idle", 0, "--delete"]
    work.run(*watch, status=2)
    shutil.copy(FILES / "athenak_converted.athdf", work / "run/small.mhd_w_bcc.00003.athdf")
    others = contents(work / "run")
    shutil.copy(FILES / "athenak_scalar.bin", work / "run/small.mhd_w_bcc.00003.bin")
    for _ in range(2):
        report = work.run(*watch).stderr
        assert all(f"1 file {kind}" in report for kind in ("converted", "without a magnetic field", "without a mesh"))
        assert contents(work / "run") == others


def test_spin_that_is_no_number_or_comes_too_late_to_be_stored_is_refused(work):
    encode = ["encode", FILES / "athenapp_stretched.athdf", "run.ddc"]
    work.run(*encode)
    assert "not a number" in work.run(*encode, "--spin", "nan", status=2).stderr
    assert "new archive" in work.run(*encode, "--spin", 0.9, status=2).stderr
    assert "--spin" not in work.run(*encode[:2], "other.ddc", "--spin", 0.9).stderr


@pytest.mark.parametrize("ranks", [0, 3])
def test_watcher_deletes_every_file_of_a_dump_and_decoding_brings_them_back(work, ranks):
    write_run(work / "run", ranks=ranks)
    original = contents(work / "run")
    work.run("watch", "run", "run.ddc", "--until-idle", 0, "--delete")
    assert not contents(work / "run")
    work.run("decode", "run.ddc", "decoded")
    decoded = contents(work / "decoded")
    assert decoded.keys() == original.keys()
    assert all((decoded[path] == original[path]) == (path.stem[-1] in "05") for path in original)


def test_watcher_takes_both_series_and_keeps_dumps_whose_fields_it_left_out(work):
    shutil.copytree(FILES / "athenak_two_series", work / "run")
    work.run("watch", "run", "some.ddc", "--until-idle", 0, "--delete", "--fields", "dens")
    assert len(contents(work / "run")) == 2
    work.run("decode", "some.ddc", "decoded")
    assert "s_00" not in info(work, "decoded")["fields"]
    work.run("watch", "run", "all.ddc", "--until-idle", 0, "--delete")
    assert not contents(work / "run")


def test_cartesian_vectors_are_bounded_by_their_length_and_steps_are_tightened(work):
    dumps = write_run(work / "run", 11)
    errors = {}
    for share in (0, 0.45):
        work.run("encode", "run", f"{share}.ddc", "--cadence-share", share)
        work.run("decode", f"{share}.ddc", f"decoded{share}")
        pairs = [(read_athenak(dump), read_athenak(work / f"decoded{share}" / dump.name)) for dump in dumps]
        truth, decoded = np.array(
            [[[each[name] for name in ATHENAK_NAMES] for each in pair] for pair in pairs], float
        ).transpose(1, 2, 0, 3, 4, 5, 6)
        sizes = [*truth[:2], *[np.linalg.norm(truth[2:5], axis=0)] * 3, *[np.linalg.norm(truth[5:], axis=0)] * 3]
        errors[share] = abs(decoded - truth) / sizes
        assert errors[share].max() <= 0.003
    assert errors[0.45][0].std() < 0.5 * errors[0][0].std()


def test_spherical_vectors_are_bounded_by_their_length_in_each_block(work, device):
    def flow(r, theta, phi):
        values = spherical_flow(r, theta, phi)
        values[2:5] *= 1 + 0.3 * random.standard_normal((3, *r.shape))
        return values

    random = np.random.default_rng(1)
    dumps = [write_athenapp(work / f"run/a.out1.{n:05}.athdf", SHELLS, time=n, flow=flow) for n in range(3)]
    work.run("encode", "run", "run.ddc", "--cadence-share", 0, "--spin", 0)
    work.run("decode", "run.ddc", "decoded", "--device", device.split("=")[1])
    with h5py.File(dumps[1]) as original, h5py.File(work / "decoded" / dumps[1].name) as decoded:
        truth, found = original["prim"][2:].astype(float), decoded["prim"][2:]
        r = np.sqrt(original["x1f"][:, 1:] * original["x1f"][:, :-1])[:, None, None, :]
        theta = (original["x2f"][:, 1:] + original["x2f"][:, :-1])[:, None, :, None] / 2
    weights = np.array(np.broadcast_arrays(np.sqrt(1 + 2 / r), r, r * np.sin(theta)))
    shares = abs(found - truth) * weights / np.linalg.norm(truth * weights, axis=0)
    # Every component of every block uses most of the bound.
    assert 0.002 < shares.max(axis=(2, 3, 4)).min() <= shares.max() <= 0.003
