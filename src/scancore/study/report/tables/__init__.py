"""The tables, under their fixed names. A file without data says what it lacks."""

from collections.abc import Sequence
from pathlib import Path

from scancore.study.bench.record import Record
from scancore.study.report import TABLE_NAMES
from scancore.study.report.figures import Figures
from scancore.study.report.grouping import Section, sections
from scancore.study.report.tables import datasets, params, phase_times, published_times, scaling, speed_ups
from scancore.study.report.tables.markup import Document, latex, markdown
from scancore.support.files import write_text


def documents(study: list[Section]) -> dict[str, Document]:
    return {
        "summary": speed_ups.summary(study),
        "comparisons": speed_ups.comparisons(study),
        "core_checking": phase_times.document(study),
        "scaling": scaling.document(study),
        "params": params.document(study),
        "published": published_times.document(study),
        "datasets": datasets.document(study),
    }


def write_tables(records: Sequence[Record], folder: str | Path, figures: Figures | None = None) -> None:
    figures, every = figures or Figures(), documents(sections(records))
    shown = figures.shown(records)
    for_paper = every if shown is records else documents(sections(shown))
    for name in TABLE_NAMES:
        write_text(Path(folder) / f"{name}.md", markdown(every[name]))
        write_text(Path(folder) / f"{name}.tex", latex(for_paper[name], figures.width))
