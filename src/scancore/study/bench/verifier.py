"""The one check of every answer against the reference, and the search for a place where it is wrong."""

from pathlib import Path
from typing import NoReturn

from scancore.graph.csr import Graph
from scancore.kernel.contract import Options
from scancore.scan.core_checking import check_cores
from scancore.scan.recounting import common_neighbours, edge_name, miscount
from scancore.study.bench.job import Job
from scancore.study.bench.record import Record
from scancore.study.bench.trial import Outcome, Trial
from scancore.support.errors import ScancoreError, WrongAnswerError

_SECOND_OPINION = "cpu-bitmap"


class WrongReferenceError(ScancoreError):
    """The fault is ours, so no cell is marked for it."""


def check(graph: Graph, job: Job, trial: Trial) -> None:
    if not job.reference:
        return
    reference, cell = Record.read(job.reference), job.record
    differences = {
        field: (given, right)
        for field, given in vars(trial.answer).items()
        if None not in (given, right := getattr(reference, field)) and given != right
    }
    if not differences:
        return
    # Totals come first, since they say more than digests do.
    field = min(differences, key=lambda field: field.endswith("digest"))
    fault = "it gives {0} for {2}, and the right value is {1}".format(*differences[field], field)
    if cell.ranks == 1 and (trial.outcome.counts is not None or trial.outcome.cores is not None):
        in_counts = "digest" in differences or isinstance(trial.outcome.found, int)  # which is their sum
        fault = _place_of_fault(graph, job, trial.outcome, reference, in_counts) or fault
    raise wrong(job, fault)


def wrong(job: Job, fault: str) -> WrongAnswerError:
    cell = job.record
    return WrongAnswerError(f"{cell.variant} is wrong on {cell.dataset} ({cell.order}): {fault}")


def _place_of_fault(
    graph: Graph, job: Job, outcome: Outcome, reference: Record, in_counts: bool
) -> str | None:
    kernel = _SECOND_OPINION if job.record.variant == reference.variant else reference.variant
    right = check_cores(graph, kernel, Options(job.record.threads), job.rule)
    if outcome.counts is not None and (differs := outcome.counts != right.counts).any():
        slot = int(differs.argmax())
        given, true = int(outcome.counts[slot]), common_neighbours(graph, slot)
        if given == true:
            _drop_reference(
                job, f"{kernel} counts {right.counts[slot]}, not {true}, for {edge_name(graph, slot)}"
            )
        return miscount(graph, slot, given)
    if outcome.cores is not None and (differs := outcome.cores != right.cores).any():
        vertex = int(differs.argmax())
        name = graph.ids[graph.id_positions()[vertex]]
        if outcome.cores[vertex]:
            return f"it calls the vertex {name} a core, which it is not"
        return f"it misses the core {name}"
    if in_counts:
        _drop_reference(job, f"{job.record.variant} and {kernel} agree with each other and not with it")
    return None


def _drop_reference(job: Job, reason: str) -> NoReturn:
    Path(str(job.reference)).unlink(missing_ok=True)
    raise WrongReferenceError(
        f"the reference answer for {job.record.dataset} was wrong, and is removed: {reason}"
    )
