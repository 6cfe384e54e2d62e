import os
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import SOURCE, read, shares_of_intensity

EXTRA = os.environ.get("SLOWLIGHT_EXTRA_DATA")
LARGE_CASES = ["mad_230", "mad_86_inclined", "sane_230", "sequence_fast", "sequence_slow"]


@pytest.mark.parametrize("quality", ["draft", "standard"])
@pytest.mark.parametrize("case", ["iharm", *LARGE_CASES])
def test_printed_error_is_within_a_factor_of_two_of_the_true_one(work, case, quality):
    if case in LARGE_CASES and not EXTRA:
        pytest.skip("SLOWLIGHT_EXTRA_DATA names no folder of larger runs")
    folder = Path(EXTRA if case in LARGE_CASES else SOURCE / "tests/data") / "reference"
    done = work.render("output=out", f"quality={quality}", "pictures=false", "--check", config=folder / f"{case}.yaml")
    printed = np.array(re.search(r"Error: +I (\S+), Q (\S+), U (\S+), V (\S+) ", done.stdout).groups(), dtype=float)
    limits = np.array([read(path, "limit") for path in sorted(folder.glob(f"{case}*.h5"))])
    ratios = printed / shares_of_intensity(work.frames(), limits)
    assert 0.5 < ratios.min() <= ratios.max() < 2
