"""Where SimGrid and Scotch are. The Snakefile asks too, so that installing one reruns its part."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

from scancore.support.errors import ScancoreError

NO_SIMGRID = (
    "SimGrid is not installed, so the simulated times are skipped. Install it with "
    "apt-get install python3-simgrid, or set SCANCORE_SIMGRID_PYTHON to a Python that can import simgrid."
)
NO_SCOTCH = (
    "Scotch is not installed, so its column is skipped. Install it with apt-get install scotch, "
    "or with conda install -c conda-forge scotch."
)
SIMULATED_PARTS = ("simulated_alltoall", "simulated_lists", "simulated_reordering", "graph_traffic")


def installed_for(part: str) -> bool:
    """Whether the program that a part of the study would use is there."""
    if part in SIMULATED_PARTS:
        return simgrid_python() is not None
    return part != "hop_bytes" or scotch_mapper() is not None


@cache
def simgrid_python() -> str | None:
    """Debian's bindings are built for Debian's Python, which need not be this one."""
    named = os.environ.get("SCANCORE_SIMGRID_PYTHON")
    candidates = [named] if named else [sys.executable, "/usr/bin/python3"]
    probe = ("-Ic", "import simgrid; print('usable')")
    return next((python for python in candidates if "usable" in _output(python, *probe)), None)


@cache
def scotch_mapper() -> str | None:
    """Debian renames it, because a genome aligner is called gmap too."""
    return next((name for name in ("scotch_gmap", "gmap") if "gmap/gpart" in _output(name, "-V")), None)


def run(name: str, command: list[str | Path], given: str = "") -> subprocess.CompletedProcess[str]:
    finished = subprocess.run(command, input=given, capture_output=True, text=True, check=False)
    if finished.returncode:
        raise ScancoreError(f"{name} failed: {finished.stderr.strip()[-600:]}")
    return finished


def _output(program: str, *arguments: str) -> str:
    try:
        finished = run(program, [program, *arguments])
    except (OSError, ScancoreError):
        return ""
    return finished.stdout + finished.stderr
