"""Which cells get jobs here, in what order, and what each job's result depends on."""

import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from scancore.bench.machine import usable_cards, usable_cores
from scancore.bench.record import TOO_FEW_CORES, TOO_FEW_GPUS, UNAVAILABLE
from scancore.pipeline import cells, fingerprints, redo
from scancore.pipeline.cells import ANSWER, EMULATED_CELL, EMULATED_ROUND, REFERENCE, ROUND, Cell
from scancore.pipeline.config import Config
from scancore.pipeline.errors import one_line_errors
from scancore.pipeline.measuring import missing_software
from scancore.pipeline.needs import Need, Needs, Wildcards
from scancore.pipeline.snakemake_internals import Snakemake

# Graphs and answers come before any round, so that all cells of a dataset are ready to take turns.
BEFORE_ROUNDS = 10**9
_TABLE = "results/timings.csv"
_EMULATED_RECORD = f"results/records/{EMULATED_CELL}.json"


class Schedule:
    def __init__(
        self, config: Config, snakemake: Snakemake, needs: Needs, check_partitions: Callable[[], None]
    ) -> None:
        self._check_partitions = check_partitions
        self._config, self._snakemake, self._needs = config, snakemake, needs
        self._code, self._cards = cache(self._digest_code), cache(self._count_cards)
        self._why_not = cache(self._find_obstacle)

    def description(self, wildcards: Wildcards) -> str:
        """All that decides a job's record, apart from its graph."""
        cell, config = dict(wildcards.items()), self._config
        described: dict[str, Any] = {"cell": cell}
        if "variant" in cell:  # a reference answer stays right, whatever is edited
            variant, task = config.kernels[cell["variant"]], cells.Setting.named(cell["setting"]).task
            described["code"] = self._code(variant.name, task, cell.get("ranks", "1") != "1")
            described["variant"] = asdict(variant) | {"tasks": []}
            if "round" in cell:
                described |= {
                    "repeats": config.repeats,
                    "gpu_memory": config.gpu_memory if variant.gpu else None,
                }
        return json.dumps(described)

    def answer(self, wildcards: Wildcards) -> str:
        path = ANSWER.format(**dict(wildcards.items()))
        self._snakemake.redo(path, redo.why_redo_record(path, self._config.retry))
        return path

    def earlier_round(self, wildcards: Wildcards) -> list[str]:
        self._snakemake.keep_scheduler_asleep()  # here, since the scheduler is made right after the jobs
        number = int(wildcards.round)
        return [Cell.of(wildcards).path(ROUND, round=number - 1)] if number > 1 else []

    def priority(self, wildcards: Wildcards) -> int:
        return self._priorities.get((Cell.of(wildcards), int(wildcards.round)), 0)

    def rounds(self, _: Wildcards) -> list[str]:
        """The files that the records are merged from."""
        return self._checked_rounds

    def plan(self, _: Wildcards) -> str:
        """What the timings job makes of them; `pipeline.merging` reads this."""
        config = self._config
        codes = {
            f"{name} {task} {over_mpi}": self._code(name, task, over_mpi)
            for name, over_mpi in {(cell.variant, cell.ranks > 1) for cell in self._timed}
            for task in config.kernels[name].tasks
        }
        baselines = [config.baseline] if config.baseline else config.variants
        return json.dumps(
            {"cells": list(self._entries()), "codes": codes, "baselines": baselines}, sort_keys=True
        )

    def _entries(self) -> Iterator[dict[str, Any]]:
        for cell in self._timed:
            obstacle = self._obstacle(cell)
            yield {"path": cell.path(), "cell": cell, "rounds": self._rounds_of(cell), "obstacle": obstacle}
        emulated = cells.emulated_cells(self._config)
        for cell in dict.fromkeys(cell._replace(variant=REFERENCE, balance="static") for cell in emulated):
            yield {"path": cell.path(_EMULATED_RECORD), "rounds": [cell.path(ANSWER)]}
        for cell in emulated:
            yield {"path": cell.path(_EMULATED_RECORD), "rounds": [cell.path(EMULATED_ROUND)]}

    @cached_property
    def _timed(self) -> list[Cell]:
        return list(cells.timed_cells(self._config))

    @cached_property
    def _priorities(self) -> dict[tuple[Cell, int], int]:
        """Round by round, and in each the datasets one after another, so a cell's rounds lie far apart."""
        by_dataset: dict[str, list[Cell]] = {}
        for cell in self._timed:
            if not self._obstacle(cell):
                by_dataset.setdefault(cell.dataset, []).append(cell)
        turns = [
            (cell, number)
            for number in range(1, self._config.rounds + 1)
            for own in by_dataset.values()
            for cell in cells.in_turns(own, number)
        ]
        return {turn: len(turns) - place for place, turn in enumerate(turns)}

    @cached_property
    def _checked_rounds(self) -> list[str]:
        entries = list(self._entries())
        with one_line_errors():
            for entry in entries:
                self._redo_if_needed(entry)
        return [path for entry in entries for path in entry["rounds"]]

    def _redo_if_needed(self, entry: dict[str, Any]) -> None:
        def available(resource: str) -> int:
            return self._available(entry["cell"], resource)

        for path in entry["rounds"]:
            if reason := redo.why_redo_record(path, self._config.retry, available):
                return self._snakemake.redo(path, reason)  # the later rounds follow
        was_merged = entry["rounds"] and Path(entry["rounds"][0]).exists() and Path(_TABLE).exists()
        if was_merged and (not Path(entry["path"]).exists() or redo.why_redo_record(entry["path"])):
            self._snakemake.redo(_TABLE, f"{entry['path']} is missing or damaged")

    def _rounds_of(self, cell: Cell) -> list[str]:
        rounds = 0 if self._obstacle(cell) else self._config.rounds
        return [cell.path(ROUND, round=number) for number in range(1, rounds + 1)]

    def _obstacle(self, cell: Cell) -> tuple[str, str] | None:
        """The status and the message of a cell that cannot run here."""
        return self._why_not(cell._replace(dataset="", order=""))

    def _find_obstacle(self, cell: Cell) -> tuple[str, str] | None:
        self._check_partitions()
        variant, on_slurm = self._config.kernels[cell.variant], self._snakemake.on_slurm()
        if cell.task not in variant.tasks:
            return UNAVAILABLE, f"it does not do the task {cell.task}"
        if not (on_slurm or self._snakemake.runs_here()):
            return None
        needs = [(TOO_FEW_GPUS, "GPUs", cell.gpus), (TOO_FEW_CORES, "cores", cell.threads_with(cores=1))]
        for status, resource, needed in needs:
            if needed and (offered := self._available(cell, resource)) < needed:
                place = "the cluster" if on_slurm else "this machine" if resource == "GPUs" else "the run"
                if cell.ranks > 1:
                    return (
                        status,
                        f"its {cell.ranks} ranks need {needed} each, and {place} has {offered} for each",
                    )
                return status, f"it needs {needed}, and {place} has {offered}"
        message = missing_software(variant, cell.ranks, on_slurm)
        return (UNAVAILABLE, message) if message else None

    def _available(self, cell: Cell, resource: str) -> int:
        """How many "GPUs" or "cores" each of the cell's ranks would get."""
        if self._snakemake.on_slurm():
            asked = self._needs.request(Need(0, 0, 0, gpus=cell.gpus, ranks=cell.ranks, timed=True))
            return (asked["gpu"] or 0) // cell.ranks if resource == "GPUs" else asked["threads"]
        if resource == "GPUs":
            return self._cards(cell.variant) // cell.ranks
        return min(self._snakemake.cores or sys.maxsize, len(usable_cores())) // cell.ranks

    def _count_cards(self, variant: str) -> int:
        return len(usable_cards(self._config.kernels[variant]))

    def _digest_code(self, variant: str, task: str, over_mpi: bool) -> str:
        with one_line_errors():
            return fingerprints.of_variant(self._config.kernels[variant], task, over_mpi)
