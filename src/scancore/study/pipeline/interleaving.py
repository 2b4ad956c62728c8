"""Which finished rounds are measured again, so that the cells which are compared take turns in one run."""

from itertools import takewhile

from scancore.study.bench.record import BROKEN, OK, Record
from scancore.study.pipeline.cells import Cell
from scancore.study.pipeline.inspection import Inspection
from scancore.study.pipeline.merging import read_if_whole
from scancore.study.pipeline.schedule import Schedule
from scancore.study.report.baselines import as_measured_beside, baseline_cell
from scancore.study.report.grouping import grouped, runs_of


def arrange(schedule: Schedule, inspection: Inspection, dataset: str) -> None:
    """The dataset's files have been inspected."""
    for cells in grouped(schedule.runnable.get(dataset, []), lambda cell: cell.setting).values():
        rounds = {
            cell: list(map(Record.read, takewhile(inspection.stands, schedule.rounds(cell))))
            for cell in cells
        }
        # A round without a time leaves its cell without one.
        timed = {cell: own for cell, own in rounds.items() if all(one.status == OK for one in own)}
        runs = {cell: tuple(run for one in own for run in runs_of(one)) for cell, own in timed.items()}
        if not any(runs.values()):
            continue
        together = (
            set(runs) if schedule.together == "all" else _lacking_a_baseline(schedule, inspection, runs)
        )
        by_round = zip(*(runs[cell] for cell in together), strict=False)
        kept = len(list(takewhile(lambda ids: len(set(ids)) == 1, by_round)))
        if kept == schedule.config.rounds:
            continue
        # Under another --cores, the rounds to come would not fit those that there are.
        if kept and any(timed[cell][0].threads != schedule.record(cell).threads for cell in together):
            kept = 0
        for path in sorted(path for cell in together for path in schedule.rounds(cell)[kept:]):
            inspection.make_again(path, "it must take turns with the cells that it is compared with")


def _lacking_a_baseline(
    schedule: Schedule, inspection: Inspection, runs: dict[Cell, tuple[str, ...]]
) -> set[Cell]:
    """The cells that have no time of their baseline from their own turns, and those baselines.

    `runs` has the run of each round that stands.
    """
    config = schedule.config
    planned = {cell: schedule.record(cell) for cell in runs}
    unchanged = {
        cell: stored
        for cell in runs
        if (stored := read_if_whole(cell.path()))
        and inspection.accepted.matches(stored.stamp, schedule.stamps.round(cell))
    }
    known = planned | unchanged
    # What failed and is only tried again is not expected to become the baseline of all the others.
    present = {cell.variant for cell in runs if runs[cell] or known[cell].status not in BROKEN}
    name = config.baseline or next((name for name in config.variants if name in present), "")
    cell_of, records = {id(record): cell for cell, record in planned.items()}, list(planned.values())
    baselines = {cell: cell_of.get(id(baseline_cell(planned[cell], name, records))) for cell in runs}

    def is_settled(cell: Cell) -> bool:
        if runs_of(known[cell]) != runs[cell] or len(runs[cell]) < config.rounds:
            return False
        other = baselines[cell]
        return not other or runs_of(as_measured_beside(known[cell], known[other])) == runs[cell]

    cells = {cell for cell in runs if not is_settled(cell)}
    while more := {other for cell in cells if (other := baselines[cell])} - cells:
        cells |= more
    return cells
