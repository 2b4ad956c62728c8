"""Each rank counts its share of the rows, and keeps the counts. Rank 0 fetches them as it writes."""

from collections.abc import Iterable, Iterator
from dataclasses import field, replace
from pathlib import Path

import numpy as np

from scancore.api.counts import Counts, Edges
from scancore.api.result import Batch, edge_slots, result_class
from scancore.graph.csr import Graph
from scancore.kernel.contract import MIRROR, KernelRun, Options, timed
from scancore.mpi import world
from scancore.mpi.collectives import Collectives
from scancore.mpi.mirror import mirror_across_ranks
from scancore.mpi.node import Node
from scancore.mpi.partition import cut_rows
from scancore.mpi.rank import MpiRank
from scancore.scan.registry import is_cuda, load_kernel
from scancore.support.caching import cached_property
from scancore.support.errors import ScancoreError


def count_share(
    graph: Graph, kernel: str, options: Options, ranks: Collectives, fail_together: bool = False
) -> tuple[KernelRun, MpiRank]:
    """The mirrored counts of the returned rank's rows. With `fail_together`, all raise one rank's error."""
    count, seconds, failure = load_kernel(kernel), dict[str, float](), None

    def look_up(slots: np.ndarray) -> np.ndarray:
        """Each rank reads a part of the sample. MPI's own collective serves, as this is no exchange."""
        return np.concatenate(
            ranks.comm.allgather(graph.glance(np.array_split(slots, ranks.size)[ranks.rank]))
        )

    with timed(seconds, "compute"):
        cuts = cut_rows(graph, kernel, ranks.size, look_up)
        rank = MpiRank((int(cuts[ranks.rank]), int(cuts[ranks.rank + 1])), ranks, Node(ranks.comm), cuts)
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


@result_class
class DistributedCounts(Counts):
    """`entry_counts` covers this rank's rows. Every rank must ask for the totals together."""

    rank: MpiRank = field(kw_only=True)

    @cached_property
    def triangles(self) -> int:
        return self.rank.ranks.total(int(self.entry_counts.sum(dtype=np.int64))) // 6

    def counted_edges(self) -> Iterator[Edges]:
        """For rank 0, while the others wait in `write_rows`."""
        for own in self._own_edges():
            self._broadcast_go_on(True)
            edges = self.rank.ranks.gather(own)
            assert edges is not None
            if self.graph.id_index is not None:  # the ranks' rows alternate
                edges = edges[np.argsort(edges[:, 0], kind="stable")]
            yield edges[:, 0], edges[:, 1], np.ascontiguousarray(edges[:, 2])

    def write_rows(self, batches: Iterable[Batch], path: str | Path) -> None:
        """Rank 0 writes, and the others send it their edges for as long as it asks."""

        def write_and_stop() -> None:
            try:
                Counts.write_rows(self, batches, path)
            finally:
                self._broadcast_go_on(False)

        parts = self._own_edges()
        while self.rank.ranks.rank and self._broadcast_go_on(False):
            self.rank.ranks.gather(next(parts))
        world.on_first(self.rank.ranks.comm, write_and_stop)

    def _broadcast_go_on(self, go_on: bool) -> bool:
        return world.on_first(self.rank.ranks.comm, lambda: go_on)

    def _own_edges(self) -> Iterator[np.ndarray]:
        share = self.graph.share(self.rank.rows)
        for smaller, larger, slots in edge_slots(self.graph, share.rows):
            columns = smaller, larger, self.entry_counts[slots - share.base]
            yield np.stack(columns, axis=1, dtype=np.int32, casting="unsafe")
