"""The tables, under their fixed names. A file without data says what it lacks."""

from collections.abc import Callable, Sequence
from pathlib import Path

from scancore.study.bench.record import Record
from scancore.study.datasets.catalogue import CITATION, MACHINE
from scancore.study.report.figures import PLAIN, Figures
from scancore.study.report.grouping import Section, sections
from scancore.study.report.statistics import RULE
from scancore.study.report.tables import datasets, params, phase_times, published_times, scaling, speed_ups
from scancore.study.report.tables.markup import Document, Table, latex, markdown
from scancore.support.files import write_text


def documents(study: list[Section]) -> dict[str, Document]:
    def by_section(tables_of: Callable[[Section], list[Table]]) -> dict[str, list[Table]]:
        return {section.title: tables_of(section) for section in study}

    return {
        "summary": Document(
            "Summary",
            [
                "Seconds, with the standard deviation of the rounds. A bold time beats every other checked "
                f"time in its row that had the same resources. {RULE}"
            ],
            "No cell has a measured time.",
            by_section(speed_ups.summaries),
        ),
        "comparisons": Document(
            "Speed-ups",
            [
                "A speed-up is the baseline's time over the variant's, in the same vertex order. There is a "
                "verdict only where the two took turns in one run, with equal resources, and the whole "
                "interval lies on one side of 1. A mean is geometric, and takes every dataset on which both "
                "have a time."
            ],
            "Only the baseline has a time, or no variant has.",
            by_section(speed_ups.comparisons),
        ),
        "core_checking": Document(
            "Core checking",
            [
                "Seconds, under the published headings. A bold row beats every other checked row of its "
                f"table that had the same resources. {RULE}",
                "Core checking is the sum of the next three columns: mirroring the counts, similarities with "
                "core flags, and the counting itself. For GPU variants, the fifth time leaves out the waits "
                "for copies. The published last column left out mostly host set-up, so the two do not "
                "compare.",
            ],
            "There are no records of core checking.",
            by_section(phase_times.tables),
        ),
        "scaling": Document(
            "Scaling",
            [
                "Seconds, then the speed-up over the smallest count, with its 95% interval in brackets. "
                "Imbalance (the busiest GPU's time over the mean) and communication (its share of the time, "
                "and its bytes) are those of the largest count."
            ],
            "No variant was timed on several GPU, thread or rank counts.",
            by_section(scaling.tables),
        ),
        "params": Document(
            "Parameters",
            [
                "The lowest of many times is partly luck, so a combination is the best only if it beats "
                f"every other. {RULE}"
            ],
            "No entry with params has a time.",
            by_section(params.tables),
        ),
        "published": Document(
            "Beside the published study",
            [
                f"Core-checking seconds. The published times were taken on one {MACHINE}, by {CITATION}. "
                "A speed-up is the published time over ours, so it compares machine and program together and "
                "is no verdict. Its 95% interval, in brackets, shows the noise of our time alone."
            ],
            "No published dataset was timed at the published eps and mu.",
            published_times.chapters(study),
        ),
        "datasets": Document("Datasets", [], "No graph was opened.", {"The graphs": datasets.tables(study)}),
    }


def write_tables(records: Sequence[Record], folder: Path, figures: Figures = PLAIN) -> None:
    every, shown = documents(sections(records)), figures.shown(records)
    for_paper = every if shown is records else documents(sections(shown))
    for name, document in every.items():
        write_text(folder / f"{name}.md", markdown(document))
        write_text(folder / f"{name}.tex", latex(for_paper[name], figures.width))
