import shutil

import electrons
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


def captured_samples(work, *settings):
    """Rows from the coolest gas to the hottest, and from the lowest harmonic to the highest, at three frequencies.

    Each is its plasma, `across`, `along` and its coefficients, in the units of `electrons`.
    """
    charge, mass, light_speed = 4.8032047e-10, 9.1093837e-28, 2.99792458e10
    settings += ("plasma.r_high=160", "plasma.sigma_cut=30", "plasma.r_max=50", "capture.count=30")
    work.config("capture", *ONE_IMAGE, *settings, "frequencies=[22 GHz, 230 GHz, 136000 GHz]")
    with h5py.File(work / "out/capture.h5") as file:
        rows = {key: value[()].astype(float) for key, value in file["rows"].items() if isinstance(value, h5py.Dataset)}
        rows["kappa"] = ball_kappa(rows["sigma"], rows["beta"])
        for gigahertz in (22, 230, 136000):
            hertz = 1e9 * gigahertz * rows["blueshift"]
            across, along = (
                rows[key] * charge / (2 * np.pi * mass * light_speed * hertz) for key in ("B_across", "B_along")
            )
            usable = (rows["n_e"] > 0) & (np.hypot(across, along) < 1 / 300) & (across > 0.2 * abs(along))
            if "plasma.kappa=variable" in settings:
                usable &= rows["kappa"] < 7
            usable = np.flatnonzero(usable)
            for key in (rows["theta_e"], across, rows["kappa"]):
                for row in usable[np.argsort(key[usable])[[0, len(usable) // 2, -1]]]:
                    found = np.array([file[f"rows/{gigahertz}GHz/{name}"][row] for name in electrons.NAMES], float)
                    found /= rows["n_e"][row] * charge**2 / (mass * light_speed * hertz[row])
                    found[:3] /= 2 * mass * hertz[row] ** 2
                    yield {name: values[row] for name, values in rows.items()}, across[row], along[row], found


def ball_kappa(sigma, beta):
    sigma = np.maximum(sigma, 1e-12)
    return np.maximum(3.1, 2.8 + 0.7 * sigma**-0.5 + 3.7 * sigma**-0.19 * np.tanh(23.4 * sigma**0.26 * beta))


def check_coefficients(distribution, across, along, found):
    summed = electrons.synchrotron(distribution, across, along)
    exact = electrons.along_orbits(distribution, across, along)
    if summed[3] > 1e-24:  # or else it leaves the range of floats, in cgs
        np.testing.assert_allclose(found[:6], summed, rtol=0.01)
        if across < 1e-4:
            np.testing.assert_allclose(found[[1, 2, 4, 5]], exact[[1, 2, 4, 5]], rtol=0.01)
    # Conversion changes sign, at a frequency where its partner in absorption is large.
    assert abs(found[6] - exact[6]) < 0.02 * max(abs(exact[6]), abs(exact[4]))
    assert found[7] == pytest.approx(exact[7], rel=0.01, abs=0)


@pytest.mark.parametrize("kappa", [3.1, 3.5, 7.5, "variable"])
def test_kappa_coefficients_are_the_integrals_over_the_distribution(work, kappa):
    for plasma, *sample in captured_samples(work, "plasma.distribution=kappa", f"plasma.kappa={kappa}"):
        index = plasma["kappa"] if kappa == "variable" else kappa
        check_coefficients(electrons.kappa_electrons(index, plasma["theta_e"]), *sample)


@pytest.mark.parametrize(("index", "gamma_min"), [(3.25, 100), (2, 3)])
def test_power_law_coefficients_are_the_integrals_over_the_distribution(work, index, gamma_min):
    settings = ["plasma.distribution=power_law", f"plasma.power_index={index}", f"plasma.gamma_min={gamma_min}"]
    for _, *sample in captured_samples(work, *settings, "plasma.gamma_max=1e6"):
        check_coefficients(electrons.power_law_electrons(index, gamma_min, 1e6), *sample)
