"""Any executable, as a `command` under `kernels` describes it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from scancore.bench.job import Job
from scancore.bench.peers import placeholders, program
from scancore.bench.peers.edge_rows import read_counts
from scancore.bench.record import OWN_CLOCK, WALL_CLOCK
from scancore.bench.trial import Outcome, Trial, single_phase
from scancore.formats.names import NUMBERED_FROM, SUFFIXES
from scancore.formats.write import write
from scancore.graph.csr import Graph
from scancore.kernel.variant import COUNT, COUNTS, Command
from scancore.scan.similarity import core_flags


@contextmanager
def prepared(graph: Graph, job: Job) -> Iterator[Callable[[], Trial]]:
    command = job.variant.command
    assert command
    with TemporaryDirectory(dir=job.scratch) as scratch:
        path = Path(scratch, f"graph{SUFFIXES[command.format]}")
        numbers = np.arange(graph.vertices) + NUMBERED_FROM.get(command.format, 0)
        write(Graph(graph.offsets, graph.neighbours, numbers, trusted=True), path, command.format)
        yield partial(_trial, graph, job, command, path)


def _trial(graph: Graph, job: Job, command: Command, path: Path) -> Trial:
    cell, outcome = job.record, Outcome()
    # A new folder each time, so that no run is credited with what an earlier one wrote.
    with TemporaryDirectory(dir=path.parent) as scratch:
        output = Path(scratch, "output.txt")
        values = vars(cell) | {"graph": path, "output": output, "scratch": scratch}
        done = program.run(placeholders.filled(command.arguments, values), path.parent)
        if job.variant.returns == COUNTS:
            counts = read_counts(output, graph, job, NUMBERED_FROM.get(command.format, 0))
            cores = None if cell.task == COUNT else core_flags(graph, counts, job.rule, cell.threads)
            outcome = Outcome(counts, cores)
    answer = outcome.answer(graph, cell.threads)
    if command.triangles:
        answer = replace(answer, triangles=int(done.number(command.triangles, "triangles", whole=True)))
    if command.cores and cell.task != COUNT:
        answer = replace(answer, cores=int(done.number(command.cores, "cores", whole=True)))
    seconds, clock = done.wall_s, WALL_CLOCK
    if command.seconds:
        printed = sum(done.number(pattern, "time") for pattern in command.seconds)
        seconds, clock = printed * placeholders.SECONDS_PER_UNIT[command.unit], OWN_CLOCK
    return Trial(answer, single_phase(seconds), peak_memory=done.peak_memory, clock=clock, outcome=outcome)
