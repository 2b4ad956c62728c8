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


def count_share(graph: Graph, kernel: str, options: Options, ranks: Collectives) -> tuple[KernelRun, MpiRank]:
    """The mirrored counts of the returned rank's rows."""
    count, seconds = load_kernel(kernel), dict[str, float]()
    with timed(seconds, "compute"):
        cuts = cut_rows(graph, kernel, ranks.size)
        rank = MpiRank((int(cuts[ranks.rank]), int(cuts[ranks.rank + 1])), ranks, Node(ranks.comm))
        first_gpu = rank.node.first_gpu(options.gpus) if is_cuda(kernel) and not options.emulate else 0
        run = count(graph, replace(options, rows=rank.rows, rank=rank, first_gpu=first_gpu), None)
        rank.node.comm.Free()
        ranks.comm.Barrier()  # waiting for the slowest rank is part of counting, not of communication
    with timed(seconds, MIRROR):
        mirror_across_ranks(graph, run.counts, cuts, ranks, options.threads)
    run.mirrored, run.seconds, run.passes = True, seconds, max(ranks.comm.allgather(run.passes))
    return run, rank
