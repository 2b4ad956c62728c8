"""Short digests of what a job depends on beyond its input files' times. As params, they trigger reruns."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import scancore
from scancore.bench.machine import versions
from scancore.bench.peers import PEERS
from scancore.kernel.registry import KERNELS

_SOURCES = Path(scancore.__file__).parents[1]
# Code that runs inside the timed region. An edit elsewhere must not cost days of measurements.
_TIMED_CODE = tuple(
    f"scancore.{name}"
    for name in ("cpu", "cuda", "scan", "mpi", "bench.peers", "support.intrinsics", "support.parallel")
)
_IMPORT = re.compile(r"^ *(?:from|import) (scancore[\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)
_LIBRARIES = {"networkit": "networkit", "graphblas": "suitesparse-graphblas"}
_LARGEST_HASHED_FILE = 1 << 26


@cache
def of_variant(variant: str, over_mpi: bool, ppscan: str | None) -> str:
    """Of the variant's module and the timed code that it imports, and of a peer's own program."""
    roots = [(KERNELS | PEERS)[variant].partition(":")[0], "scancore.scan.core_checking"]
    modules = _imported_from([*roots, "scancore.mpi.core_checking"] if over_mpi else roots)
    parts = [path.read_bytes() for path in sorted(modules)]
    if variant in _LIBRARIES:
        parts.append(versions().get(_LIBRARIES[variant], "").encode())
    if variant == "ppscan" and ppscan:
        parts.append(of_input(ppscan).encode())
    return _digest(parts)


@cache
def of_input(name: str) -> str:
    """Of a user's file or folder. It sees a change that keeps, or turns back, the modification time."""
    path = Path(name)
    files = sorted(path.glob("*.bin")) if path.is_dir() else [path, path.with_suffix(".properties")]
    return _digest(_stamp(file) for file in files if file.is_file())


def _stamp(file: Path) -> bytes:
    status = file.stat()
    if status.st_size <= _LARGEST_HASHED_FILE:
        return file.read_bytes()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}".encode()


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:16]


def source_file(module: str) -> Path:
    path = _SOURCES.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def _imported_from(roots: list[str]) -> set[Path]:
    found, pending = set(), list(roots)
    while pending:
        module = pending.pop()
        path = source_file(module)
        if module.startswith(_TIMED_CODE) and path not in found and path.is_file():
            found.add(path)
            pending += _imports(path)
    return found


@cache
def _imports(path: Path) -> list[str]:
    """Every name that may be a module: in `from a import b`, both a and a.b."""
    imports = _IMPORT.findall(path.read_text("utf-8"))
    inner = [f"{module}.{name}" for module, names in imports for name in re.findall(r"\w+", names)]
    return [module for module, _ in imports] + inner
