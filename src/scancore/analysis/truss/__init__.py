"""Trussness, by peeling.

An edge's *support* is the number of its triangles that are left; at first that is its count. At level k, the
edges whose support is at most k form the *frontier* and get the trussness k + 2. Removing them lowers the
support of their triangles' other edges (`peeling`), which may form the next frontier.

Edges without a triangle never enter, and the rows are compacted as edges go (`rows`). Where a frontier holds
more triangles than the edges that stay, it is quicker to drop it unseen and count those again.
"""

import numpy as np

from scancore.analysis.truss import peeling
from scancore.analysis.truss.rows import (
    GONE,
    Rows,
    compacted,
    number_edges,
    store_counts,
    trussness_of_entries,
)
from scancore.cpu import pivot
from scancore.graph.csr import Graph
from scancore.kernel.contract import Options
from scancore.support.errors import InputError
from scancore.support.memory import require_memory
from scancore.support.parallel import over_rows, run_pieces
from scancore.support.progress import progress

_BYTES_PER_EDGE = 64
_FEWEST_SHARED = 1 << 10  # edges of a frontier that repay starting threads
_PIECES_PER_THREAD = 16
_COMPACT_AT = 0.75  # of the edges in the rows that are left
_EDGE_COST = 12  # in triangles, for either way to remove a frontier
_RECOUNT_COST = 0.3  # against peeling the same edges


def trussness(graph: Graph, counts: np.ndarray, threads: int) -> np.ndarray:
    """For each entry of `graph.neighbours`."""
    edges = int(np.count_nonzero(counts)) // 2
    if edges >= 2**31:
        raise InputError(f"truss takes fewer than 2^31 edges that lie in triangles, and there are {edges:,}")
    require_memory(_BYTES_PER_EDGE * edges + 4 * len(counts) + (40 + 4 * threads) * graph.vertices, "truss")
    rows, ends, support = number_edges(graph, counts, threads)
    starts, numbers = rows.offsets, rows.edges
    peeler = _Peeler(rows, ends, support, threads)
    del rows
    peeler.run()
    return trussness_of_entries(graph, counts, starts, numbers, support, threads)


class _Peeler:
    def __init__(self, rows: Rows, ends: np.ndarray, support: np.ndarray, threads: int) -> None:
        self.rows, self.threads, self.left = rows, threads, len(support)
        self.state = peeling.State.start(rows, ends, support)
        self.scratch = [peeling.Scratch.allocate(rows) for _ in range(threads)]
        self.level = self.top = -1
        self._fixed_cost = len(rows.offsets) // 4

    def run(self) -> None:
        with progress("Peeling", self.left) as advance:
            while self.left:
                before = self.left
                self._peel_level()
                advance(before - self.left)

    def _peel_level(self) -> None:
        self.level += 1
        if self.level > self.top:
            # Skip the empty levels, and list the edges that the next few may take.
            self.level = max(self.level, int(self.state.support.view(np.uint32).min()))
            self.top = self.level + 4 + self.level // 4
            peeling.list_watched(self.state, self.top)
        size, state = peeling.first_frontier(self.state, self.level), self.state
        while size:
            if size < _FEWEST_SHARED:
                size, removed = peeling.peel_while_small(
                    self.rows, state, self.scratch[0], size, self.level, self.top, _FEWEST_SHARED
                )
                self.left -= removed
            else:
                self.left -= size
                size = self._remove(size)
            if (
                2 * (self.left - size) > 0
                and 2 * self.left < _COMPACT_AT * len(self.rows.edges) - self._fixed_cost
            ):
                self.rows = compacted(self.rows, state.support, self.threads)

    def _remove(self, size: int) -> int:
        """Remove a large frontier, and return the size of the next."""
        state, frontier = self.state, self.state.frontier[:size]
        triangles = ~state.support[frontier]
        peeling_cost = triangles.sum() + _EDGE_COST * np.count_nonzero(triangles)
        saving = peeling_cost - _RECOUNT_COST * (self.left * _EDGE_COST + self._fixed_cost)
        if saving > 0 and saving > _RECOUNT_COST * np.maximum(state.support, 0).sum():
            state.support[frontier] = GONE - self.level
            self.rows = rows = compacted(self.rows, state.support, self.threads)
            graph = Graph(rows.offsets, rows.neighbours[: rows.offsets[-1]], trusted=True)
            counts = pivot.count(graph, Options(self.threads), None).counts
            over_rows(store_counts, rows.offsets, self.threads, rows, counts, state.support)
            peeling.list_watched(state, self.top)
            return peeling.first_frontier(state, self.level)
        frontier.sort()  # by pivot
        step = max(size // (self.threads * _PIECES_PER_THREAD), 64)

        def peel(worker: int, start: int) -> None:
            part = frontier[start : start + step]
            peeling.peel(self.rows, state, self.scratch[worker], part, self.level, self.top)

        run_pieces(peel, range(0, size, step), self.threads)
        return peeling.next_frontier(state, size, self.level)
