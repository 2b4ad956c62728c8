"""The one rule for what is made again: an output whose recipe has changed, or that has a flaw.

A job that succeeds leaves the digests of its recipe under results/recipes. They travel with the results, so
nothing depends on Snakemake's own notes in .snakemake.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scancore.graph import store
from scancore.study.bench.record import ANSWERED, TOO_FEW_CORES, TOO_FEW_GPUS, Record
from scancore.support.errors import InputError
from scancore.support.source_digest import digest_of

FORMAT_VERSION = 1
AFTER_FAILURE = Path(".snakemake/scancore-failed")  # there from a failed run until the next one starts
FOLLOWS = "an output that it is made from has changed"

_CHANGES = {
    "entry": "its settings have changed",
    "code": "the code that makes it has changed",
    "files": "a file that it is made from has changed",
    "upstream": FOLLOWS,
}
_ALWAYS_READ_BYTES = 1 << 28
_DAMAGED = "it is truncated, damaged or of another version"
_RESOURCES = {TOO_FEW_GPUS: "GPUs", TOO_FEW_CORES: "cores"}


@dataclass(frozen=True)
class Recipe:
    """How one job makes its outputs. Its function, in `jobs`, is called with `entry` and `extra`."""

    function: str
    output: str  # the first
    code: Any  # a digest of the source, or a version number
    entry: dict[str, Any] = field(default_factory=dict)  # what it takes from the config
    files: Any = None  # the fingerprints of the user's own files
    upstream: Any = None  # the digests of the recipes behind its inputs, whose dates a copy may lose
    extra: dict[str, Any] = field(default_factory=dict)  # arguments that cannot change the result
    flaw: Callable[[], str | None] = lambda: None  # why the output will not do, whatever made it
    is_proven: Callable[[], bool] = lambda: False  # whether the output is right, whatever made it

    @property
    def path(self) -> Path:
        return Path("results/recipes", f"{self.output.removeprefix('results/')}.recipe")

    def digests(self) -> dict[str, Any]:
        """Only digests, since an entry may hold a password."""
        parts = {part: json.dumps(getattr(self, part), sort_keys=True).encode() for part in _CHANGES}
        return {"format_version": FORMAT_VERSION} | {part: digest_of([parts[part]]) for part in parts}

    def why_stale(self) -> str | None:
        """A missing output is left to Snakemake, which makes it only if another job needs it."""
        try:
            made, wanted = json.loads(self.path.read_bytes()), self.digests()
            change = next((_CHANGES[part] for part in _CHANGES if made[part] != wanted[part]), None)
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            change = "nothing says how it was made"
        if change and not self.is_proven():
            return change
        return self.flaw() if Path(self.output).exists() else None


def flaw_of_store(path: str) -> str | None:
    """Reading every byte of a large store takes long, so it waits until a job has failed."""
    if Path(path).stat().st_size > _ALWAYS_READ_BYTES and not AFTER_FAILURE.exists():
        return None if store.is_whole(path) else _DAMAGED
    try:
        store.load(path)
    except InputError:
        return _DAMAGED
    return None


def flaw_of_record(
    path: str, retry: bool = False, available: Callable[[str], int] = lambda _: 0
) -> str | None:
    """`available` tells how many "GPUs" or "cores" each rank would get now."""
    try:
        record = Record.read(path)
    except (InputError, FileNotFoundError):
        return _DAMAGED
    if retry and record.status not in ANSWERED:
        return f"its status is {record.status!r}"
    if resource := _RESOURCES.get(record.status):
        needed = record.gpus if record.status == TOO_FEW_GPUS else record.threads
        # Not if as many were available last time, as on a Slurm node whose cards do not work.
        if "offered" in record.details and record.details["offered"] < needed <= available(resource):
            return f"there are enough {resource} now"
    return None
