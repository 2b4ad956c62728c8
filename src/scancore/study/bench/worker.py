"""The process in which one round is measured, so that its memory is its own and its death is survived."""

import gc
import os
import pickle
import signal
import sys
import traceback

from scancore.study.bench.job import OUR_FAULT, Job
from scancore.study.bench.machine import marked, marked_for
from scancore.study.bench.record import FAILED
from scancore.support.errors import ScancoreError
from scancore.support.progress import log_as_a_job


def work(job: Job) -> None:
    """Write the job's record, with a time or the reason for none. A fault of our own is raised."""
    from scancore.graph import store
    from scancore.kernel.contract import Options
    from scancore.study.bench import loop, verifier

    gc.freeze()  # what the imports made is never garbage
    gc.enable()
    cell = job.record
    options = Options(cell.threads, max(cell.gpus, 1), job.gpu_memory, cell.balance, job.emulate)
    if cell.ranks > 1:
        from scancore.study.bench.ranks import work_as_rank

        return work_as_rank(job, options)
    graph = None
    try:
        graph = store.load(job.store, cell.threads)
        record = loop.measure_kernel(graph, job, options)
    except Exception as error:
        if untimed := marked_for(cell, error):
            return untimed.write(job.output)
        if job.variant.must_work or graph is None or isinstance(error, verifier.WrongReferenceError):
            raise
        traceback.print_exc()
        unforeseen = f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
        record = marked(cell, FAILED, str(error) if isinstance(error, ScancoreError) else unforeseen)
    record.write(job.output)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C must not wait for a library or a GPU to return
    gc.disable()  # collecting while numba loads is a good part of a short job
    log_as_a_job()
    given = pickle.loads(bytes.fromhex(sys.argv[1]))
    try:
        work(given)
    except (ScancoreError, OSError) as error:
        print(f"scancore: {error}", file=sys.stderr)
        sys.exit(OUR_FAULT)
    if given.record.ranks == 1:  # Python's own shutdown is slow, and a kernel's threads could block it
        sys.stdout.flush()
        os._exit(0)
