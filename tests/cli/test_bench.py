import json

import pytest


@pytest.mark.parametrize(
    ("name", "rows"), [("paper", 5), ("movie", 1), ("codec", 2), ("capture", 4), ("lanes", 2), ("mesh", 2)]
)
def test_each_benchmark_runs_reports_its_rows_and_leaves_no_files(work, name, rows):
    done = work.run("bench", name, "--size", "tiny", "--device", "cpu", "--threads", 1, "--json")
    report = json.loads(done.stdout)
    assert (report["benchmark"], report["cells"]) == (name, "24 x 8 x 8")
    assert len(report["results"]) >= rows
    assert all(column in done.stderr for column in report["results"][0])
    assert [path.name for path in work.path.iterdir()] == ["m87.yaml"]
