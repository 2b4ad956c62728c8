"""The tables, under their fixed names. A file without data says what it lacks."""

from collections.abc import Sequence
from pathlib import Path

from scancore.study.bench.record import Record
from scancore.study.report import TABLE_FORMATS, TABLE_NAMES
from scancore.study.report.grouping import Section, sections
from scancore.study.report.tables import params, phase_times, published_times, scaling, speed_ups
from scancore.study.report.tables.markup import Document, latex, markdown
from scancore.support.files import write_text

_WRITERS = {"md": markdown, "tex": latex}


def documents(study: list[Section]) -> dict[str, Document]:
    return {
        "summary": speed_ups.summary(study),
        "comparisons": speed_ups.comparisons(study),
        "core_checking": phase_times.document(study),
        "scaling": scaling.document(study),
        "params": params.document(study),
        "published": published_times.document(study),
    }


def write_tables(records: Sequence[Record], folder: str | Path) -> None:
    by_name = documents(sections(records))
    for name in TABLE_NAMES:
        for suffix in TABLE_FORMATS:
            write_text(Path(folder) / f"{name}.{suffix}", _WRITERS[suffix](by_name[name]))
