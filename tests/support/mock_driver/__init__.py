"""A stand-in for NVIDIA's driver, under the real numba-cuda and CUDA bindings. The PTX executor is its GPU.

It cannot be unloaded, so each use takes a process of its own.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.graphs import REPOSITORY


def build(folder):
    if not shutil.which("cc"):
        pytest.skip("the mock driver needs a C compiler")
    source = Path(__file__).with_name("libcuda.c")
    command = ["cc", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", source, "-o", folder / "libcuda.so.1"]
    subprocess.run(command, check=True)
    return folder


def run_python(folder, code, cards=1, **options):
    """Run code in which `driver` is the installed mock. `folder` is what `build` returned."""
    start = f"from tests.support.mock_driver.calls import install; driver = install({str(folder)!r}, {cards})"
    paths = os.pathsep.join([str(REPOSITORY), str(REPOSITORY / "src")])
    return subprocess.run(
        [sys.executable, "-c", f"{start}\n{code}"],
        env=os.environ | {"PYTHONPATH": paths},
        capture_output=True,
        text=True,
        check=False,
        **options,
    )
