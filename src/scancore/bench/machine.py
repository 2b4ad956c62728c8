"""What a record says of the machine: its hardware, the versions in use and the memory that a run took."""

import os
import platform
import re
import resource
import sys
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

from scancore import __version__
from scancore.bench.record import Record
from scancore.support.parallel import thread_count

_PACKAGES = ("numpy", "numba", "numba-cuda", "networkit", "suitesparse-graphblas", "mpi4py")


def stamped(record: Record, gpus: list[str]) -> Record:
    """The record, with this machine and this moment. `gpus` names the cards in use."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return replace(record, hardware=hardware(gpus), versions=versions(), created=now)


def marked(record: Record, status: str, message: str) -> Record:
    """The record of a cell that has no time."""
    return replace(stamped(record, []), status=status, message=message)


def hardware(gpus: list[str]) -> dict[str, Any]:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return {"cpu": _cpu_name(), "cores": thread_count(), "memory_bytes": memory, "gpus": gpus}


def versions() -> dict[str, str]:
    found = {"scancore": __version__, "python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


def reset_peak_memory() -> None:
    """Start the high-water mark again from what is resident now, where Linux allows it."""
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")


def peak_memory() -> int:
    """The most bytes that this process has had resident."""
    unit = 1 if sys.platform == "darwin" else 1024
    return high_water_mark(os.getpid()) or resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def high_water_mark(pid: int) -> int | None:
    """A running Linux process's peak. Unlike ru_maxrss, it holds nothing inherited from the parent."""
    with suppress(OSError):
        if peak := re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text()):
            return int(peak[1]) * 1024
    return None


def _cpu_name() -> str:
    listing = Path("/proc/cpuinfo")
    name = listing.exists() and re.search(r"^model name\s*: (.+)", listing.read_text(), re.MULTILINE)
    return name[1] if name else platform.machine()
