"""The files that a study is made of: what each should say of itself, and how to read what it does say."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from scancore.graph import store
from scancore.study.bench.record import ANSWERED, SIMULATED, TOO_FEW_CORES, TOO_FEW_GPUS, Record
from scancore.study.datasets.catalogue import pinned_checksum
from scancore.study.pipeline import builds
from scancore.study.pipeline.cells import ANSWER, EMULATED_ROUND, STORE, Cell
from scancore.study.pipeline.inspection import Wanted
from scancore.study.pipeline.schedule import Schedule

AFTER_FAILURE = Path(".snakemake/scancore-failed")  # there from a failed run until the next one starts

_ALWAYS_READ_BYTES = 1 << 28
_RESOURCES = {TOO_FEW_GPUS: "GPUs", TOO_FEW_CORES: "cores"}


def for_graphs(schedule: Schedule, datasets: list[str], orders: Iterable[str]) -> Iterator[Wanted]:
    config, stamps = schedule.config, schedule.stamps
    for dataset in datasets:
        downloads = config.downloads(dataset)
        for path, url in downloads.items():
            stamp = stamps.download(dataset, path)
            yield Wanted(path, "download", stamp, partial(_read_download, url, stamp))
        original = STORE.format(dataset=dataset, order="original")
        rule = "generate" if "generator" in config.catalogue[dataset] else "convert"
        yield Wanted(original, rule, stamps.graph(dataset), _read_store, tuple(downloads))
        for order in orders:
            path = STORE.format(dataset=dataset, order=order)
            yield Wanted(path, "reorder", stamps.graph(dataset, order), _read_store, (original,))


def for_measuring(schedule: Schedule, datasets: list[str]) -> Iterator[Wanted]:
    config, stamps = schedule.config, schedule.stamps

    def rounds(cell: Cell, paths: list[str], rule: str, stamp: str) -> Iterator[Wanted]:
        read, answer = partial(_read_round, schedule, cell), cell.path(ANSWER)
        original = cell.path(STORE, order="original")
        yield Wanted(answer, "answer", stamps.answer(cell.dataset), read, (original,))
        made_from = (cell.path(STORE), answer, *builds.paths_of(config.kernels[cell.variant]))
        for path in paths:
            yield Wanted(path, rule, stamp, read, made_from)
            made_from = (path,)

    for path in config.builds:
        yield Wanted(path, "build", stamps.build(path), partial(builds.inspect, config.retry))
    yield from for_graphs(schedule, datasets, config.orders)
    for dataset in datasets:
        for cell in schedule.runnable.get(dataset, []):
            rule = "measure_gpu" if cell.gpus else "measure_cpu"
            yield from rounds(cell, schedule.rounds(cell), rule, stamps.round(cell))
        for cell in schedule.emulated.get(dataset, []):
            yield from rounds(cell, [cell.path(EMULATED_ROUND)], "emulate", stamps.emulation(cell))


def _read_round(schedule: Schedule, cell: Cell, path: str) -> tuple[str, str | None]:
    record = Record.read(path)
    if schedule.config.retry and record.status not in ANSWERED:
        return record.stamp, f"its status is {record.status!r}"
    if record.message == SIMULATED and "NUMBA_ENABLE_CUDASIM" not in os.environ:
        return record.stamp, "it ran in numba's simulator"
    if resource := _RESOURCES.get(record.status):
        needed = record.gpus if record.status == TOO_FEW_GPUS else record.threads
        # Not if as many were available last time, as on a Slurm node whose cards do not work.
        if record.details.get("offered", needed) < needed <= schedule.available(cell, resource):
            return record.stamp, f"there are enough {resource} now"
    return record.stamp, None


def _read_download(url: str, stamp: str, path: str) -> tuple[str, None]:
    return stamp if pinned_checksum(Path(path), url) else "", None


def _read_store(path: str) -> tuple[str, None]:
    """Reading every byte of a large store takes long, so that waits until a job has failed."""
    if Path(path).stat().st_size <= _ALWAYS_READ_BYTES or AFTER_FAILURE.exists():
        store.load(path)
    return store.notes(path).get("stamp", ""), None
