"""For each entry with parameters, the best values on each dataset, and the time against each parameter."""

from dataclasses import replace

from scancore.kernel.params import as_text
from scancore.study.report import statistics
from scancore.study.report.grouping import Dataset, Section, grouped, total, winner
from scancore.study.report.parameters import Sweep, in_order, sweeps, values_of
from scancore.study.report.tables.markup import ABSENT, Chapter, Document, Table
from scancore.study.report.wording import listed

_PREFACE = [
    "The lowest of many times is partly luck, so a combination is the best only if it beats every other. "
    f"{statistics.RULE}"
]
_HEADINGS = ["Dataset", "Order", "Lowest time with", "Verdict", "Seconds", "Lead over the next"]

Found = list[tuple[Dataset, Sweep]]


def document(study: list[Section]) -> Document:
    chapters = [Chapter(section.title, _tables(section)) for section in study]
    return Document("Parameters", _PREFACE, chapters, "No entry with params has a time.")


def _verdict(sweep: Sweep) -> str:
    lowest, *others = sweep.timed
    if winner(sweep.timed) is lowest:
        return "best"
    leads = [statistics.speed_up(total(lowest), total(other)) for other in others]
    if reason := next((lead.why_undecided for lead in leads if lead.why_undecided), None):
        return f"undecided: {reason}"
    ties = sum(lead.verdict != statistics.FASTER for lead in leads)
    return f"tied with {ties} of the {len(others)} others" if others else "the only one with a time"


def _tables(section: Section) -> list[Table]:
    def entry_of(pair: tuple[Dataset, Sweep]) -> str:
        lowest = pair[1].timed[0]
        return section.label(replace(lowest, variant=lowest.family))

    found = [(dataset, sweep) for dataset in section.datasets for sweep in sweeps(dataset)]
    tables = []
    for entry, own in grouped(found, entry_of).items():
        names = dict.fromkeys(name for _, sweep in own for name in sweep.timed[0].params)
        tables += [_best(entry, own), *(_against(entry, name, own) for name in names)]
    return tables


def _best(entry: str, found: Found) -> Table:
    rows = []
    for dataset, sweep in found:
        lowest, *others = sweep.timed
        lead = str(statistics.speed_up(total(lowest), total(others[0]))) if others else ABSENT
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
    return Table(f"{entry}: the best values", _HEADINGS, rows, notes=notes, text_columns=4, unit="")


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
