"""A row for each graph, with the figures that help to explain its times."""

from scancore.study.bench.record import Record
from scancore.study.report.grouping import Section, dataset_label, graph_key, grouped, known
from scancore.study.report.tables.markup import ABSENT, Table, whole_number
from scancore.study.report.wording import figure

_HEADINGS = ["Dataset", "Vertices", "Edges", "Highest degree", "Triangles", "Merge work", "Pivot work"]
_WORK = (
    "Work is the entries that are read for each edge, as a mean: both its rows in merging, and the higher "
    "neighbours of its lower end in the pivot."
)
_NOTES = {
    "mean_degree": "mean degree",
    "clustering": "clustering reached",
    "loops_dropped": "loops dropped",
    "repeats_dropped": "repeats dropped",
    "backward_arcs_dropped": "arcs dropped by the published cleaning",
}


def tables(study: list[Section]) -> list[Table]:
    opened = (record for section in study for record in section.records if record.edges is not None)
    graphs = list(grouped(opened, graph_key).values())
    origins = [[dataset_label(first), origin] for first, *_ in graphs if (origin := _origin(first))]
    both = [
        Table("Size and work", _HEADINGS, list(map(_row, graphs)), notes=[_WORK], unit=""),
        Table("Origin", ["Dataset", "Notes"], origins, text_columns=2, unit=""),
    ]
    return [table for table in both if table.rows]


def _row(records: list[Record]) -> list[str]:
    first, notes = records[0], records[0].graph_notes
    counts = first.vertices, first.edges, notes.get("highest_degree"), known(records, "triangles")
    work = (
        figure(notes[key] / (first.edges or 1)) if key in notes else ABSENT
        for key in ("merge_work", "pivot_work")
    )
    return [dataset_label(first), *map(whole_number, counts), *work]


def _origin(record: Record) -> str:
    notes = record.graph_notes
    spec = ", ".join(f"{key} {value}" for key, value in notes.get("spec", {}).items())
    facts = ", ".join(f"{label} {notes[key]:,}" for key, label in _NOTES.items() if notes.get(key))
    return "; ".join(filter(None, [spec, facts]))
