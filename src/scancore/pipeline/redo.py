"""Files that exist, and look finished to Snakemake, but have to be made again."""

from collections.abc import Callable
from pathlib import Path

from scancore.bench.record import EMULATED, OK, TOO_FEW_CORES, TOO_FEW_GPUS, UNTIMED, Record
from scancore.graph import store
from scancore.pipeline.config import Config
from scancore.support.errors import InputError

_DAMAGED = "it is truncated, damaged or of another version"
_RESOURCES = {TOO_FEW_GPUS: "GPUs", TOO_FEW_CORES: "cores"}


def why_redo_store(path: str) -> str | None:
    return _DAMAGED if Path(path).exists() and not store.is_whole(path) else None


def why_redo_record(path: str, config: Config, on_offer: Callable[[Record], int]) -> str | None:
    """`on_offer` tells how many of the GPUs or cores that a record lacked each rank would get now."""
    if not Path(path).exists():
        return None
    try:
        record = Record.read(path)
    except InputError:
        return _DAMAGED
    if (record.eps, record.mu) != (config.eps, config.mu):
        return f"it was measured at eps {record.eps}, mu {record.mu}"
    if config.retry and record.status not in (OK, EMULATED, UNTIMED):
        return f"its status is {record.status!r}"
    if record.status in _RESOURCES:
        needed = record.gpus if record.status == TOO_FEW_GPUS else record.threads
        # Not if as many were on offer last time, as on a Slurm node whose cards do not work.
        if record.details.get("offered", 0) < needed <= on_offer(record):
            return f"there are enough {_RESOURCES[record.status]} now"
    return None
