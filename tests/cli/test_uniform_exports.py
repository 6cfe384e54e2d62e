"""The exports of BHAC, KORAL and H-AMR, written from one of our states."""

import h5py
import numpy as np
import pytest
from conftest import ARCHIVE, SOURCE, Work, read, shares_of_intensity
from uniform_exports import CONFIG, WRITERS, lengths_of, write_bhac, write_hamr, write_koral

IPOLE = SOURCE / "tests/data/reference/uniform_exports.h5"


@pytest.fixture(scope="module")
def lengths(tmp_path_factory):
    work = Work(tmp_path_factory.mktemp("state"))
    work.run("decode", ARCHIVE, "dumps", "--at", 1880, "--anchors")
    return lengths_of(next((work / "dumps").iterdir()))


def image_of(work, source, *settings, status=0):
    (work / "run.yaml").write_text(CONFIG)
    done = work.render(f"input={source}", *settings, "--overwrite", config="run.yaml", status=status)
    return work.frames() if status == 0 else done.stderr


@pytest.mark.parametrize("name", WRITERS)
def test_each_export_gives_the_image_that_ipole_makes_of_it(work, lengths, name):
    settings = (
        ["plasma={mass_unit: 4e25 g, r_max: 20, temperature: simulation, entropy: te}"] if "electrons" in name else []
    )
    errors = shares_of_intensity(
        image_of(work, WRITERS[name](work / "dump.h5", lengths), "quality=reference", *settings)[0][..., :4],
        read(IPOLE, name),
    )
    assert errors.max() < 2e-3


def test_koral_grid_that_is_known_only_by_its_cells_gives_the_image_of_its_formula(work, lengths):
    by_formula = image_of(work, write_koral(work / "formula.h5", lengths))
    by_cells = image_of(work, write_koral(work / "cells.h5", lengths, label="JETCOORDS"))
    assert shares_of_intensity(by_cells, by_formula).max() < 1e-2


def test_koral_grid_that_begins_at_minus_pi_is_not_turned(work, lengths):
    turned = write_koral(work / "turned.h5", np.roll(lengths, lengths.shape[3] // 2, 3), first_phi=-np.pi)
    assert (
        shares_of_intensity(image_of(work, turned), image_of(work, write_koral(work / "plain.h5", lengths))).max()
        < 1e-3
    )


def test_koral_run_in_another_basis_or_with_radiation_is_refused_by_name(work, lengths):
    with h5py.File(write_koral(work / "dump.h5", lengths), "r+") as file:
        file["header/has_radiation"][()] = 1
        file["header/units/L_unit"], file["header/units/M_unit"] = 1.476625e14, 1e-12
    assert "`plasma.mass_unit: 3.21966e+30 g`" in image_of(work, "dump.h5", status=2)
    with h5py.File(work / "dump.h5", "r+") as file:
        file["header/metric_out"][()] = b"BL"
    assert "'BL' (header/metric_out)" in image_of(work, "dump.h5", status=2)


@pytest.mark.parametrize("write", [write_bhac, write_hamr, write_koral])
def test_exports_are_archived_rendered_from_there_and_decoded(work, lengths, write):
    (work / "run").mkdir()
    for time in range(4):
        write(work / f"run/dump{time}.h5", (1 - time / 9) * lengths + time / 9 * np.roll(lengths, 1, 3), float(time))
    work.run("encode", "run", "run.ddc")
    assert "keep their bound" in work.run("verify", "run.ddc", "--against", "run").stdout
    work.run("decode", "run.ddc", "decoded")
    images = [image_of(work, source, "light=fast") for source in ("run", "run.ddc", "decoded")]
    assert np.array_equal(images[0][-1], images[2][-1])
    assert shares_of_intensity(images[1], images[2])[0] < 1e-3
    assert 0 < shares_of_intensity(images[1], images[0])[0] < 1e-2


@pytest.mark.parametrize("kelvin", [1e11, 1.2e7])
def test_large_doubles_that_look_whole_in_single_precision_are_archived(work, lengths, kelvin):
    (work / "run").mkdir()
    random = np.random.default_rng(2)
    for time in range(4):
        temperatures = kelvin * random.uniform(1, 1.3, lengths.shape[1:])
        write_koral(work / f"run/dump{time}.h5", lengths, float(time), kelvin=temperatures)
    work.run("watch", "run", "run.ddc", "--until-idle", 0, "--delete")
    assert not list(work.path.glob("run/*.h5"))
