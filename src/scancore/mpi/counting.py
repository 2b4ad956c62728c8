"""Each rank counts its share of the rows, and keeps the counts. Rank 0 fetches them as it writes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scancore.api.counts import Counts
from scancore.api.result import in_id_order
from scancore.graph.csr import Graph
from scancore.kernel.contract import MIRROR, KernelRun, Options, timed
from scancore.mpi import world
from scancore.mpi.collectives import Collectives
from scancore.mpi.mirror import mirror_across_ranks
from scancore.mpi.node import Node
from scancore.mpi.partition import cut_rows
from scancore.mpi.rank import MpiRank
from scancore.scan.measures import vertex_triangles
from scancore.scan.registry import is_cuda, load_kernel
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


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DistributedCounts(Counts):
    """`entry_counts` covers this rank's rows. Every rank must ask for the totals together."""

    rank: MpiRank
    bases: np.ndarray  # each rank's first entry

    @cached_property
    def triangles(self) -> int:
        return self.rank.ranks.total(int(self.entry_counts.sum(dtype=np.int64))) // 6

    @cached_property
    def vertex_triangles(self) -> np.ndarray:
        own = vertex_triangles(self.graph, self.entry_counts, self.threads, self.rank.rows)
        return in_id_order(self.graph, self.rank.allgather(own))

    def counts_at(self, slots: np.ndarray) -> np.ndarray:
        """For rank 0, while the others `serve`."""
        self._broadcast_go_on(True)
        holders = np.searchsorted(self.bases, slots, "right") - 1
        order = np.argsort(holders, kind="stable")
        counts = np.empty(len(slots), np.int32)
        counts[order] = self._fetch(slots[order], np.bincount(holders, minlength=len(self.bases)).tolist())
        return counts

    def serve(self) -> None:
        """Answer rank 0 until it calls `stop_serving`."""
        while self._broadcast_go_on(False):
            self._fetch(np.empty(0, np.int64), [0] * len(self.bases))

    def stop_serving(self) -> None:
        self._broadcast_go_on(False)

    def _broadcast_go_on(self, go_on: bool) -> bool:
        return world.on_first(self.rank.ranks.comm, lambda: go_on)

    def _fetch(self, slots: np.ndarray, lengths: list[int]) -> np.ndarray:
        ranks = self.rank.ranks
        wanted, _ = ranks.alltoall(slots.astype(np.int64, copy=False), lengths)
        own = self.entry_counts[wanted - self.bases[ranks.rank]]
        gathered = ranks.gather(own)
        return own if gathered is None else gathered
