"""For each entry with parameters, the best values on each dataset, and the time against each parameter."""

from dataclasses import replace

from scancore.kernel.params import as_text
from scancore.study.report.grouping import Dataset, Section, gain, grouped, ties, winner
from scancore.study.report.parameters import Sweep, in_order, sweeps, values_of
from scancore.study.report.tables.markup import ABSENT, Table
from scancore.study.report.wording import listed

_HEADINGS = ["Dataset", "Order", "Lowest time with", "Verdict", "Seconds", "Lead over the next"]

Found = list[tuple[Dataset, Sweep]]


def _verdict(sweep: Sweep) -> str:
    lowest, *others = sweep.timed
    if winner(sweep.timed) is lowest:
        return "best"
    if not others:
        return "the only one with a time"
    tied = ties(sweep.timed)
    if reason := next(filter(None, tied), None):
        return f"undecided: {reason}"
    return f"tied with {len(tied[''])} of the {len(others)} others"


def tables(section: Section) -> list[Table]:
    def entry_of(pair: tuple[Dataset, Sweep]) -> str:
        lowest = pair[1].timed[0]
        return section.label(replace(lowest, variant=lowest.family))

    found = [(dataset, sweep) for dataset in section.datasets for sweep in sweeps(dataset)]
    made = []
    for entry, own in grouped(found, entry_of).items():
        names = dict.fromkeys(name for _, sweep in own for name in sweep.timed[0].params)
        made += [_best(entry, own), *(_against(entry, name, own) for name in names)]
    return made


def _best(entry: str, found: Found) -> Table:
    rows = []
    for dataset, sweep in found:
        lowest, *others = sweep.timed
        lead = str(gain(lowest, others[0])) if others else ABSENT
        rows.append(
            [dataset.name, lowest.order, values_of(lowest), _verdict(sweep), dataset.seconds(lowest), lead]
        )
    failures = grouped(
        (record for _, sweep in found for record in sweep.failed), lambda record: record.status
    )
    notes = [
        f"No time ({status}) with {listed(f'({values_of(record)})' for record in own)}. {own[0].message}"
        for status, own in failures.items()
    ]
    return Table(f"{entry}: the best values", _HEADINGS, rows, notes, text_columns=4, unit="")


def _against(entry: str, name: str, found: Found) -> Table:
    values = in_order(r.params.get(name) for _, sweep in found for r in sweep.timed + sweep.failed)
    rows = []
    for dataset, sweep in found:
        best = sweep.best_for_each(name)
        seconds = (dataset.seconds(best[value]) if value in best else ABSENT for value in values)
        rows.append([dataset.name, sweep.timed[0].order, *seconds])
    headings = ["Dataset", "Order", *map(as_text, values)]
    unit = "Seconds, with any other parameters at their quickest."
    return Table(f"{entry}: time against {name}", headings, rows, text_columns=2, unit=unit)
