"""The worker as one of several MPI ranks. Every rank runs the timing loop, and the first writes."""

import platform

import numpy as np

from scancore.graph import store
from scancore.graph.csr import Graph
from scancore.kernel.contract import Options, timed
from scancore.kernel.variant import CLUSTER, CORE_CHECKING, TRIANGLES
from scancore.mpi import world
from scancore.mpi.collectives import Collectives, Network
from scancore.mpi.counting import count_share
from scancore.mpi.node import Node
from scancore.scan.digest import join_digests, partial_digest
from scancore.scan.from_counts import cluster_from_counts
from scancore.scan.similarity import core_flags
from scancore.study.bench import loop, machine
from scancore.study.bench.job import Job
from scancore.study.bench.record import TOO_FEW_CORES, UNAVAILABLE
from scancore.study.bench.trial import Found, Outcome, Trial, trial_of
from scancore.support.errors import InputError


def work_as_rank(job: Job, options: Options) -> None:
    cell = job.record
    with world.job() as comm:

        def give_up(status: str, message: str) -> None:
            world.on_first(comm, lambda: machine.marked(cell, status, message).write(job.output))

        if comm.size != cell.ranks:
            raise InputError(f"the MPI launcher started a world of {comm.size}, not of {cell.ranks} ranks")
        cores = comm.allgather(Node(comm).own_cores())
        if min(cores) < cell.threads:
            cell.details["rank_cores"] = cores
            message = f"it needs {cell.threads} for each rank, and the launcher gave a rank {min(cores)}"
            return give_up(TOO_FEW_CORES, message)
        try:
            ranks = Collectives(
                comm, Network(cell.tree or None, alltoall=cell.alltoall, allgather=cell.allgather)
            )
        except InputError as error:  # such as xor among three ranks; every rank meets it
            return give_up(UNAVAILABLE, str(error))
        graph = store.load(job.store, cell.threads)  # whole, so that no checksum is timed

        def trial() -> Trial:
            comm.Barrier()
            return trial_over_ranks(graph, job, options, ranks)

        try:
            record = loop.measure_trials(graph, job, trial, options)
        except Exception as error:
            if untimed := machine.marked_for(cell, error):
                untimed.write(job.output)
            raise  # the other ranks are waiting for this one
        record.details["rank_cores"] = cores
        record.details["nodes"] = len(set(comm.allgather(platform.node())))
        record.versions["mpi"] = world.library_version()
        if comm.rank == 0:
            record.write(job.output)


def trial_over_ranks(graph: Graph, job: Job, options: Options, ranks: Collectives) -> Trial:
    """A rank holds only its share of the counts, so their total and digest are summed over the ranks."""
    task, threads, comm = job.record.task, options.threads, ranks.comm
    seconds_before, bytes_before = ranks.seconds, ranks.bytes_received
    run, rank = count_share(graph, job.record.variant, options, ranks)
    found: Found | None = None
    with timed(run.seconds if task == TRIANGLES else {}, "sim_cal"):  # only that task is charged for it
        triangles = comm.allreduce(int(run.counts.sum(dtype=np.int64))) // 6
    with timed(run.seconds, "sim_cal"):
        if task == CORE_CHECKING:
            found = rank.allgather(core_flags(graph, run.counts, job.rule, threads, rank.rows))
        elif task == CLUSTER:
            found = cluster_from_counts(graph, run.counts, job.rule, threads, rank)
    run.details["communication_s"] = max(comm.allgather(ranks.seconds - seconds_before))
    run.details["communication_bytes"] = sum(comm.allgather(ranks.bytes_received - bytes_before))
    run.details["collectives"] = dict(ranks.chosen)
    trial = trial_of(graph, job, Outcome(found=found), run, **run.seconds)
    if (cores := trial.outcome.cores) is None:
        cores = np.zeros(graph.vertices, np.bool_)
    own_digest = partial_digest(graph, run.counts, cores, threads, rank.rows)
    trial.answer.triangles, trial.answer.digest = triangles, join_digests(comm.allgather(own_digest))
    trial.peak_memory = max(comm.allgather(machine.peak_memory()))
    return trial
