"""The table for a paper: datasets by variants, for each machine and setting."""

from scancore.bench.record import EMULATED, OK, TOO_FEW_CORES, TOO_FEW_GPUS, UNAVAILABLE, UNTIMED, Record
from scancore.report import noise
from scancore.report.study import Dataset, Section, conditions, grouped, place, timing, total, winner
from scancore.report.tables.markup import ABSENT, Chapter, Document, Table
from scancore.report.wording import counted, figure, listed

_PREFACE = [
    "Seconds, with the standard deviation of the rounds. A bold time beats every other checked time in its "
    f"row. {noise.RULE}"
]
_CANNOT_RUN = (TOO_FEW_GPUS, TOO_FEW_CORES, UNAVAILABLE)


def document(study: list[Section]) -> Document:
    chapters = [
        Chapter(section.title, [_table(section)]) for section in study if any(map(timing, section.records))
    ]
    return Document("Summary", _PREFACE, chapters, "No cell has a measured time.")


def _table(section: Section) -> Table:
    # One labelling for the whole table, so that a column means the same in every row.
    whole = Dataset("", [record for record in section.records if record.status not in (EMULATED, UNTIMED)])
    by_column = grouped(sorted(whole.records, key=lambda record: place(record)[1:]), _column)
    columns = {key: own for key, own in by_column.items() if any(r.status not in _CANNOT_RUN for r in own)}
    rows, bold = list[list[str]](), set()
    for dataset in section.datasets:
        shown = [record for record in dataset.records if record.status not in (EMULATED, UNTIMED)]
        for order, records in grouped(shown, lambda record: record.order).items():
            cells = {_column(record): record for record in records}
            if best := winner([record for record in records if timing(record)]):
                bold.add((len(rows), 2 + list(columns).index(_column(best))))
            rows.append([dataset.name, order, *(_cell(cells.get(key)) for key in columns)])
    labels = [whole.label(max(own, key=lambda record: record.status == OK)) for own in columns.values()]
    timed = whole.timed
    rounds = sorted({len(total(record).rounds) for record in timed})
    notes = [
        f"On {conditions(timed)}, in {listed([*map(str, rounds[:-1]), counted(rounds[-1], 'round')], 'or')}; "
        "\N{PLUS-MINUS SIGN} is their standard deviation. "
        "Bold is the fastest of its row, with 95% confidence."
    ]
    left_out = [own[0] for key, own in by_column.items() if key not in columns]
    for status, own in grouped(left_out, lambda record: record.status).items():
        notes.append(f"Not timed ({status}): {'; '.join(map(whole.label, own))}.")
    return Table("Time of each variant", ["Dataset", "Order", *labels], rows, None, notes, 2, frozenset(bold))


def _column(record: Record) -> tuple:
    return record.variant, record.gpus, record.ranks, 0 if record.gpus else record.threads, record.balance


def _cell(record: Record | None) -> str:
    if not record:
        return ABSENT
    if not (time := timing(record)):
        return "too short" if record.status == OK else record.status
    return figure(time.seconds) + ("" if time.spread is None else f" \N{PLUS-MINUS SIGN}{time.spread:.0%}")
