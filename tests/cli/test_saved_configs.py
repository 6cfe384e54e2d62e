"""The example configs, as people and their editors save them."""

import os
import re

import pytest
from conftest import ARCHIVE, SOURCE

NUMBER = r"(?<=: )(\d[\d.e]*)(?=( \w+)?\s*[,}#\n])"
FORMS = {
    "Windows": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "quoted": lambda text: re.sub(r"(?<=: )(\d[\d.e]*( \w+)?)(?=\s*[,}#\n])", r'"\1"', text).encode(),
    "respelt": lambda text: re.sub(NUMBER, lambda found: f"{float(found[1]):+.9E}", text).encode(),
    "units": lambda text: (
        re.sub(r"(?<=\d) (GHz|deg|Mpc|Msun)", lambda found: found[1].lower(), text).replace("uas", "µas").encode()
    ),
    "pasted": lambda text: text.replace(" GHz", "\u00a0GHz").replace(" deg", "\u2009deg").encode(),
    "spaces": lambda text: (
        ("\n---\n" + text.replace(": ", ":   ").replace(", ", " ,  ").replace("\n", " \t\n")).rstrip().encode()
    ),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["m87_movie", "m87_snapshot", "sources/riaf"])
def test_saved_config_gives_the_same_result(work, name, form):
    settings = ["camera.pixels=4", "light=fast", "movie=none", "pictures=false"]
    settings += ["frames.count=2"] if name == "m87_movie" else []
    original = SOURCE / f"configs/{name}.yaml"
    work.render(*settings, "output=clean", config=original)
    folder = work / "données de Zoë"
    folder.mkdir()
    (folder / "été 1.ddc").symlink_to(ARCHIVE)
    (folder / "my.yaml").write_bytes(FORMS[form](original.read_text().replace("../data/m87_mad.ddc", "été 1.ddc")))
    work.render(*settings, "output=saved", config=folder / "my.yaml")
    assert work.files("saved") == work.files("clean")


def test_home_and_relative_paths_follow_one_rule(work):
    (work / "home").mkdir()
    (work / "home/my run.ddc").symlink_to(ARCHIVE)
    (work / "configs").mkdir()
    text = (work / "m87.yaml").read_text().replace(str(ARCHIVE), "~/my run.ddc")
    (work / "configs/my.yaml").write_text(text)
    work.render("camera.pixels=2", config="configs/my.yaml", env={**os.environ, "HOME": str(work / "home")})
    assert (work / "configs/out/lightcurve.csv").exists()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("frequencies: 230 GHz", "frequencies: 230", ["m87.yaml:6", "outside the range"]),
        ("frequencies: 230 GHz", "frequencies: 230 Jy", ["m87.yaml:6", "not one of its units"]),
        ("frequencies: 230 GHz", "frequencies = 230 GHz", ["key: value"]),
        ("frequencies: 230 GHz", "frequencies:", ["m87.yaml:6", "has no value"]),
        ("frequencies: 230 GHz", "freqcgs: 230e9", ["m87.yaml:6", "Did you mean `frequencies`"]),
        ("pictures: false", "\tpictures: false", ["key: value"]),
        ("150 deg", "2.6", ["without its unit"]),
        ("6.5e9 Msun", "6,5e9 Msun", ["no commas"]),
        ("6.5e9 Msun", "1.3e43 Msun", ["outside the range"]),
        ("pixels: 16", "pixels: 128.5", ["not a whole number"]),
        ("r_high: 40", "r_high: .nan", ["not a finite number"]),
        ("start: 1872, step: 1, count: 3", "times: [1875, 1872]", ["does not rise"]),
    ],
)
def test_ambiguous_config_is_refused_with_its_cause(work, old, new, words):
    config = work / "m87.yaml"
    config.write_text(config.read_text().replace(old, new))
    message = work.render(status=2).stderr
    assert all(word in message for word in words), message


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        (["black_hole.mass=null", "frames.step=1 d"], "black_hole.mass"),
        (["black_hole.distance=16.9"], "black_hole.distance"),
        (["camera.pixels=1e9", "capture.pixels=[600, 600]"], "camera.pixels"),
        (["plasma.temperature=fixed", "plasma.r_high=null", "plasma.ratio=3"], "plasma.temperature"),
        (["plasma.distribution=kapa", "plasma.kappa=4"], "plasma.distribution"),
        (["input=null", "plasma=null", "source={model: raif, spin: 0.5}"], "source.model"),
        (["black_hole=null", "preset=M78"], "preset"),
    ],
)
def test_one_fault_is_not_blamed_on_other_keys(work, settings, key):
    (message,) = work.render(*settings, status=2).stderr.splitlines()
    assert f"`{key}`" in message
