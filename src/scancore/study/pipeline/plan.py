"""A study's plan: each record that it will have, and the rounds behind it. `merging` reads it."""

from pathlib import Path
from typing import Any

from scancore.study.pipeline.cells import ANSWER, EMULATED_RECORD, EMULATED_ROUND, RECORD, REFERENCE, Cell
from scancore.study.pipeline.config import Config
from scancore.study.pipeline.config_files import workflow_home
from scancore.study.pipeline.merging import PLAN_VERSION, Planned
from scancore.study.pipeline.schedule import Schedule
from scancore.study.report.sources import record_files


def make_plan(schedule: Schedule) -> dict[str, Any]:
    config, stamps = schedule.config, schedule.stamps
    cells: dict[str, list[Planned]] = {dataset: [] for dataset in config.datasets}

    def add(cell: Cell, pattern: str, rounds: list[str], stamp: str, obstacle: Any = None) -> None:
        variant = config.kernels[cell.variant]
        cells[cell.dataset].append(
            Planned(cell.path(pattern), cell, rounds, stamp, obstacle, variant.family, variant.params)
        )

    for cell in schedule.timed:
        obstacle = schedule.obstacle(cell)
        # Without a stamp, no earlier time stands for a task that the variant does not do.
        stamp = stamps.round(cell) if cell.task in config.kernels[cell.variant].tasks else ""
        add(cell, RECORD, [] if obstacle else schedule.rounds(cell), stamp, obstacle)
    for dataset, emulated in schedule.emulated.items():
        for cell in dict.fromkeys(cell._replace(variant=REFERENCE, balance="static") for cell in emulated):
            add(cell, EMULATED_RECORD, [cell.path(ANSWER)], stamps.answer(dataset))
        for cell in emulated:
            add(cell, EMULATED_RECORD, [cell.path(EMULATED_ROUND)], stamps.emulation(cell))
    return {
        "format_version": PLAN_VERSION,
        "cells": cells,
        "baselines": [config.baseline] if config.baseline else config.variants,
        "others": other_records(config),
        # These tell whether a time at another setting still stands.
        "codes": {
            f"{name} {task} {over_mpi}": stamps.code(name, task, over_mpi)
            for name, over_mpi in sorted({(cell.variant, cell.ranks > 1) for cell in schedule.timed})
            for task in sorted(config.kernels[name].tasks)
        },
        "graphs": {f"{name} {order}": stamps.graph(name, order) for name in cells for order in config.orders},
    }


def other_records(config: Config) -> list[str]:
    """Those of the folders that the config names, and the single records that ship with the project."""
    shipped = (workflow_home() / "results/measured").resolve()
    studies = [config_file.parent for config_file in shipped.rglob("config.yaml")]
    found = [path for folder in config.records for path in record_files(Path(folder).resolve())]
    found += [path for path in record_files(shipped) if not any(map(path.is_relative_to, studies))]
    own = Path("results/records").resolve()
    return [str(path) for path in dict.fromkeys(found) if not path.is_relative_to(own)]
