"""Which finished rounds are measured again, so that the cells which are compared take turns in one run."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import takewhile

from scancore.study.bench.record import BROKEN, OK, Record
from scancore.study.pipeline.cells import ROUND, Cell
from scancore.study.pipeline.config import Config
from scancore.study.pipeline.merging import read_if_whole
from scancore.study.pipeline.schedule import Schedule
from scancore.study.report.baselines import as_measured_beside, baseline_cell
from scancore.study.report.study import grouped, runs_of


class Turns:
    def __init__(
        self,
        config: Config,
        schedule: Schedule,
        is_current: Callable[[Cell, int], bool],
        code: Callable[[Cell], str],
    ) -> None:
        """`is_current` tells whether a round would be kept for its own sake."""
        self._config, self._schedule, self._is_current, self._code = config, schedule, is_current, code
        self._groups = cache(lambda: grouped(schedule.runnable, lambda cell: (cell.dataset, cell.setting)))
        self._repeated = cache(self._find_repeated)

    def why_again(self, cell: Cell, number: int) -> str | None:
        if self._schedule.together == "none":
            return None
        cells, shared_rounds = self._repeated(cell.dataset, cell.setting)
        is_due = cell in cells and number > shared_rounds
        return "it must take turns with the cells that it is compared with" if is_due else None

    def _find_repeated(self, dataset: str, setting: str) -> tuple[set[Cell], int]:
        """The cells that must take turns, and how many rounds they have already done so for."""
        found = {cell: self._runs(cell) for cell in self._groups().get((dataset, setting), [])}
        runs = {cell: own for cell, own in found.items() if own is not None}
        cells = set(runs) if self._schedule.together == "all" else self._lacking_a_baseline(runs)
        rounds = zip(*(runs[cell] for cell in cells), strict=False)
        shared = len(list(takewhile(lambda ids: len(set(ids)) == 1, rounds)))
        # Under another --cores, the rounds to come would not fit those that there are.
        if 0 < shared < self._config.rounds and not all(map(self._has_same_threads, cells)):
            return cells, 0
        return cells, shared

    def _has_same_threads(self, cell: Cell) -> bool:
        return Record.read(cell.path(ROUND, round=1)).threads == self._schedule.record(cell).threads

    def _runs(self, cell: Cell) -> tuple[str, ...] | None:
        """The run of each round that stands. None if one has no time, since the cell then has none."""
        runs: tuple[str, ...] = ()
        for number in range(1, self._config.rounds + 1):
            if not self._is_current(cell, number):
                break
            if (record := Record.read(cell.path(ROUND, round=number))).status != OK:
                return None
            runs += runs_of(record)
        return runs

    def _lacking_a_baseline(self, runs: dict[Cell, tuple[str, ...]]) -> set[Cell]:
        """The cells that have no time of their baseline from their own turns, and those baselines."""
        planned = {cell: replace(self._schedule.record(cell), source=self._code(cell)) for cell in runs}
        stored = {cell: read_if_whole(cell.path()) for cell in runs}
        unchanged = {cell: own for cell, own in stored.items() if own and own.source == planned[cell].source}
        # What failed and is only tried again is not expected to become the baseline of all the others.
        present = {
            cell.variant
            for cell in runs
            if runs[cell] or unchanged.get(cell, planned[cell]).status not in BROKEN
        }
        name = self._config.baseline or next((name for name in self._config.variants if name in present), "")
        cell_of, records = {id(record): cell for cell, record in planned.items()}, list(planned.values())
        baselines = {cell: cell_of.get(id(baseline_cell(planned[cell], name, records))) for cell in runs}

        def is_settled(cell: Cell) -> bool:
            own, other = unchanged.get(cell), baselines[cell]
            if not own or runs_of(own) != runs[cell] or len(runs[cell]) < self._config.rounds:
                return False
            return (
                not other
                or runs_of(as_measured_beside(own, unchanged.get(other, planned[other]))) == runs[cell]
            )

        cells = {cell for cell in runs if not is_settled(cell)}
        while more := {other for cell in cells if (other := baselines[cell])} - cells:
            cells |= more
        return cells
