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

_INSTALL = """
import os, sys
if "resource_tracker" not in sys.orig_argv[-1]:
    from tests.support.mock_driver.calls import install
    driver = install({folder!r}, int(os.environ["MOCK_CARDS"]))
"""


def build(folder):
    if not shutil.which("cc"):
        pytest.skip("the mock driver needs a C compiler")
    source = Path(__file__).with_name("libcuda.c")
    command = ["cc", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", source, "-o", folder / "libcuda.so.1"]
    subprocess.run(command, check=True)
    # So that the processes which gpu-check starts have the mock too.
    (folder / "sitecustomize.py").write_text(_INSTALL.format(folder=str(folder)))
    return folder


def environment(folder, cards):
    """In which every Python process has the mock. `folder` is what `build` returned."""
    paths = os.pathsep.join(map(str, [folder, REPOSITORY, REPOSITORY / "src"]))
    return os.environ | {"PYTHONPATH": paths, "MOCK_CARDS": str(cards)}


def run_python(folder, code, cards=1, **options):
    """Run code in which `driver` is the installed mock."""
    return subprocess.run(
        [sys.executable, "-c", f"from sitecustomize import driver\n{code}"],
        env=environment(folder, cards),
        capture_output=True,
        text=True,
        check=False,
        **options,
    )
