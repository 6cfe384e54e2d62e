import os
import subprocess

import pytest
from conftest import SOURCE

CUDA_12 = "50 60 70 75 80 86 89 90"
CUDA_13 = "75 80 86 89 90 100 120 103"
ANY_GPU = "75-virtual;80-real;90-real"


@pytest.mark.parametrize(
    ("toolkit", "report", "expected"),
    [
        (CUDA_13, "8.6\n9.0\n8.6", "86;90"),
        (CUDA_13, "12.0\r", "120"),
        (CUDA_13, "", ANY_GPU),
        (CUDA_13, "Failed to initialize NVML: Driver/library version mismatch\nNVML library version: 535.183", ANY_GPU),
        (CUDA_13, "Unable to determine the device handle for GPU0000:3B:00.0: [a; b\n[N/A]\n8.0", "80"),
        (CUDA_13, "7.0", ANY_GPU),
        (CUDA_13, "6.1\n8.9", "89"),
        (CUDA_13, "13.0", "120-virtual"),
        (CUDA_12, "7.0", "70"),
        (CUDA_12, "12.0", "90-virtual"),
        ("80 90 100", "", "80-virtual;80-real;90-real"),
        ("", "8.0", ""),
    ],
)
def test_build_is_for_the_gpus_that_the_toolkit_knows(tmp_path, toolkit, report, expected):
    for program, text in {"nvcc": "".join(f"compute_{n}\n" for n in toolkit.split()), "nvidia-smi": report}.items():
        (tmp_path / program).write_text(f"#!/bin/sh\ncat <<'END'\n{text}\nEND\n")
        (tmp_path / program).chmod(0o755)
    (tmp_path / "choose.cmake").write_text(
        f'cmake_minimum_required(VERSION 3.22)\ninclude("{SOURCE}/cmake/cuda_architectures.cmake")\n'
        'slowlight_choose_architectures(nvcc chosen)\nmessage(STATUS "<${chosen}>")\n'
    )
    environment = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    printed = subprocess.check_output(["cmake", "-P", "choose.cmake"], cwd=tmp_path, env=environment, text=True)
    assert f"<{expected}>" in printed
