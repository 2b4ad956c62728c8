"""The core-checking tables in the published shape, and ours beside the published times."""

from collections.abc import Sequence
from pathlib import Path

from scancore.bench.record import EMULATED, TIME_COLUMNS, UNTIMED, Record
from scancore.datasets.published_timings import CITATION, MACHINE
from scancore.report import noise
from scancore.report.markup import Chapter, Table, latex, markdown
from scancore.report.published import Comparison, comparisons
from scancore.report.study import Dataset, Section, grouped, sections, timing, total
from scancore.report.wording import counted, figure, listed, times
from scancore.support.files import atomic_output

HEADINGS = [
    "Core-Checking Time (Both)",
    "bin-search cost (CPU)",
    "sim-cal-cost (CPU)",
    "Real Comp & Data Transfer Time (GPU)",
    "Remove Data-Transfer Time (Both)",
]
CORE_CHECKING_PREFACE = [
    f"Seconds, under the published headings. The lowest time is bold. {noise.RULE}",
    "Core checking is the sum of the next three columns: mirroring the counts, similarities with core flags, "
    "and the counting itself, which a CPU variant does on the CPU. The last column leaves out the waits for "
    "copies. The published last column left out mostly host set-up, so the two do not compare.",
]
PUBLISHED_PREFACE = [
    f"Core-checking seconds. The published times were taken on one {MACHINE}, by {CITATION}. "
    "The machines differ, so a ratio compares machine and program together.",
]
_STATUS_WORDS = {EMULATED: "emulated, not timed", UNTIMED: "reference answer, not timed"}
_ABSENT = "\N{EN DASH}"
_NONE_PUBLISHED = "No published dataset was run at the published eps and mu."


def write_tables(records: Sequence[Record], folder: str | Path) -> None:
    study = sections(records)
    published = published_chapters(study)
    documents = {
        "core_checking": ("Core checking", CORE_CHECKING_PREFACE, core_checking_chapters(study)),
        "published": (
            "Beside the published times",
            PUBLISHED_PREFACE if published else [_NONE_PUBLISHED],
            published,
        ),
    }
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, document in documents.items():
        for suffix, render in (("md", markdown), ("tex", latex)):
            with atomic_output(Path(folder) / f"{name}.{suffix}") as scratch:
                scratch.write_text(render(*document), encoding="utf-8")


def core_checking_chapters(study: list[Section]) -> list[Chapter]:
    return [
        Chapter(
            section.title,
            [
                _core_checking(dataset, records)
                for dataset in section.datasets
                for records in grouped(dataset.records, lambda record: record.order).values()
            ],
        )
        for section in study
    ]


def published_chapters(study: list[Section]) -> list[Chapter]:
    return [
        Chapter(f"Here: {section.machine}. Published: {MACHINE}", list(map(_side_by_side, found)))
        for section in study
        if (found := comparisons(section))
    ]


def _core_checking(dataset: Dataset, records: list[Record]) -> Table:
    timed = [record for record in records if timing(record)]
    rows = [
        [dataset.label(record), *(_seconds(record, column) for column in TIME_COLUMNS)] for record in timed
    ]
    for record in records:
        if not timing(record):
            rows.append([dataset.label(record), _STATUS_WORDS.get(record.status, record.status)])
    title, headings = f"{dataset.name}, {records[0].order}", ["Variant", *HEADINGS]
    if not timed:
        return Table(title, headings, rows)
    best = min(range(len(timed)), key=lambda index: total(timed[index]).median)
    return Table(title, headings, rows, best, [_noise_note(dataset, timed, timed[best])])


def _seconds(record: Record, column: str) -> str:
    time = timing(record, column)
    return figure(time.median) if time else _ABSENT


def _noise_note(dataset: Dataset, timed: list[Record], best: Record) -> str:
    time = total(best)
    if time.repeats == 1:
        return "Timed once, so the noise is unknown and no row is called a win."
    note = (
        f"The bold row took {figure(time.low)} to {figure(time.high)} s in {counted(time.repeats, 'repeat')}."
    )
    close = [
        f'"{dataset.label(other)}"' for other in timed if other is not best and not time.beats(total(other))
    ]
    return f"{note} Within its noise: {listed(close)}." if close else note


def _side_by_side(comparison: Comparison) -> Table:
    orders = ("original", "rev_deg")
    rows = []
    for variant in dict.fromkeys(variant for _, variant in [*comparison.theirs, *comparison.ours]):
        rows.append([variant])
        for order in orders:
            ours, theirs = comparison.ours.get((order, variant)), comparison.theirs.get((order, variant))
            rows[-1] += [
                figure(total(ours).median) if ours else _ABSENT,
                figure(theirs) if theirs else _ABSENT,
            ]
            rows[-1].append(
                times(theirs / total(ours).median) if ours and theirs and not comparison.caveat else _ABSENT
            )
    headings = [f"{order}: {side}" for order in orders for side in ("here", "published", "published / here")]
    verdicts = {f"The published ranking in {order} order": comparison.ranking(order) for order in orders}
    verdicts["The published effect of rev_deg"] = comparison.rev_deg()
    notes = [
        f"{claim}: {verdict.outcome} ({verdict.reason})." for claim, verdict in verdicts.items() if verdict
    ]
    untested = f"The published ranking and effect of rev_deg were not tested: {comparison.why_untested}."
    return Table(comparison.dataset.name, ["Variant", *headings], rows, notes=notes or [untested])
