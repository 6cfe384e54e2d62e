import os
import re
import subprocess

import pytest
from conftest import PROGRAM, SOURCE


def test_commands_of_the_tutorial_make_a_fitted_movie_and_a_light_curve(work):
    (work / "data").symlink_to(SOURCE / "data")
    commands = "".join(re.findall(r"```sh\n(.*?)```", (SOURCE / "docs/tutorial.md").read_text(), re.DOTALL))
    environment = {**os.environ, "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
    subprocess.run(["bash", "-euc", commands], cwd=work.path, env=environment, check=True)
    assert work.column("out/tutorial/movie/lightcurve.csv", "I_Jy").mean() == pytest.approx(0.5, rel=0.005)
    assert (work / "out/tutorial/movie/movie_230GHz.mp4").stat().st_size > 10_000
