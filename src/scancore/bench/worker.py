"""The process in which one cell is measured, so that its memory is its own and its death is survived."""

import signal
import sys
from dataclasses import replace
from pkgutil import resolve_name

from scancore.bench import loop
from scancore.bench.job import Job
from scancore.bench.machine import marked
from scancore.bench.peers import PEERS
from scancore.bench.record import OUT_OF_MEMORY, UNAVAILABLE, Record
from scancore.graph import store
from scancore.graph.csr import Graph
from scancore.kernel.contract import Options
from scancore.support.errors import ScancoreError, UnavailableError


def work(job: Job) -> None:
    """Write the job's record. A lack of memory or of a library is a status; any other error is raised."""
    if job.record.ranks > 1:
        from scancore.bench.ranks import work_as_rank

        return work_as_rank(job, _options(job))
    try:
        record = _measure(store.load(job.store, job.record.threads), job)
    except MemoryError as error:
        record = marked(job.record, OUT_OF_MEMORY, str(error))
    except UnavailableError as error:
        record = marked(job.record, UNAVAILABLE, str(error))
    record.write(job.output)


def _measure(graph: Graph, job: Job) -> Record:
    if job.record.variant not in PEERS:
        return loop.measure(graph, job.record, _options(job), job.repeats)
    with resolve_name(PEERS[job.record.variant])(graph, job) as trial:
        return loop.measure_trials(graph, job.record, trial, job.repeats, gpus=[])


def _options(job: Job) -> Options:
    options = Options(job.record.threads, max(job.record.gpus, 1), job.gpu_memory, job.record.balance)
    return replace(options, emulate=job.emulate)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C must not wait for a library or a GPU to return
    try:
        work(Job.from_json(sys.argv[1]))
    except (ScancoreError, OSError) as error:
        sys.exit(f"scancore: {error}")
