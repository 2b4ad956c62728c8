"""Which cells get jobs, and in what order."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cache, cached_property
from typing import Any

from scancore.study.bench.kernel_files import why_outdated
from scancore.study.bench.machine import usable_cards, usable_cores
from scancore.study.bench.record import FAILED, TOO_FEW_CORES, TOO_FEW_GPUS, UNAVAILABLE, Record
from scancore.study.pipeline import cells
from scancore.study.pipeline.cells import ANSWER, EMULATED_CELL, EMULATED_ROUND, REFERENCE, ROUND, Cell
from scancore.study.pipeline.config import Config
from scancore.study.pipeline.measuring import missing_software
from scancore.study.pipeline.resources import Wildcards
from scancore.study.pipeline.slurm import Site

# Graphs and answers come before any round, so that all cells of a dataset are ready to take turns.
BEFORE_ROUNDS = 10**9
_EMULATED_RECORD = f"results/records/{EMULATED_CELL}.json"


class Schedule:
    def __init__(self, config: Config, site: Site | None, cores: int) -> None:
        """Without a `site`, the jobs run on this machine, with at most `cores`."""
        self._config, self._site, self._cores = config, site, cores
        # On a cluster a round costs hours, and the queue decides when it runs.
        self.together = config.together or ("none" if site else "baseline")
        self._cards, self._why_not = cache(self._count_cards), cache(self._find_obstacle)

    @cached_property
    def timed(self) -> list[Cell]:
        return list(cells.timed_cells(self._config))

    @cached_property
    def runnable(self) -> list[Cell]:
        return [cell for cell in self.timed if not self._obstacle(cell)]

    @cached_property
    def entries(self) -> list[dict[str, Any]]:
        """Each record of the study, and the files that it is merged from."""
        return list(self._entries())

    def earlier_round(self, wildcards: Wildcards) -> list[str]:
        number = int(wildcards.round)
        return [Cell.of(wildcards).path(ROUND, round=number - 1)] if number > 1 else []

    def record(self, cell: Cell) -> Record:
        """The cell's identity, as it would be measured now."""
        return cell.record(self.available(cell, "cores"), self._config.kernels[cell.variant])

    def priority(self, wildcards: Wildcards) -> int:
        return self._priorities.get((Cell.of(wildcards), int(wildcards.round)), 0)

    def left_out(self) -> Iterator[str]:
        """A sentence for each reason why cells get no job."""
        variants: dict[tuple[str, str], list[str]] = {}
        for cell in self.timed:
            if obstacle := self._obstacle(cell):
                variants.setdefault(obstacle, []).append(cell.variant)
        for (status, message), own in variants.items():
            count = "1 cell" if len(own) == 1 else f"{len(own):,} cells"
            yield f"left out {count} of {', '.join(dict.fromkeys(own))}: {status} ({message})"

    def available(self, cell: Cell, resource: str) -> int:
        """How many "GPUs" or "cores" each of the cell's ranks would get."""
        if self._site:
            share = self._site.share(cell.gpus, cell.ranks)
            return share.gpus if resource == "GPUs" else share.cores
        if resource == "GPUs":
            return self._cards(cell.variant) // cell.ranks
        return min(self._cores, len(usable_cores())) // cell.ranks

    def _entries(self) -> Iterator[dict[str, Any]]:
        for cell in self.timed:
            obstacle = self._obstacle(cell)
            numbers = range(1, 1 if obstacle else self._config.rounds + 1)
            rounds = [cell.path(ROUND, round=number) for number in numbers]
            yield {
                "path": cell.path(),
                "cell": cell,
                "rounds": rounds,
                "obstacle": obstacle,
                "variant": asdict(self._config.kernels[cell.variant]) if obstacle else None,
            }
        emulated = list(cells.emulated_cells(self._config))
        for cell in dict.fromkeys(cell._replace(variant=REFERENCE, balance="static") for cell in emulated):
            yield {"path": cell.path(_EMULATED_RECORD), "rounds": [cell.path(ANSWER)]}
        for cell in emulated:
            yield {"path": cell.path(_EMULATED_RECORD), "rounds": [cell.path(EMULATED_ROUND)]}

    @cached_property
    def _priorities(self) -> dict[tuple[Cell, int], int]:
        """Round by round, and in each the datasets one after another, so a cell's rounds lie far apart."""
        by_dataset: dict[str, list[Cell]] = {}
        for cell in self.runnable:
            by_dataset.setdefault(cell.dataset, []).append(cell)
        turns = [
            (cell, number)
            for number in range(1, self._config.rounds + 1)
            for own in by_dataset.values()
            for cell in cells.in_turns(own, number)
        ]
        return {turn: len(turns) - place for place, turn in enumerate(turns)}

    def _obstacle(self, cell: Cell) -> tuple[str, str] | None:
        """The status and the message of a cell that cannot run."""
        return self._why_not(cell._replace(dataset="", order=""))

    def _find_obstacle(self, cell: Cell) -> tuple[str, str] | None:
        variant = self._config.kernels[cell.variant]
        if cell.task not in variant.tasks:
            return UNAVAILABLE, f"it does not do the task {cell.task}"
        if not variant.build and (outdated := why_outdated(variant)):
            return FAILED, f"{outdated}; compile it again, or give its entry a build"
        if self._site and not self._site.nodes:
            return None  # a dry run, away from the cluster
        needs = [(TOO_FEW_GPUS, "GPUs", cell.gpus), (TOO_FEW_CORES, "cores", cell.threads_with(cores=1))]
        for status, resource, needed in needs:
            if needed and (offered := self.available(cell, resource)) < needed:
                place = "the cluster" if self._site else "this machine" if resource == "GPUs" else "the run"
                if cell.ranks == 1:
                    return status, f"it needs {needed}, and {place} has {offered}"
                return (
                    status,
                    f"its {cell.ranks} ranks need {needed} each, and {place} has {offered} for each",
                )
        message = missing_software(variant, cell.ranks, on_slurm=bool(self._site))
        return (UNAVAILABLE, message) if message else None

    def _count_cards(self, variant: str) -> int:
        return len(usable_cards(self._config.kernels[variant]))
