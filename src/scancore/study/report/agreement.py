"""Every variant, order and device count must give one answer for a graph, emulated runs and peers too."""

from collections.abc import Sequence
from typing import NamedTuple

from scancore.kernel.variant import NOTHING
from scancore.study.bench.record import ANSWERED, WRONG, Record
from scancore.study.datasets.catalogue import PUBLISHED, counts_are_exact
from scancore.study.report.grouping import graph_key, grouped, setting
from scancore.study.report.wording import listed
from scancore.support.errors import WrongAnswerError

_ANSWER_FIELDS = (
    "vertices",
    "edges",
    "triangles",
    "cores",
    "clusters",
    "digest",
    "cores_digest",
    "clusters_digest",
)


class Agreement(NamedTuple):
    """The runs of one graph at one setting."""

    records: list[Record]
    faults: list[str]
    warnings: list[str]
    known_triangles: int | None


def require_agreement(records: Sequence[Record]) -> None:
    if found := faults(records):
        raise WrongAnswerError("; ".join(found))


def faults(records: Sequence[Record]) -> list[str]:
    """The first wrong answer of each variant, and each graph whose runs disagree."""
    wrong = grouped((record for record in records if record.status == WRONG), lambda record: record.variant)
    disagreements = [fault for agreement in compare(records) for fault in agreement.faults]
    return [own[0].message for own in wrong.values()] + disagreements


def compare(records: Sequence[Record]) -> list[Agreement]:
    answered = [record for record in records if record.status in ANSWERED and record.checked != NOTHING]
    return [_judge(runs) for runs in grouped(answered, lambda r: (graph_key(r), setting(r))).values()]


def _judge(runs: list[Record]) -> Agreement:
    dataset = runs[0].dataset
    found = [fault for field in _ANSWER_FIELDS if (fault := _difference(runs, field))][:1]
    warnings = [f"{dataset} has {text}" for text in [runs[0].graph_notes.get("size_warning")] if text]
    known, exact = _known_triangles(runs[0])
    wrong = [run for run in runs if known is not None and run.triangles not in (None, known)]
    if wrong and not found:
        message = f"{dataset} has {wrong[0].triangles:,} triangles where the catalogue says {known:,}"
        (found if exact else warnings).append(message)
    return Agreement(runs, found, warnings, known)


def _difference(runs: list[Record], field: str) -> str | None:
    answers = grouped(runs, lambda run: getattr(run, field))
    answers.pop(None, None)
    if len(answers) < 2:
        return None
    sides = [
        f"{value} from {listed(f'{run.variant} ({run.order})' for run in side)}"
        for value, side in sorted(answers.items(), key=lambda answer: len(answer[1]))
    ]
    return f"the runs of {runs[0].dataset} disagree on {field}: {', but '.join(sides)}"


def _known_triangles(record: Record) -> tuple[int | None, bool]:
    """As the dataset's entry gave them, or else the published ones if this is the published graph."""
    if "known_triangles" in record.graph_notes:
        return record.graph_notes["known_triangles"], record.graph_notes["known_exactly"]
    entry = PUBLISHED.get(record.dataset, {})
    if entry.get("edges") == record.edges:
        return entry.get("triangles"), counts_are_exact(entry)
    return None, False
