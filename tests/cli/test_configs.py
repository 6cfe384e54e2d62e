import pytest
from conftest import SOURCE


@pytest.mark.parametrize("config", sorted((SOURCE / "configs").rglob("*.yaml")), ids=lambda path: path.stem)
def test_each_example_runs_at_a_reduced_size(work, config):
    text = config.read_text()
    command = next((name for name in ("compare", "capture") if f"\n{name}:" in text), "render")
    few = ["frames.count=3"] if config.stem in ("m87_movie", "m87_library", "sgra_flare") else []
    done = work.config(command, *few, "camera.pixels=8", "camera.supersample=1", "output=out", config=config)
    assert "Output:" in done.stdout
    assert list((work / "out").rglob("frame_*.h5"))
