"""Each item of a header that changes the physics or the grid is honoured or refused, in dumps and in archives."""

import json
import shutil

import h5py
import numpy as np
import pytest
from conftest import SOURCE, shares_of_intensity
from scipy import constants
from tiny_dumps import CELLS, END, GAMMA, NAMES, geometry, ring, write_iharm, write_kharma

MISREAD = SOURCE / "tests/data/misread"
SETTINGS = ["frames=null", "light=fast", "camera.pixels=6", "plasma.mass_unit=1e26", "threads=1", "--overwrite"]
MASS_RATIO = constants.m_p / constants.m_e
SOLAR_MASS_G = 1.98841e33
LENGTH_CM = 6.5e9 * 1.476625e5
WEIGHTS = {"weights/mu_i": 4.0, "weights/mu_e": 2.0, "weights/mu_tot": 4 / 3}  # ionized helium
NO_MMKS = dict.fromkeys(geometry("mmks", mks_smooth=0, poly_xt=0, poly_alpha=0))
PLAIN_MKS = NO_MMKS | {"metric": "MKS"} | geometry("mks")
FMKS_PARAMETERS = {"mks_smooth": 0.5, "poly_xt": 0.82, "poly_alpha": 14.0}


def render(work, source, *settings, status=0):
    return work.render(f"input={source}", *SETTINGS, *settings, status=status)


def image_of(work, source, *settings):
    render(work, source, *settings)
    return work.frames()


def error(image, reference):
    return shares_of_intensity(image, reference).max()


def archive_of(work, dump):
    work.run("encode", dump, "run.ddc", "--threads", 1)
    return work / "run.ddc"


@pytest.fixture(params=["dump", "archive"])
def stored(request, work):
    """Gives a dump, or an archive of it."""
    return lambda dump: dump if request.param == "dump" else archive_of(work, dump)


def by_entropy(name):
    return ["plasma.r_high=null", "plasma.temperature=simulation", f"plasma.entropy={name}"]


def maps_of(work, source, *settings):
    """n_e and theta_e in the pixels that see plasma."""
    render(work, source, "maps=true", "plasma.sigma_cut=1e6", *settings)
    maps = np.array([work.frames(name=f"maps/{name}").ravel() for name in ("n_e", "theta_e")])
    seen = maps[:, np.isfinite(maps[0])]
    assert seen.size > 0
    return seen


def uniform_gas(density, energy):
    primitives = ring()
    primitives[0], primitives[1] = density, energy
    return primitives


ANCHORED = {"coordinates/fmks_zero_point": np.log(1.2)}
SPELLINGS = {
    "eos/gamma alone": (write_kharma, {"GRMHD/gamma": None, "eos/gamma": 4 / 3}, {"GRMHD/gamma": 4 / 3}),
    "eos/gamma first": (write_kharma, {"eos/type": "IdealGas", "eos/gamma": 4 / 3}, {"GRMHD/gamma": 4 / 3}),
    "fmks_start": (write_kharma, {"coordinates/fmks_start": 1.2}, ANCHORED),
    "fmks_zero_point first": (write_kharma, ANCHORED | {"coordinates/fmks_start": 1.4}, ANCHORED),
    "converted fmks_zero_point": (write_iharm, {"fmks_zero_point": np.log(1.2), "transform": "FMKS"}, ANCHORED),
    "converted fmks_start": (write_iharm, {"fmks_start": 1.2, "base": "SPHERICAL_KS", "ext_g": False}, ANCHORED),
    "fmks_zero_point in geom": (write_iharm, {"geom/mmks/fmks_zero_point": np.log(1.2)}, ANCHORED),
    "gam_p alone": (write_iharm, {"gam_p": 1.4}, {"electrons/on": "true", "electrons/gamma_p": 1.4}),
}


@pytest.mark.parametrize("case", SPELLINGS)
def test_item_acts_as_its_older_spelling_does(work, stored, case):
    write, items, older = SPELLINGS[case]
    expected = image_of(work, write_kharma(work / "older.phdf", older))
    assert error(image_of(work, write_kharma(work / "without.phdf")), expected) > 0.005
    assert error(image_of(work, stored(write(work / "new.h5", items))), expected) < 1e-5


@pytest.mark.parametrize(
    ("header", "transform"),
    [
        (PLAIN_MKS | geometry("mks", **FMKS_PARAMETERS) | {"has_derefine_poles": 1}, "fmks"),
        (geometry("mks") | {"metric": "MKS", "has_derefine_poles": 1}, "fmks"),
        (PLAIN_MKS | geometry("mks", **FMKS_PARAMETERS) | {"has_derefine_poles": 0}, "mks"),
        (NO_MMKS | geometry("fmks", **FMKS_PARAMETERS) | {"has_radiation": 0}, "fmks"),
    ],
)
def test_other_layouts_of_iharm_give_their_grid(work, stored, header, transform):
    expected = image_of(work, write_kharma(work / "same.phdf", {"coordinates/transform": transform}))
    assert error(image_of(work, stored(write_iharm(work / "old.h5", header))), expected) < 1e-5


@pytest.mark.parametrize("has_temperature", [True, False])
def test_molecular_weights_set_the_density_and_temperature_of_the_electrons(work, stored, has_temperature):
    more = {"THF": np.full(CELLS, 90.0)} if has_temperature else {"KTOT": np.ones(CELLS)}
    dump = write_iharm(work / "helium.h5", WEIGHTS, primitives=uniform_gas(0.5, 0.05), more=more)
    density, temperature = maps_of(work, stored(dump), "plasma.r_low=4", "plasma.r_high=4")
    atom_g = 1e3 * (constants.m_p + constants.m_e)
    np.testing.assert_allclose(density, 0.5 * 1e26 / LENGTH_CM**3 / (2 * atom_g), rtol=1e-4)
    # Two of three particles are electrons, and the third is four times as hot.
    fluid_temperature = 90 if has_temperature else 4 / 3 * MASS_RATIO * (GAMMA - 1) * 0.1
    np.testing.assert_allclose(temperature, fluid_temperature / (2 / 3 + 4 / 3), rtol=1e-4)


def test_entropy_of_a_run_with_molecular_weights_is_refused(work):
    dump = write_iharm(work / "helium.h5", WEIGHTS, more={"KEL": np.ones(CELLS)})
    assert "header/weights" in render(work, dump, *by_entropy("KEL"), status=2).stderr


@pytest.mark.parametrize(
    ("write", "items", "name"),
    [
        (write_iharm, {"has_radiation": 1, "units/L_unit": LENGTH_CM / 2, "units/M_unit": 3e25}, "has_radiation"),
        (write_iharm, {"has_radiation": 1, "units/Mbh": 3.25e9 * SOLAR_MASS_G, "units/M_unit": 3e25}, "has_radiation"),
        (
            write_kharma,
            {"radM1/on": 1, "units/scale_free": "false", "units/geom_mass_msun": 3.25e9, "units/fluid_mass_g": 3e25},
            "scale_free",
        ),
        (
            write_kharma,
            {
                "units/scale_free": 0,
                "units/geom_length_cm": LENGTH_CM / 2,
                "units/fluid_density_cgs": 3e25 / (LENGTH_CM / 2) ** 3,
            },
            "scale_free",
        ),
    ],
)
def test_radiative_run_is_rendered_only_in_its_own_units(work, stored, write, items, name):
    source = stored(write(work / "cooled.h5", items))
    own = ["black_hole.mass=3.25e9 Msun", "plasma.mass_unit=3e25 g"]
    for settings in (own[:1], own[1:], [own[0], "plasma.mass_unit=null", "plasma.flux=0.5 Jy"]):
        message = render(work, source, *settings, status=2).stderr
        assert name in message
        assert "black_hole.mass: 3.25e+09 Msun" in message
        assert "plasma.mass_unit: 3e+25 g" in message
    assert name in render(work, source, own[0], "plasma.mass_unit=[3e25, 6e25]", status=2).stderr
    assert error(image_of(work, source, *own), image_of(work, write(work / "free.h5"), *own)) < 1e-6


REFUSED = [
    (write_kharma, {"coordinates/ext_g": "true"}, "ext_g"),
    (write_kharma, {"coordinates/theory": "dcs"}, "dcs"),
    (write_kharma, {"coordinates/fmks_start": -1}, "fmks_start"),
    (write_kharma, {"coordinates/transform": "mks", "coordinates/hslope": -0.5}, "hslope"),
    (write_kharma, {"eos/type": "StellarCollapse"}, "StellarCollapse"),
    (write_kharma, {"eos/gamma": "soft"}, "eos/gamma"),
    (write_kharma, {"eos/gamma": 1}, "adiabatic index"),
    (write_kharma, {"radM1/on": "true"}, "radM1"),
    (write_kharma, {"force_free/on": "true", "force_free/hybrid": "false"}, "force_free"),
    (write_iharm, {"ext_g": True}, "ext_g"),
    (write_iharm, {"base": "SPHERICAL_BL"}, "spherical_bl"),
    (write_iharm, {"transform": "WKS"}, "wks"),
    (write_iharm, {"x1rat": 1.02}, "x1rat"),
    (write_iharm, {"geom/mmks/R0": 0.5}, "R0"),
    (write_iharm, {"has_radiation": 1}, "has_radiation"),
    (write_iharm, PLAIN_MKS | {"has_derefine_poles": 1}, "has_derefine_poles"),
    (write_iharm, {"weights/mu_i": 1.0, "weights/mu_tot": 0.5}, "mu_e"),
    (write_iharm, {"prim_names": np.array([*NAMES[:2], *NAMES[5:], *NAMES[2:5]], "S8")}, "prim_names"),
    (write_iharm, {"prim_names": np.array(["RHO", "PRESS", *NAMES[2:]], "S8")}, "prim_names"),
    (write_iharm, {"geom/dx2": np.pi / CELLS[1]}, "past a pole"),
    (write_iharm, {"geom/startx2": -0.5, "geom/dx2": 1.5 / CELLS[1]}, "past a pole"),
    (write_iharm, {"geom/dx3": 360 / CELLS[2]}, "more than a turn"),
    (write_iharm, {"geom/dx3": 2.5 / CELLS[2]}, "whole number of such wedges"),
    (write_iharm, {"eos": "TABLE"}, "header/eos"),
]


@pytest.mark.parametrize(("write", "items", "name"), REFUSED, ids=[name for *_, name in REFUSED])
def test_run_that_would_be_misread_is_archived_but_not_rendered(work, write, items, name):
    dump = write(work / "dump.h5", items)
    for source in (dump, archive_of(work, dump)):
        assert name in render(work, source, status=2).stderr
    work.run("verify", "run.ddc", "--against", dump)


def test_tabulated_gas_without_an_adiabatic_index_is_named(work):
    dump = write_kharma(work / "dump.phdf", {"eos/type": "StellarCollapse", "GRMHD/gamma": None})
    assert "StellarCollapse" in render(work, dump, status=2).stderr


def test_rounded_wedge_of_an_ideal_gas_is_rendered(work):
    render(work, write_iharm(work / "dump.h5", {"geom/dx3": 1.05 / CELLS[2], "eos": "GAMMA"}))


def test_wedge_between_walls_is_refused(work):
    dump = write_kharma(work / "dump.phdf", {"boundaries/inner_x3": "reflecting"}, end=END * [1, 1, 0.25])
    assert "inner_x3" in render(work, dump, status=2).stderr


def test_unknown_parameter_of_the_coordinates_is_named(work, stored):
    dump = write_kharma(work / "dump.phdf", {"coordinates/twist": 2})
    assert "coordinates/twist" in render(work, stored(dump)).stderr


@pytest.mark.parametrize(
    ("write", "items", "name"),
    [
        (write_kharma, {"eos/gamma": 1.5}, "gamma"),
        (write_kharma, {"coordinates/ext_g": 1}, "ext_g"),
        (write_iharm, WEIGHTS, "weights"),
    ],
)
def test_item_that_changes_partway_is_refused(work, write, items, name):
    write(work / "run/dump_0.h5")
    work.run("encode", "run", "run.ddc")
    write(work / "run/dump_1.h5", items, time=1.0)
    assert name in render(work, "run", status=2).stderr
    (work / "run/dump_0.h5").unlink()
    assert name in work.run("encode", "run", "run.ddc", status=2).stderr


@pytest.mark.parametrize("form", ["fixed", "variable", "nested"])
def test_entropies_go_by_their_names(work, stored, form):
    more = {name: np.full(CELLS, value) for name, value in {"KTOT": 1, "KEL0": 0.01, "KEL_WERNER": 0.004}.items()}
    names = np.array([*NAMES, *more], h5py.string_dtype() if form == "variable" else "S20")
    header = {"prim_names": names[None] if form == "nested" else names}
    source = stored(write_iharm(work / "dump.h5", header, primitives=uniform_gas(8, 1), more=more))
    for name, entropy in {"KEL0": 0.01, "Kel_Werner": 0.004, "prims[10]": 0.004}.items():
        np.testing.assert_allclose(maps_of(work, source, *by_entropy(name))[1], MASS_RATIO * entropy * 2, rtol=1e-4)
    assert "KTOT, KEL0, KEL_WERNER" in render(work, source, *by_entropy("KEL"), status=2).stderr


@pytest.mark.parametrize("value", [np.nan, np.inf, -1, 0])
@pytest.mark.parametrize("use", ["entropy", "temperature"])
def test_bad_cells_of_the_electrons_field_are_counted_and_empty(work, stored, device, value, use):
    header, settings = ({}, by_entropy("EXTRA")) if use == "entropy" else (WEIGHTS, [])
    field, emptied = np.full(CELLS, 0.02 if use == "entropy" else 200.0), ring()
    emptied[0, 4, 3:5] = 0
    expected = image_of(work, write_iharm(work / "a.h5", header, 0.0, emptied, {"EXTRA": field}), device, *settings)
    field[4, 3:5] = value
    source = stored(write_iharm(work / "b.h5", header, more={"EXTRA": field}))
    assert "found 8 cells" in render(work, source, device, *settings).stderr
    assert error(work.frames(), expected) < 1e-6


def test_bad_cells_of_an_unused_entropy_are_ignored(work):
    dump = write_kharma(work / "dump.phdf", fields={"Kel_Howes": np.full(CELLS, np.nan, "f4")})
    assert "finite" not in render(work, dump).stderr


@pytest.mark.parametrize("packed", ["fields", "header"])
def test_missing_filter_is_named(work, packed):
    dump = write_kharma(work / "run/dump.phdf", fields={"rho": np.ones(CELLS, "f4")}, compression="lzf")
    if packed == "header":
        with h5py.File(dump, "r+") as file:
            del file["LogicalLocations"]
            file.create_dataset("LogicalLocations", (1, 3), "i8", chunks=(64, 3), maxshape=(64, 3), compression="lzf")
            file["LogicalLocations"][...] = 0
    for done in (render(work, dump, status=2), work.run("encode", "run", "run.ddc", status=2)):
        assert "filter 32000 (lzf)" in done.stderr
        assert "HDF5_PLUGIN_PATH" in done.stderr


@pytest.mark.parametrize("libver", ["v108", "v110"])
def test_densely_stored_attributes_survive_an_archive(work, libver):
    dump = write_kharma(work / "run/dump.phdf", libver=libver)
    with h5py.File(dump, "r+", libver=libver) as file:
        file["Deep/inner/data"] = np.arange(5)
        file["Deep/again"] = file["Deep/inner/data"]
        for name in ("Deep/inner", "Deep/inner/data", "Levels", "prims.u", "/"):
            file[name].attrs.update({f"word{number}": "x" * number for number in range(12)})
    work.run("encode", "run", "run.ddc")
    work.run("verify", "run.ddc", "--against", "run")
    work.run("decode", "run.ddc", "back")
    with h5py.File(dump) as original, h5py.File(work / "back/dump.phdf") as decoded:
        names = ["/"]
        original.visit(names.append)
        for name in names:
            np.testing.assert_equal(dict(decoded[name].attrs), dict(original[name].attrs))
        np.testing.assert_equal(decoded["Deep/again"][()], np.arange(5))


def continue_old_archive(work, name, command):
    """It holds the first two of its three dumps."""
    shutil.copytree(MISREAD / name, work / "run")
    shutil.copytree(MISREAD / f"{name}.ddc", work / "run.ddc")
    work.run(command, "run", "run.ddc", *(["--until-idle", 0] if command == "watch" else []))
    work.run("verify", "run.ddc", "--against", "run")
    work.run("decode", "run.ddc", "back")
    assert len(list((work / "back").iterdir())) == 3


def test_archive_with_a_misread_manifest_renders_as_its_dumps_do(work):
    archive = MISREAD / "new_keys.ddc"
    assert json.loads((archive / "manifest.json").read_text())["simulation"]["gamma"] == GAMMA
    expected = image_of(work, write_kharma(work / "older.phdf", ANCHORED | {"GRMHD/gamma": 4 / 3}))
    assert error(image_of(work, archive, "frames.times=[0]"), expected) < 1e-5
    assert json.loads(work.run("info", archive, "--json").stdout)["gamma"] == 4 / 3


def test_misread_archive_takes_its_header_from_a_sound_file(work):
    shutil.copytree(MISREAD / "new_keys.ddc", work / "run.ddc")
    (work / "run.ddc/000000.anchor").unlink()
    assert json.loads(work.run("info", "run.ddc", "--json").stdout)["gamma"] == 4 / 3


@pytest.mark.parametrize("command", ["encode", "watch"])
def test_misread_archive_is_continued(work, command):
    continue_old_archive(work, "new_keys", command)


@pytest.mark.parametrize("command", ["encode", "watch"])
def test_old_archive_of_a_refused_run_is_continued_but_not_rendered(work, command):
    assert "ext_g" in render(work, MISREAD / "ext_g.ddc", status=2).stderr
    continue_old_archive(work, "ext_g", command)
    assert "ext_g" in work.run("info", "run.ddc").stdout


def test_old_archive_whose_header_changes_partway_is_not_rendered(work):
    assert "gamma (1.3" in render(work, MISREAD / "two_gammas.ddc", status=2).stderr
    work.run("decode", MISREAD / "two_gammas.ddc", "back")
