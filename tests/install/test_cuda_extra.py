"""`make` picks the CUDA extra by the driver and the cards."""

import os
import subprocess

import pytest

from tests.support.graphs import REPOSITORY


@pytest.mark.parametrize(
    ("answer", "extras"),
    [
        ("580.65.06, 9.0", "slurm,cuda13"),
        ("1000.1, 12.0", "slurm,cuda13"),
        ("575.57.08, 9.0", "slurm,cuda12"),
        ("580.65.06, 8.0\n580.65.06, 7.0", "slurm,cuda12"),
        ('Field "compute_cap" is not a valid field to query.', "slurm,cuda12"),
        ("NVIDIA-SMI has failed because it could not communicate with the NVIDIA driver.", "slurm"),
        ("No devices were found", "slurm"),
    ],
)
def test_the_extra_and_its_pins(tmp_path, answer, extras):
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho '{answer}'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    environment = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    command = ["make", "--dry-run", "--always-make", "environment"]
    steps = subprocess.check_output(command, cwd=REPOSITORY, env=environment, text=True)
    pins = "cuda13" if "cuda13" in extras else "cuda12"
    assert f"envs/{pins}.txt --editable '.[{extras}]'" in steps
