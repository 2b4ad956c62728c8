"""Which cells get jobs, in what order, and with which stamps."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from scancore.study.bench.kernel_files import why_outdated
from scancore.study.bench.machine import usable_cards, usable_cores
from scancore.study.bench.record import FAILED, TOO_FEW_CORES, TOO_FEW_GPUS, UNAVAILABLE, Record
from scancore.study.pipeline import cells
from scancore.study.pipeline.cells import ROUND, Cell
from scancore.study.pipeline.config import Config
from scancore.study.pipeline.measuring import missing_software
from scancore.study.pipeline.slurm import Site
from scancore.study.pipeline.stamps import Stamps
from scancore.study.report.grouping import grouped
from scancore.study.report.wording import counted
from scancore.support.caching import cached_property

# Graphs and answers come before any round, so that all cells of a dataset are ready to take turns.
BEFORE_ROUNDS = 10**9


class Schedule:
    def __init__(self, config: Config, site: Site | None, cores: int) -> None:
        """Without a `site`, the jobs run on this machine, with at most `cores`."""
        self.config, self._site, self._cores = config, site, cores
        self.stamps = Stamps(config)
        # On a cluster a round costs hours, and the queue decides when it runs.
        self.together = config.together or ("none" if site else "baseline")
        self._cards = cache(lambda variant: len(usable_cards(config.kernels[variant])))

    @cached_property
    def timed(self) -> list[Cell]:
        return list(cells.timed_cells(self.config))

    @cached_property
    def runnable(self) -> dict[str, list[Cell]]:
        """By dataset."""
        return grouped((cell for cell in self.timed if not self.obstacle(cell)), lambda cell: cell.dataset)

    @cached_property
    def emulated(self) -> dict[str, list[Cell]]:
        return grouped(cells.emulated_cells(self.config), lambda cell: cell.dataset)

    def rounds(self, cell: Cell) -> list[str]:
        pattern = cell.path(ROUND, round="{}")
        return [pattern.format(number) for number in range(1, self.config.rounds + 1)]

    def record(self, cell: Cell) -> Record:
        """The cell's identity, as it would be measured now."""
        return cell.record(self.available(cell, "cores"))

    def priority(self, wildcards: Any) -> int:
        return self._priorities.get((Cell.of(wildcards), int(wildcards.round)), 0)

    def left_out(self) -> Iterator[str]:
        """A sentence for each reason why cells get no job."""
        for obstacle, own in grouped(self.timed, self.obstacle).items():
            if obstacle:
                variants = ", ".join(dict.fromkeys(cell.variant for cell in own))
                yield f"left out {counted(len(own), 'cell')} of {variants}: {obstacle[0]} ({obstacle[1]})"

    def available(self, cell: Cell, resource: str) -> int:
        """How many "GPUs" or "cores" each of the cell's ranks would get."""
        if self._site:
            share = self._site.share(cell.gpus, cell.ranks)
            return share.gpus if resource == "GPUs" else share.cores
        if resource == "GPUs":
            return self._cards(cell.variant) // cell.ranks
        return min(self._cores, len(usable_cores())) // cell.ranks

    @cached_property
    def _priorities(self) -> dict[tuple[Cell, int], int]:
        """Round by round, and in each the datasets one after another, so a cell's rounds lie far apart."""
        turns = [
            (cell, number)
            for number in range(1, self.config.rounds + 1)
            for own in self.runnable.values()
            for cell in cells.in_turns(own, number)
        ]
        return {turn: len(turns) - place for place, turn in enumerate(turns)}

    def obstacle(self, cell: Cell) -> tuple[str, str] | None:
        """The status and the message of a cell that cannot run."""
        return self._why_not(cell._replace(dataset="", order=""))

    @cache  # noqa: B019 (a process has one schedule)
    def _why_not(self, cell: Cell) -> tuple[str, str] | None:
        variant = self.config.kernels[cell.variant]
        if cell.task not in variant.tasks:
            return UNAVAILABLE, f"it does not do the task {cell.task}, only {', '.join(variant.tasks)}"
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
