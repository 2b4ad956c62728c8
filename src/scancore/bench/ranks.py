"""The worker as one of several MPI ranks. Every rank runs the timing loop, and the first writes."""

import platform
from dataclasses import replace

import numpy as np

from scancore.bench import loop, machine
from scancore.bench.job import Job
from scancore.bench.record import OUT_OF_MEMORY, UNAVAILABLE, WRONG
from scancore.bench.trial import Result, Trial, phase_columns
from scancore.bench.verifier import WrongAnswerError
from scancore.graph import store
from scancore.graph.csr import Graph
from scancore.kernel.contract import KernelRun, Options
from scancore.kernel.variant import CLUSTER, CORE_CHECKING, COUNT
from scancore.mpi import world
from scancore.mpi.core_checking import check_cores, count_and_finish
from scancore.mpi.team import RankTeam
from scancore.scan.from_counts import cluster_from_counts
from scancore.scan.roles import CORE
from scancore.support.errors import InputError, UnavailableError

_STATUSES = {MemoryError: OUT_OF_MEMORY, UnavailableError: UNAVAILABLE, WrongAnswerError: WRONG}


def work_as_rank(job: Job, options: Options) -> None:
    cell = job.record
    with world.job() as comm:
        if comm.size != cell.ranks:
            raise InputError(f"the MPI launcher started a world of {comm.size}, not of {cell.ranks} ranks")
        graph = store.load(job.store, cell.threads)

        def trial() -> Trial:
            comm.Barrier()
            done = _trial(graph, job, options)
            return replace(done, peak_memory=max(comm.allgather(machine.peak_memory())))

        try:
            record = loop.measure_trials(graph, job, trial, machine.cards_in_use(job.variant, options))
        except tuple(_STATUSES) as error:
            status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
            machine.marked(cell, status, str(error)).write(job.output)
            raise  # the other ranks are waiting for this one
        record.details["nodes"] = len(set(comm.allgather(platform.node())))
        if comm.rank == 0:
            record.write(job.output)


def _trial(graph: Graph, job: Job, options: Options) -> Trial:
    """A rank holds only its share of the counts, so their total and digest come in the run's details."""
    task, assignment = job.record.task, None

    def finish(run: KernelRun, team: RankTeam) -> np.ndarray:
        nonlocal assignment
        if task != CLUSTER:
            return np.zeros(graph.vertices, np.bool_)
        assignment = cluster_from_counts(graph, run.counts, job.rule, options.threads, team)
        return assignment.roles == CORE

    if task == CORE_CHECKING:
        run = check_cores(graph, job.record.variant, options, job.rule)
    else:
        run = count_and_finish(graph, job.record.variant, options, finish)
    answer = Result(None, None if task == COUNT else run.cores, assignment).answer(graph, options.threads)
    answer = replace(answer, triangles=run.details.pop("triangles"), digest=run.details.pop("digest"))
    return Trial(answer, phase_columns(run), run.passes, run.details)
