"""Files that exist, and look finished to Snakemake, but have to be made again."""

from collections.abc import Callable
from pathlib import Path

from scancore.bench.record import ANSWERED, TOO_FEW_CORES, TOO_FEW_GPUS, Record
from scancore.graph import store
from scancore.support.errors import InputError

AFTER_FAILURE = Path(".snakemake/scancore-failed")  # there from a failed run until the next one starts

_ALWAYS_READ_BYTES = 1 << 28
_DAMAGED = "it is truncated, damaged or of another version"
_RESOURCES = {TOO_FEW_GPUS: "GPUs", TOO_FEW_CORES: "cores"}


def why_redo_store(path: str) -> str | None:
    """Reading every byte of a large store takes long, so it waits until a job has failed."""
    if not Path(path).exists():
        return None
    if Path(path).stat().st_size > _ALWAYS_READ_BYTES and not AFTER_FAILURE.exists():
        return None if store.is_whole(path) else _DAMAGED
    try:
        store.load(path)
    except InputError:
        return _DAMAGED
    return None


def why_redo_record(
    path: str, retry: bool = False, available: Callable[[str], int] = lambda _: 0
) -> str | None:
    """`available` tells how many "GPUs" or "cores" each rank would get now."""
    if not Path(path).exists():
        return None
    try:
        record = Record.read(path)
    except InputError:
        return _DAMAGED
    if retry and record.status not in ANSWERED:
        return f"its status is {record.status!r}"
    if resource := _RESOURCES.get(record.status):
        needed = record.gpus if record.status == TOO_FEW_GPUS else record.threads
        # Not if as many were available last time, as on a Slurm node whose cards do not work.
        if "offered" in record.details and record.details["offered"] < needed <= available(resource):
            return f"there are enough {resource} now"
    return None
