"""The worker as one of several MPI ranks. Every rank runs the timing loop, and the first writes."""

import platform
from dataclasses import replace

from scancore.bench import loop, machine
from scancore.bench.job import Job
from scancore.bench.record import OUT_OF_MEMORY, UNAVAILABLE
from scancore.graph import store
from scancore.kernel.contract import Options
from scancore.mpi import world
from scancore.mpi.core_checking import check_cores
from scancore.support.errors import InputError, UnavailableError


def work_as_rank(job: Job, options: Options) -> None:
    cell = job.record
    with world.job() as comm:
        if comm.size != cell.ranks:
            raise InputError(f"the MPI launcher started a world of {comm.size}, not of {cell.ranks} ranks")
        graph = store.load(job.store, cell.threads)

        def trial() -> loop.Trial:
            comm.Barrier()
            run = check_cores(graph, cell.variant, options, job.rule)
            peak = max(comm.allgather(machine.peak_memory()))
            return replace(loop.Trial.of(graph, run, cell.threads), peak_memory=peak)

        try:
            cards = loop.cards_in_use(cell.variant, options)
            record = loop.measure_trials(graph, cell, trial, job.repeats, cards)
        except (MemoryError, UnavailableError) as error:
            status = OUT_OF_MEMORY if isinstance(error, MemoryError) else UNAVAILABLE
            machine.marked(cell, status, str(error)).write(job.output)
            raise  # the other ranks are waiting for this one
        record.details["nodes"] = len(set(comm.allgather(platform.node())))
        if comm.rank == 0:
            record.write(job.output)
