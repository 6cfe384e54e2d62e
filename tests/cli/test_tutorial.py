import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import PROGRAM, SOURCE


def test_commands_of_the_tutorial_make_a_fitted_movie_a_table_of_verdicts_and_its_chart(work):
    for folder in ("data", "configs"):
        (work / folder).symlink_to(SOURCE / folder)
    commands = "".join(re.findall(r"```sh\n(.*?)```", (SOURCE / "docs/tutorial.md").read_text(), re.DOTALL))
    commands = commands.replace(
        "output=library", "output=library --set frames.count=1 --set 'camera={pixels: 32, supersample: 1}'"
    )
    path = f"{PROGRAM.parent}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "PYTHONPATH": str(SOURCE / "python")}
    subprocess.run(["bash", "-euc", commands], cwd=work.path, env=environment, check=True)
    assert work.column("out/tutorial/movie/lightcurve.csv", "I_Jy").mean() == pytest.approx(0.5, rel=0.005)
    assert (work / "out/tutorial/movie/movie_230GHz.mp4").stat().st_size > 10_000
    assert [row["verdict"] for row in work.table("out/tutorial/library/library.csv")] == ["fails"] * 6
    assert (work / "out/tutorial/library/figures/library.png").exists()
