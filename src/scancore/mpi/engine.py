"""`count` and `cluster` with --mpi."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from scancore.api.clustering import Clustering
from scancore.api.engine import PRUNED, Engine, choose_kernel
from scancore.api.tables import Batch
from scancore.graph.csr import Graph
from scancore.kernel.contract import Options, timed
from scancore.kernel.rule import CoreRule
from scancore.mpi import world
from scancore.mpi.collectives import Collectives, Network
from scancore.mpi.core_checking import count_share
from scancore.mpi.node import SharedNode
from scancore.mpi.opening import open_mapped
from scancore.mpi.shared_counts import SharedCounts
from scancore.scan.from_counts import cluster_from_counts
from scancore.support.errors import InputError


@contextmanager
def ranks(**settings: Any) -> Iterator[Engine]:
    """The engine of this rank, with the settings of a `Network`."""
    with world.job() as comm, Collectives(comm, Network(**settings)) as collectives:
        logging.getLogger("scancore").disabled = comm.rank > 0
        yield RankEngine(collectives)


class RankEngine(Engine):
    def __init__(self, ranks: Collectives) -> None:
        self._ranks, self._node = ranks, SharedNode(ranks.comm)
        self._counts: SharedCounts | None = None
        self.speaks = ranks.rank == 0

    def threads(self, asked: int | None) -> int:
        return self._node.own_threads() if asked is None else asked

    def open(self, read: Callable[[], Graph]) -> Graph:
        return open_mapped(self._ranks.comm, self._node, read)

    def count(self, graph: Graph, kernel: str, options: Options) -> SharedCounts:
        comm = self._ranks.comm
        # Kernels differ in which end of an edge owns it, so all ranks must run the same one.
        wishes = set(comm.allgather(choose_kernel(graph, kernel, options)))
        kernel = wishes.pop() if len(wishes) == 1 else "cpu-pivot"
        run, team = count_share(graph, kernel, options, self._ranks)
        bases = np.array(comm.allgather(graph.share(team.rows).base))
        passes, seconds = max(comm.allgather(run.passes)), {} if options.emulate else run.seconds
        self._counts = SharedCounts(
            graph, run.counts, kernel, passes, options.threads, seconds, self._told(), team=team, bases=bases
        )
        return self._counts

    def cluster(self, graph: Graph, kernel: str, options: Options, rule: CoreRule) -> Clustering:
        if kernel == PRUNED:
            raise InputError(f"{PRUNED} runs in one process; with --mpi, choose auto or another kernel")
        counts = self.count(graph, kernel, options)
        with timed(counts.seconds, "cluster"):
            assignment = cluster_from_counts(graph, counts.entry_counts, rule, options.threads, counts.team)
        return Clustering(graph, rule, assignment, counts.kernel, counts.seconds, self._told())

    def write(self, batches: Iterable[Batch], path: str | Path) -> None:
        counts = self._counts
        assert counts is not None

        def write_and_dismiss() -> None:
            try:
                Engine.write(self, batches, path)
            finally:
                counts.dismiss()

        if not self.speaks:
            counts.serve()
        world.on_first(self._ranks.comm, write_and_dismiss)

    def _told(self) -> dict[str, Any]:
        exchange = "; ".join(f"{collective} by {how}" for collective, how in self._ranks.chosen.items())
        return {"ranks": self._ranks.size, "exchange": exchange}
