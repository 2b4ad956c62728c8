"""Our times beside the published ones: a table for each published dataset."""

from scancore.study.datasets.catalogue import MACHINE, ORDERS, PUBLISHED
from scancore.study.report.grouping import Labelled, Section, conditions, name_of, total
from scancore.study.report.reproduction import Cell, Comparison, comparisons
from scancore.study.report.statistics import against_published
from scancore.study.report.tables.markup import ABSENT, Table
from scancore.study.report.wording import figure

_HEADINGS = ["Variant", *(text for o in ORDERS for text in (f"Here, {o}", f"Published, {o}", "Speed-up"))]


def chapters(study: list[Section]) -> dict[str, list[Table]]:
    return {
        f"Here: {section.machine}. Published: {MACHINE}": list(map(_table, found))
        for section in study
        if (found := comparisons(section))
    }


def _table(comparison: Comparison) -> Table:
    ours = {record.variant: record for record in comparison.ours.values()}
    is_chosen = any(isinstance(record, Labelled) for record in ours.values())
    variants = dict.fromkeys([*(() if is_chosen else (variant for _, variant in comparison.theirs)), *ours])
    rows = [
        [
            name_of(ours[variant]) if variant in ours else variant,
            *(text for order in ORDERS for text in _cells(comparison, (order, variant))),
        ]
        for variant in variants
    ]
    return Table(
        comparison.dataset.name, _HEADINGS, rows, notes=[_footing(comparison), *_verdicts(comparison)]
    )


def _cells(comparison: Comparison, cell: Cell) -> list[str]:
    ours = comparison.ours.get(cell)
    theirs, rival = comparison.theirs.get(cell), comparison.rivals.get(cell)
    return [
        comparison.dataset.seconds(ours) if ours else ABSENT,
        figure(theirs) if theirs else f"({figure(rival)})" if rival else ABSENT,
        str(against_published([(total(ours), rival)])) if rival and ours else ABSENT,
    ]


def _footing(comparison: Comparison) -> str:
    sentences = [f"Here on {conditions(list(comparison.ours.values()))}."]
    if comparison.rivals.keys() - comparison.theirs.keys():
        sentences.append("A variant that the study lacks is set against its fastest, in brackets.")
    if "generator" in PUBLISHED[comparison.dataset.records[0].dataset]:
        sentences.append("The study's seed is unknown, so this is another graph of the same model.")
    return " ".join(sentences)


def _verdicts(comparison: Comparison) -> list[str]:
    verdicts = {f"The published ranking in {order} order": comparison.ranking(order) for order in ORDERS}
    verdicts["The published effect of rev_deg"] = comparison.rev_deg()
    return [
        f"{claim}: {verdict.outcome} ({verdict.reason})." for claim, verdict in verdicts.items() if verdict
    ] or [f"The published ranking and effect of rev_deg were not tested: {comparison.why_untested}."]
