"""`count` and `cluster` with --mpi."""

import io
import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, redirect_stderr
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scancore.api.clustering import Clustering
from scancore.api.dispatch import (
    ON_CPU,
    PRUNED,
    announce_fallback,
    choose_kernel,
    cluster_with,
    may_fall_back,
)
from scancore.formats.registry import MAPPED
from scancore.graph import store
from scancore.graph.csr import Graph
from scancore.graph.store import CountedGraph
from scancore.kernel.contract import Options, timed
from scancore.kernel.details import Details
from scancore.kernel.rule import CoreRule
from scancore.mpi import world
from scancore.mpi.collectives import Collectives, Network
from scancore.mpi.counting import DistributedCounts, count_share
from scancore.mpi.node import Node
from scancore.scan.registry import is_cuda
from scancore.support.errors import InputError, ScancoreError


@contextmanager
def start(**settings: Any) -> Iterator["MpiCommand"]:
    """The settings are those of a `Network`."""
    with world.job() as comm, Collectives(comm, Network(**settings)) as collectives:
        if comm.rank > 0:
            logging.getLogger("scancore.compiling").disabled = True
        yield MpiCommand(collectives)


class MpiCommand:
    """The steps of a command. Every rank takes them, in the same order."""

    def __init__(self, ranks: Collectives) -> None:
        self._ranks, self._node = ranks, Node(ranks.comm)
        self.is_first = ranks.rank == 0  # which alone prints and writes

    def own_threads(self) -> int:
        return max(self._node.own_cores(), 1)

    def open(self, read: Callable[[], Graph], seconds: dict[str, float]) -> Graph:
        """Its time includes the waiting, and replaces any that `read` has noted."""
        with timed(whole := dict[str, float](), "read"):
            graph = open_mapped(self._ranks.comm, self._node, read)
        seconds.update(whole)
        return graph

    def count(self, graph: Graph, kernel: str, options: Options) -> DistributedCounts:
        comm = self._ranks.comm
        if ".py:" in kernel:
            raise InputError("a kernel of your own runs in one process, without --mpi")
        # Kernels differ in which end of an edge owns it, so all ranks must run the same one.
        choices = set(comm.allgather(choose_kernel(graph, kernel, options)))
        chosen = choices.pop() if len(choices) == 1 else ON_CPU
        falls_back = is_cuda(chosen) and all(comm.allgather(may_fall_back(kernel, options)))
        try:
            run, rank = count_share(graph, chosen, options, self._ranks, fail_together=falls_back)
        except ScancoreError as error:
            if not falls_back:
                raise
            if self.is_first:
                announce_fallback(error)
            return self.count(graph, ON_CPU, options)
        seconds = {} if options.emulate else run.seconds
        details = self._details(run.details)
        return DistributedCounts(
            graph, seconds, run.counts, chosen, run.passes, options.threads, details, rank=rank
        )

    def cluster(self, graph: Graph, kernel: str, options: Options, rule: CoreRule) -> Clustering:
        if isinstance(graph, CountedGraph):  # there is no counting to share
            return cluster_with(graph, kernel, options, rule)
        if kernel == PRUNED:
            raise InputError(f"{PRUNED} runs in one process; with --mpi, choose auto or another kernel")
        counts = self.count(graph, kernel, options)
        clustering = counts.cluster_by(rule, counts.seconds)
        return replace(clustering, details=self._details(counts.details))

    def _details(self, of_counting: Details) -> Details:
        exchange = "; ".join(f"{collective} by {how}" for collective, how in self._ranks.chosen.items())
        return of_counting | {"ranks": self._ranks.size, "exchange": exchange}


def open_mapped(comm: world.Comm, node: Node, read: Callable[[], Graph]) -> Graph:
    """A store is mapped where it is. Any other file is read once on each node, into a temporary store.

    Either is opened in parts, so that a rank reads only the rows that it uses.
    """
    if comm.size == 1:
        return read()
    mapped: list[Graph] = []

    def read_quietly() -> Graph:
        with redirect_stderr(io.StringIO()) if comm.rank else nullcontext():
            return read()

    def stage(cleanup: ExitStack) -> Path | None:
        graph = read_quietly()
        if graph.notes.get("format") in MAPPED:
            mapped.append(graph)
            return None
        path = Path(cleanup.enter_context(TemporaryDirectory(prefix="scancore-")), f"graph{store.SUFFIX}")
        store.save(graph, path)
        return path

    with ExitStack() as cleanup, store.in_parts():
        staged = world.on_first(node.comm, lambda: stage(cleanup))
        graph = mapped[0] if mapped else store.load(staged, 1) if staged else read_quietly()
        node.comm.Barrier()  # a mapping outlives its file, so even an aborted job leaves nothing behind
    if len(set(comm.allgather((graph.vertices, graph.edges)))) > 1:
        raise InputError("the nodes see different graphs under that path; put the file on shared storage")
    return graph
