import json
import re

import h5py
import numpy as np
import pytest
from conftest import ARCHIVE, M87, SOURCE, shares_of_intensity
from scipy.ndimage import gaussian_filter


def nrmse(images, references, axis=(0, 1, 2)):
    return np.sqrt(((images - references)[..., :4] ** 2).sum(axis) / (references[..., :4] ** 2).sum(axis))


def variants(work):
    model = json.loads((work / "out/comparison/comparison.json").read_text())["models"][0]
    return {variant["name"]: variant for variant in model["variants"]}


def link_every(work, dumps, stride):
    paths = sorted(dumps.iterdir())
    folder = work / f"every_{stride}"
    folder.mkdir()
    for path in {*paths[::stride], paths[-1]}:
        (folder / path.name).symlink_to(path)
    return folder


def test_table_matches_separate_renders(work, dumps):
    work.run("encode", dumps, "q5.ddc", "--profile", "q5")
    inputs = {
        "reference": [f"input={dumps}"],
        "every 1.5 M": [f"input={link_every(work, dumps, 5)}"],
        "every 3 M": [f"input={link_every(work, dumps, 10)}"],
        "q5.ddc": ["input=q5.ddc"],
        "fast light": [f"input={dumps}", "light=fast"],
    }
    frequencies = "frequencies=[86 GHz, 230 GHz]"
    for name, settings in inputs.items():
        work.render(*settings, frequencies, "quality=reference", f"output=alone/{name}")
    block = "compare={cadences: [1.5, 3], archives: q5.ddc, fast_light: yes, blur: 20 uas}"
    work.compare(f"input={dumps}", frequencies, block)

    rows = {
        (row["variant"], row["frequency_GHz"], row["blur_uas"]): row
        for row in work.table("out/comparison/comparison.csv")
    }
    ratios = {(row["dt"], row["GHz"], row["Blur"]): row for row in work.table("out/comparison/ratios.csv")}
    for gigahertz in ("86", "230"):
        for blur in ("0", "20"):
            sigma = int(blur) / 5 / np.sqrt(8 * np.log(2))
            images = {
                name: gaussian_filter(
                    work.frames(f"alone/{name}", frequency=gigahertz), (0, sigma, sigma, 0), mode="constant"
                )
                for name in inputs
            }
            reference = images.pop("reference")
            for name, image in images.items():
                row = rows[name, gigahertz, blur]
                assert [float(row[key]) for key in "IQUV"] == pytest.approx(nrmse(image, reference), rel=0.1), row
                assert float(row["worst_image"]) == pytest.approx(nrmse(image, reference, (1, 2)).max(), rel=0.1), row
                fluxes = [each.sum((1, 2), keepdims=True) for each in (image, reference)]
                assert float(row["I_int"]) == pytest.approx(nrmse(*fluxes)[0], rel=0.1, abs=2e-5), row
            expected = nrmse(images["q5.ddc"], reference) / nrmse(images["every 3 M"], reference)
            assert [float(ratios["3", gigahertz, blur][key]) for key in "IQUV"] == pytest.approx(expected, rel=0.1)

    # With 256 pixels the floor's sample is the whole image, so it can be set against the true error of a difference.
    ours = [work.frames(f"out/comparison/m87/{folder}", frequency="230") for folder in ("cadence_3M", "reference")]
    theirs = [work.frames(f"alone/{name}", frequency="230") for name in ("every 3 M", "reference")]
    noise = nrmse(theirs[1] + (ours[0] - ours[1]) - (theirs[0] - theirs[1]), theirs[1])
    floors = [float(rows["every 3 M", "230", "0"][f"floor_{key}"]) for key in "IQUV"]
    assert floors == pytest.approx(noise, rel=0.5)

    sizes = {name: variant["bytes"] for name, variant in variants(work).items()}
    assert sizes["every 1.5 M"] == pytest.approx(sizes["reference"] / 5, rel=0.06)


@pytest.mark.parametrize("setting", ["light=slow", "light=fast", "frames.slow_radius=6"])
def test_reference_against_itself_is_exactly_zero(work, setting):
    done = work.compare(setting, f"compare={{cadences: [0.1, 1], archives: {ARCHIVE}}}")
    results = variants(work)
    for name in ("reference", "every 0.1 M", "m87_mad.ddc"):
        assert results[name]["errors"][0]["pooled"] == [0, 0, 0, 0]
    assert min(results["every 1 M"]["errors"][0]["pooled"]) > 0
    assert "is itself an archive" in done.stdout


def test_budget_is_kept_and_changes_no_bit(work):
    settings = ["camera.pixels=256", "compare.cadences=[0.5, 1]"]
    work.compare(*settings)
    refusal = work.compare(*settings, "memory=1 MiB", "output=small", status=2).stderr
    least_mib = int(re.search(r"at least (\d+) MiB", refusal)[1]) + 2
    done = work.compare(*settings, f"memory={least_mib} MiB", "output=small")
    assert "passes" in done.stderr
    assert float(re.search(r"Memory: +([\d.]+) MiB", done.stdout)[1]) <= least_mib
    assert work.files("small/comparison/m87/cadence_1M") == work.files("out/comparison/m87/cadence_1M")


@pytest.mark.parametrize("cadence", [0.05, 0.25, 500])
def test_impossible_cadence_is_refused_with_possible_ones(work, cadence):
    message = work.compare(f"compare.cadences={cadence}", status=2).stderr
    assert "0.1 M apart" in message
    assert cadence > 1 or "0.1, 0.2 or 0.3" in message
    assert not (work / "out").exists()


def test_profiles_are_encoded_and_the_verdict_follows_the_tolerance(work, dumps):
    settings = [f"input={dumps}", "compare.cadences=[0.6, 3]", "compare.profile=adaptive"]
    last_line = work.compare(*settings, "compare.tolerance=50%").stdout.splitlines()[-1]
    smallest = min(list(variants(work).values())[1:], key=lambda variant: variant["bytes"])
    assert f"is {smallest['name']}, with" in last_line
    assert "keep the reference" in work.compare(*settings, "compare.tolerance=1e-9").stdout.splitlines()[-1]
    assert "other settings" in work.compare(*settings, "plasma.r_high=10", status=2).stderr


def test_dark_images_read_as_undefined(work):
    done = work.compare("camera.offset=[1000, 0]", "compare.cadences=1")
    assert "undefined" in done.stdout
    assert variants(work)["every 1 M"]["errors"][0]["pooled"] == [None] * 4


def test_several_configs_share_a_table_and_their_names_stay_text(work):
    (work / "other.yaml").write_text(M87 + "compare: {name: '=A|b_$1, \"x\"'}")
    work.run("compare", "m87.yaml", "other.yaml", "--set", "compare.cadences=1", "--set", "compare.fast_light=true")
    assert {row["model"] for row in work.table("out/comparison/comparison.csv")} == {"m87", '\'=A|b_$1, "x"'}
    assert r"=A\|b\_\$1" in (work / "out/comparison/comparison.md").read_text()
    assert r"=A$|$b\_\$1" in (work / "out/comparison/comparison.tex").read_text()

    drawn = work.plot("out")
    names = [line.rsplit("/", 1)[1] for line in drawn.stdout.splitlines()]
    assert names == ["images_230GHz.png", "bytes.png", "cadence.png", "light_curves.png"] * 2


def test_images_of_ours_and_of_ipole_are_compared(work):
    reference = SOURCE / "tests/data/reference/iharm.h5"
    work.render("output=out", config=reference.with_suffix(".yaml"))
    with h5py.File(reference) as file:
        theirs = file["pol"][()][np.newaxis]
    result = json.loads(work.run("compare", "--images", "out", reference, "--json").stdout)[0]
    assert result["pooled"] == pytest.approx(nrmse(work.frames(), theirs), rel=1e-3)
    assert result["shares_of_intensity"] == pytest.approx(shares_of_intensity(work.frames(), theirs), rel=1e-3)

    work.render("output=movie")
    assert "3 images" in work.run("compare", "--images", "movie", "out", status=2).stderr
    first = "movie/frames/frame_00000_230GHz.h5"
    assert "same pixels" in work.run("compare", "--images", first, reference, status=2).stderr


@pytest.mark.parametrize("profile", ["paper", "adaptive"])
def test_extended_comparison_has_the_numbers_of_a_new_one(work, dumps, profile):
    settings = [f"input={dumps}", "light=fast", "camera.pixels=6", f"compare={{cadences: 0.6, profile: {profile}}}"]
    work.compare(*settings, "frames.count=2")
    for output in ("out", "afresh"):
        work.compare(*settings, "frames.count=5", f"output={output}")
    for key in "IQUV":
        columns = (work.column(f"{output}/comparison/comparison.csv", key) for output in ("out", "afresh"))
        assert np.array_equal(*columns)


def test_record_of_a_comparison_extends_it(work):
    work.compare("light=fast", "camera.pixels=6", "compare.cadences=1")
    model = work / "out/comparison/m87"
    record = model / "run.yaml"
    record.write_text(record.read_text().replace("count: 3", "count: 4"))
    for settings in ([], [f"output={model}"]):  # the second is what version 0.1.0 recorded
        work.compare(*settings, config=record)
        assert list((work / "out").rglob("comparison.csv")) == [model.parent / "comparison.csv"]
    assert "--overwrite" not in work.render(f"output={model}", config=record, status=2).stderr
    work.render("--overwrite", config=record)
    assert len(work.frames(model / "reference")) == 4
