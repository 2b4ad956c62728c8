"""Every edge's count where triangles are rare: each is found once, and credited to its three edges.

Core checking keeps no counts that a thread could add to. So the credits are sorted by the entry that they
are for, and each range of rows takes its own. Both entries of an edge are credited, so nothing is mirrored.
"""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from scancore.cpu.forward import lower_bound
from scancore.cpu.pivot.layout import has_few_triangles
from scancore.cpu.pivot.once import find_triangles
from scancore.cpu.pivot.orientation import disown
from scancore.graph.csr import Graph
from scancore.support.jit import int64, jit, unchecked
from scancore.support.parallel import Rows, for_one_pass, run_pieces

# With so many edges to a triangle, its six credits take the memory that the lists have given back.
EDGES_PER_TRIANGLE = 12
_FEWEST_EDGES = 1 << 19  # in a smaller graph the sample is rough, and the further steps cost the gain
_SHORTEST_LISTS = 4  # on average; half of a shorter list is scanned no more quickly than the whole
_MARGIN = 1.5  # for the error of any sample
_ENTRY_ENDS = np.ravel([*permutations(range(3), 2)])


@dataclass
class Credits:
    graph: Graph
    entries: np.ndarray  # u << 32 | v, once for each triangle on that edge
    run_length: int  # each run of so many is sorted
    outranked: np.ndarray

    def count(self, _worker: int, rows: Rows, counts: np.ndarray, elsewhere: int) -> None:
        """As `Lists.count`. But if `elsewhere` is 0, those entries get their counts too."""
        counts.fill(0)
        _credit(*rows, self.graph.offsets, self.graph.neighbours, self.entries, self.run_length, counts)
        if elsewhere:
            disown(*rows, self.graph.offsets, self.outranked, 0, counts)


def credit_rare_triangles(graph: Graph, threads: int) -> Credits | None:
    """None if it would not pay: the graph is small or its lists short, or it shows many triangles."""
    if graph.edges < max(_FEWEST_EDGES, _SHORTEST_LISTS * graph.vertices):
        return None
    if not has_few_triangles(graph.share(), 1 / (_MARGIN * EDGES_PER_TRIANGLE)):
        return None
    room = graph.edges // EDGES_PER_TRIANGLE
    total, corners, outranked = find_triangles(graph, threads, room)
    if total > room:
        return None
    entries, sorters = np.empty((total, 6), np.int64), for_one_pass(threads, total)
    in_run = total // sorters + 1

    def sort_run(_: int, start: int) -> None:
        run = entries[start : start + in_run]
        corners[start : start + in_run].take(_ENTRY_ENDS, axis=1, out=run.view(np.uint32), mode="clip")
        run.ravel().sort()

    run_pieces(sort_run, range(0, total, in_run), sorters)
    return Credits(graph, entries.ravel(), 6 * in_run, outranked)


@jit
def _credit(
    first: int,
    last: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    entries: np.ndarray,
    run_length: int,
    counts: np.ndarray,
) -> None:
    base = offsets[first]
    for run_start in range(0, len(entries), run_length):
        run_end = min(run_start + run_length, len(entries))
        start = lower_bound(entries, run_start, run_end, first << 32)
        end = lower_bound(entries, start, run_end, last << 32)
        slot = base
        for entry in entries[start:end]:
            slot = max(slot, unchecked(offsets)[entry >> 32])
            while int64(unchecked(neighbours)[slot]) < entry & 0xFFFFFFFF:
                slot += 1
            counts[slot - base] += 1
