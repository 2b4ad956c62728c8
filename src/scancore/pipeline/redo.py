"""Files that exist, and look finished to Snakemake, but have to be made again."""

from collections.abc import Callable
from pathlib import Path

from scancore.bench.record import EMULATED, OK, TOO_FEW_GPUS, UNTIMED, Record
from scancore.graph import store
from scancore.pipeline.config import Config
from scancore.support.errors import InputError


def why_redo_store(path: str) -> str | None:
    if Path(path).exists() and not store.is_whole(path):
        return "it is truncated, damaged or of another version"
    return None


def why_redo_record(path: str, config: Config, gpus_on_offer: Callable[[], int]) -> str | None:
    if not Path(path).exists():
        return None
    try:
        record = Record.read(path)
    except InputError:
        return "it is truncated, damaged or of another version"
    if (record.eps, record.mu) != (config.eps, config.mu):
        return f"it was measured at eps {record.eps}, mu {record.mu}"
    if config.retry and record.status not in (OK, EMULATED, UNTIMED):
        return f"its status is {record.status!r}"
    # Not if as many were on offer last time, as on a Slurm node whose cards do not work.
    if record.status == TOO_FEW_GPUS and record.details["gpus_offered"] < record.gpus <= gpus_on_offer():
        return "there are enough GPUs now"
    return None
