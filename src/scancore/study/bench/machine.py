"""What a record says of the machine: its hardware, the versions in use and the memory that a run took."""

import hashlib
import json
import os
import platform
import re
import resource
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from scancore import __version__
from scancore.kernel.variant import Variant
from scancore.study.bench.record import OUT_OF_MEMORY, UNAVAILABLE, WRONG, Record
from scancore.support.addresses import without_secrets
from scancore.support.errors import UnavailableError, WrongAnswerError

if TYPE_CHECKING:
    from scancore.kernel.contract import Options

_PACKAGES = ("numpy", "numba", "numba-cuda", "networkit", "suitesparse-graphblas", "mpi4py")
_STATUSES = {MemoryError: OUT_OF_MEMORY, UnavailableError: UNAVAILABLE, WrongAnswerError: WRONG}
_QUOTED_LETTERS = 200
_CUDA_PACKAGES = ("cuda-bindings", "cuda-toolkit")


def stamped(record: Record, gpus: list[str]) -> Record:
    """The record, with this machine and this moment. `gpus` names the cards in use."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    used = versions() | (cuda_versions() if gpus else {})
    cpu, memory = _cpu_name(), os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    hardware = {
        "id": _identity(cpu, memory),
        "cpu": cpu,
        "cores": len(usable_cores()),
        "memory_bytes": memory,
        "gpus": gpus,
    }
    return replace(record, hardware=hardware, versions=used, created=now)


def marked(record: Record, status: str, message: str) -> Record:
    """The record of a cell that has no time."""
    return replace(stamped(record, []), status=status, message=without_secrets(message))


def marked_for(record: Record, error: Exception) -> Record | None:
    """None unless the error has a status of its own."""
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            return marked(record, status, str(error))
    return None


def usable_cores() -> list[int]:
    return sorted(os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(os.cpu_count() or 1))


def usable_cards(variant: Variant) -> list[str]:
    """Our kernels need numba-cuda. Another's may need only the driver."""
    from scancore.cuda import discovery

    return discovery.gpu_names() or ([] if variant.ours else discovery.cards())


def cards_in_use(variant: Variant, options: "Options") -> list[str]:
    is_on_cards = variant.gpu and not options.emulate
    return usable_cards(variant)[options.first_gpu :][: options.gpus] if is_on_cards else []


def is_mock(gpus: list[str]) -> bool:
    """The tests' stand-in for NVIDIA's driver gives times like any other, but they measure nothing."""
    return any(name.startswith("Mock ") for name in gpus)


def versions() -> dict[str, str]:
    system = f"{platform.system()} {platform.release()}"
    with suppress(OSError):
        system = f"{platform.freedesktop_os_release()['PRETTY_NAME']}, {system}"
    return {"scancore": __version__, "python": platform.python_version(), "os": system} | _of(_PACKAGES)


def commits(kernel_file: Path | None = None) -> dict[str, str]:
    """The git commits of scancore, of the working directory, and of a kernel that lies in neither."""
    from importlib import metadata

    found = {"scancore-commit": _commit(Path(__file__)), "commit": _commit(Path.cwd())}
    with suppress(metadata.PackageNotFoundError):  # pip notes the commit of an install from a git URL
        origin = json.loads(metadata.distribution("scancore").read_text("direct_url.json") or "{}")
        found["scancore-commit"] = found["scancore-commit"] or origin.get("vcs_info", {}).get("commit_id")
    if kernel_file and (commit := _commit(kernel_file)) not in found.values():
        found["kernel-commit"] = commit
    return {name: commit for name, commit in found.items() if commit}


def _commit(path: Path) -> str:
    """It ends in -dirty after an edit. A file must be tracked: an environment may lie inside any checkout."""
    git = ["git", "-C", str(path if path.is_dir() else path.parent)]
    ask = partial(subprocess.check_output, text=True, stderr=subprocess.DEVNULL)
    with suppress(OSError, subprocess.CalledProcessError):
        if path.is_dir() or ask([*git, "ls-files", "--", path.name]):
            return ask([*git, "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]).strip()
    return ""


def cuda_versions() -> dict[str, str]:
    from scancore.cuda.discovery import driver_versions

    return driver_versions() | _of(_CUDA_PACKAGES)


def _of(packages: tuple[str, ...]) -> dict[str, str]:
    from importlib import metadata  # slow, and the process that only starts a worker does not need it

    found = {}
    for package in packages:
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


def ending(status: int) -> str:
    """How a process ended, from its exit status as subprocess gives it."""
    return f"ended with status {status}" if status >= 0 else f"crashed ({signal.strsignal(-status)})"


def last_words(printed: str) -> str:
    words = " ".join(printed[-_QUOTED_LETTERS:].split())
    return f"; its last output was: {words}" if words else ""


def _identity(cpu: str, memory: int) -> str:
    """Tells apart machines of one make, and gives away no host name. A cluster's like nodes count as one."""
    installation = Path("/etc/machine-id")
    place = (
        os.environ.get("SCANCORE_MACHINE")
        or os.environ.get("SLURM_CLUSTER_NAME")
        or platform.node() + (installation.read_text() if installation.is_file() else "")
    )
    return hashlib.sha256(f"{place} {cpu} {memory / 2**30:.0f}".encode()).hexdigest()[:8]


def _cpu_name() -> str:
    listing = Path("/proc/cpuinfo")
    name = listing.exists() and re.search(r"^model name\s*: (.+)", listing.read_text(), re.MULTILINE)
    return name[1] if name else platform.machine()
