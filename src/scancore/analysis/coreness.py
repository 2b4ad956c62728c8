"""Each vertex's k-core number, by peeling.

A vertex stays in the list of those left for one level more than its coreness, which is at most its degree.
So scanning that list at every level takes linear time in all.
"""

import numpy as np

from scancore.graph.csr import Graph
from scancore.support.jit import jit, prefetch, unchecked
from scancore.support.memory import require_memory
from scancore.support.parallel import progress_label, run_pieces


def core_numbers(graph: Graph) -> np.ndarray:
    require_memory(20 * graph.vertices, "coreness")
    degrees = graph.degrees.astype(np.int32)
    run_pieces(
        lambda *_: _peel(graph.offsets, graph.neighbours, degrees),
        [None],
        1,
        progress_label("Peeling", graph.edges),
    )
    return degrees


@jit
def _peel(offsets: np.ndarray, neighbours: np.ndarray, degrees: np.ndarray) -> None:
    """A degree falls as the neighbours go, but never below the level, at which its own vertex goes."""
    left, queue = np.arange(len(degrees), dtype=np.int32), np.empty(len(degrees) + 1, np.int32)
    degree, queued, count, level = unchecked(degrees), unchecked(queue), len(degrees), 0
    while count:
        kept, done, end = 0, 0, 0
        for place in range(count):
            v = queued[end] = unchecked(left)[kept] = unchecked(left)[place]
            end += degree[v] == level
            kept += degree[v] > level
        while done < end:
            prefetch(offsets, queued[min(done + 8, end - 1)])
            prefetch(neighbours, unchecked(offsets)[queued[min(done + 4, end - 1)]])
            for entry in range(unchecked(offsets)[queued[done]], unchecked(offsets)[queued[done] + 1]):
                v = queued[end] = unchecked(neighbours)[entry]
                end += degree[v] == level + 1
                degree[v] -= degree[v] > level
            done += 1
        count, level = kept, level + 1
