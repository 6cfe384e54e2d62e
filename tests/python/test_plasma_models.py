import shutil

import h5py
import numpy as np
import pytest
from conftest import SOURCE, shares_of_intensity

ONE_IMAGE = ["light=fast", "frames={times: 1880}"]


def test_reversed_field_matches_a_dump_with_the_field_negated(work, dumps):
    original = sorted(dumps.iterdir())[0]
    with h5py.File(shutil.copy(original, work / "negated.h5"), "r+") as file:
        file["prims"][..., 5:8] *= -1
    for distribution in ("thermal", "kappa", "power_law"):
        settings = ["frames=null", f"plasma.distribution={distribution}", "--overwrite"]
        work.render("input=negated.h5", *settings, "output=negated")
        work.render(f"input={original}", *settings, "plasma.reverse_field=true")
        assert max(shares_of_intensity(work.frames(), work.frames("negated"))) < 1e-4


def test_simulations_own_electrons_match_a_dump_that_has_their_temperature_as_a_fixed_ratio(work):
    original = SOURCE / "tests/data/formats/mks_2d_electrons.phdf"
    shutil.copyfile(original, work / "plain.phdf")
    with h5py.File(work / "plain.phdf", "r+") as file:
        # Theta_e m_e / m_p is K rho^(1/3), and at a ratio of 1 it is 2 u / (9 rho).
        file["prims.u"][...] = 4.5 * file["prims.Kel_Werner"][()] * file["prims.rho"][()] ** (4 / 3)
    work.run("encode", original, "run.ddc")
    common = ["frames=null", "plasma.r_high=null", "plasma.r_max=40", "plasma.mass_unit=1e29"]
    work.render("input=plain.phdf", *common, "plasma.temperature=fixed_ratio", "plasma.ratio=1", "output=plain")
    common += ["plasma.temperature=simulation", "--overwrite"]
    for source in (original, "run.ddc"):
        work.render(f"input={source}", *common, "plasma.entropy=Kel_Werner")
        assert shares_of_intensity(work.frames(), work.frames("plain"))[0] < 1e-3
        assert "prims.Kel_Rowan" in work.render(f"input={source}", *common, "plasma.entropy=Kel_Howes", status=2).stderr


def test_entropy_in_iharm_dumps_and_their_archive_moves_in_slow_light(work, dumps):
    (work / "dumps").mkdir()
    for path in sorted(dumps.iterdir()):
        with h5py.File(shutil.copy(path, work / "dumps"), "r+") as file:
            prims = file["prims"][()]
            entropy = prims[..., 1] / prims[..., 0] ** (4 / 3) * 2 / 15
            del file["prims"]
            file["prims"] = np.concatenate([prims, np.stack([0 * entropy, entropy], axis=-1)], axis=-1)
            file["header/n_prim"][()] = 10
    work.run("encode", "dumps", "run.ddc")
    work.render(f"input={dumps}", "plasma.r_high=null", "plasma.temperature=fixed_ratio", "output=plain")
    for source in ("dumps", "run.ddc"):
        work.render(
            f"input={source}",
            "plasma.r_high=null",
            "plasma.temperature=simulation",
            "plasma.entropy=prims[9]",
            "--overwrite",
        )
        assert max(shares_of_intensity(work.frames(), work.frames("plain"))) < 3e-3


@pytest.mark.parametrize(
    "settings",
    [
        ["plasma.distribution=kappa"],
        ["plasma.distribution=kappa", "plasma.kappa=variable", "frequencies=1e14"],
        ["plasma.distribution=power_law", "plasma.nonthermal_share=0.001"],
        ["plasma.bremsstrahlung=true", "frequencies=1e17"],
        ["plasma.r_high=null", "plasma.temperature=critical_beta"],
    ],
)
def test_each_model_converges_and_differs_from_the_thermal_one(work, device, settings):
    work.render(*ONE_IMAGE, *settings, device)
    work.render(*ONE_IMAGE, *settings, "quality=reference", "output=fine")
    errors = shares_of_intensity(work.frames(), work.frames("fine"))
    assert errors[0] < 3e-3
    assert max(errors) < 2e-2
    work.render(*ONE_IMAGE, *(each for each in settings if each.startswith("frequencies")), "output=thermal")
    assert shares_of_intensity(work.frames("thermal"), work.frames())[0] > 0.02
    work.render("output=again", config="out/run.yaml")
    assert work.files("again") == work.files("out")
