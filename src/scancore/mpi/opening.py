"""Give every rank the graph as a mapped store, so that a node holds one copy however many ranks it has."""

import io
from collections.abc import Callable
from contextlib import ExitStack, nullcontext, redirect_stderr
from pathlib import Path
from tempfile import TemporaryDirectory

from scancore.formats.names import MAPPED
from scancore.graph import store
from scancore.graph.csr import Graph
from scancore.mpi import world
from scancore.mpi.node import Node
from scancore.support.errors import InputError


def open_mapped(comm: world.Comm, node: Node, read: Callable[[], Graph]) -> Graph:
    """A store is mapped where it is. Any other file is read once on each node, into a temporary store."""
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

    with ExitStack() as cleanup:
        staged = world.on_first(node.comm, lambda: stage(cleanup))
        graph = mapped[0] if mapped else store.load(staged, 1) if staged else read_quietly()
        node.comm.Barrier()  # a mapping outlives its file, so even an aborted job leaves nothing behind
    if len(set(comm.allgather((graph.vertices, graph.edges)))) > 1:
        raise InputError("the nodes see different graphs under that path; put the file on shared storage")
    return graph
