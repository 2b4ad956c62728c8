"""Counting with each rank on its share of the rows."""

from dataclasses import replace

from scancore.graph.csr import Graph
from scancore.kernel.contract import MIRROR, KernelRun, Options, timed
from scancore.kernel.registry import is_cuda, load_kernel
from scancore.mpi.collectives import Collectives
from scancore.mpi.mirror import mirror_across_ranks
from scancore.mpi.node import Node
from scancore.mpi.partition import cut_rows
from scancore.mpi.rank import MpiRank
from scancore.support.errors import ScancoreError


def count_share(
    graph: Graph, kernel: str, options: Options, ranks: Collectives, fail_together: bool = False
) -> tuple[KernelRun, MpiRank]:
    """The mirrored counts of the returned rank's rows. With `fail_together`, all raise one rank's error."""
    count, seconds, failure = load_kernel(kernel), dict[str, float](), None
    with timed(seconds, "compute"):
        cuts = cut_rows(graph, kernel, ranks.size)
        rank = MpiRank((int(cuts[ranks.rank]), int(cuts[ranks.rank + 1])), ranks, Node(ranks.comm))
        first_gpu = rank.node.first_gpu(options.gpus) if is_cuda(kernel) and not options.emulate else 0
        try:
            run = count(graph, replace(options, rows=rank.rows, rank=rank, first_gpu=first_gpu), None)
        except ScancoreError as error:
            if not fail_together:
                raise
            failure = error
        rank.node.comm.Free()
        # Waiting here for the slowest rank is part of counting, not of communication.
        for failed in filter(None, ranks.comm.allgather(failure)):
            raise failed
    with timed(seconds, MIRROR):
        mirror_across_ranks(graph, run.counts, cuts, ranks, options.threads)
    run.mirrored, run.seconds, run.passes = True, seconds, max(ranks.comm.allgather(run.passes))
    if is_cuda(kernel):
        run.details["copied_bytes"] = ranks.total(run.details["copied_bytes"])
    return run, rank
