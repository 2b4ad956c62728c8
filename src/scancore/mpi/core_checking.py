"""Core checking with each rank on its share of the rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pkgutil import resolve_name

import numpy as np

from scancore.graph.csr import Graph
from scancore.kernel.contract import KernelRun, Options, timed
from scancore.kernel.registry import entry_point, is_cuda
from scancore.kernel.rule import CoreRule
from scancore.mpi import world
from scancore.mpi.collectives import Collectives
from scancore.mpi.node import SharedNode
from scancore.mpi.partition import cut_rows
from scancore.mpi.reverse import fill_reverse
from scancore.mpi.team import RankTeam
from scancore.scan.digest import join_digests, partial_digest
from scancore.scan.similarity import core_flags


def count_share(
    graph: Graph, kernel: str, options: Options, ranks: Collectives
) -> tuple[KernelRun, RankTeam]:
    """Both entries of each edge, for the rows that the returned team member holds."""
    count, seconds = resolve_name(entry_point(kernel)), dict[str, float]()
    with timed(seconds, "compute"):
        cuts = cut_rows(graph, kernel, ranks.size)
        rows, node = (int(cuts[ranks.rank]), int(cuts[ranks.rank + 1])), SharedNode(ranks.comm)
        first_gpu = node.first_gpu(options.gpus) if is_cuda(kernel) and not options.emulate else 0
        run = count(graph, replace(options, rows=rows, node=node, first_gpu=first_gpu), None)
        node.close()
        ranks.comm.Barrier()  # waiting for the slowest rank is part of counting, not of communication
    with timed(seconds, "bin_search"):
        fill_reverse(graph, run.counts, cuts, ranks, options.threads)
    run.mirrored, run.seconds = True, seconds
    return run, RankTeam(ranks, rows)


def check_cores(
    graph: Graph, kernel: str, options: Options, rule: CoreRule, ranks: Collectives | None = None
) -> KernelRun:
    """As in one process, but the counts cover this rank's rows, so `details` has the triangles and digest."""

    def flag_cores(run: KernelRun, team: RankTeam) -> np.ndarray:
        return team.gather(core_flags(graph, run.counts, rule, options.threads, team.rows))

    return count_and_finish(graph, kernel, options, flag_cores, ranks)


def count_and_finish(
    graph: Graph,
    kernel: str,
    options: Options,
    finish: Callable[[KernelRun, RankTeam], np.ndarray],
    ranks: Collectives | None = None,
) -> KernelRun:
    """`check_cores` with any last step that gives the whole graph's core flags."""
    ranks = ranks or _whole_world()
    seconds_before, bytes_before = ranks.seconds, ranks.bytes_received
    run, team = count_share(graph, kernel, options, ranks)
    with timed(run.seconds, "sim_cal"):
        run.cores = finish(run, team)
    part = partial_digest(graph, run.counts, run.cores, options.threads, team.rows)
    traffic = ranks.comm.allgather((ranks.seconds - seconds_before, ranks.bytes_received - bytes_before))
    run.passes = max(ranks.comm.allgather(run.passes))
    run.details |= {
        "communication_s": max(seconds for seconds, _ in traffic),
        "communication_bytes": sum(received for _, received in traffic),
        "collectives": dict(ranks.chosen),
        "triangles": ranks.total(int(run.counts.sum(dtype=np.int64))) // 6,
        "digest": join_digests(ranks.comm.allgather(part)),
    }
    return run


@cache
def _whole_world() -> Collectives:
    return Collectives(world.start().COMM_WORLD)
