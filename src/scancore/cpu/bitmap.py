"""cpu-bitmap, as published: mark N(u) in a bitmap for each thread, then scan N(v) for every v > u.

It always scans the later vertex, so it is fast only when degrees descend with the vertex number.
"""

import numpy as np

from scancore.graph.csr import Graph
from scancore.kernel.contract import KernelRun, Options
from scancore.kernel.rule import CoreRule
from scancore.support.jit import jit
from scancore.support.parallel import row_ranges, run_pieces


def count(graph: Graph, options: Options, rule: CoreRule | None) -> KernelRun:
    counts = np.empty(len(graph.neighbours), np.int32)
    bitmaps = np.zeros((options.threads, graph.vertices // 32 + 1), np.uint32)

    def count_rows(worker: int, rows: tuple[int, int]) -> None:
        _count_rows(*rows, graph.offsets, graph.neighbours, bitmaps[worker], counts)

    run_pieces(count_rows, row_ranges(graph.offsets, options.threads), options.threads, "Counting")
    return KernelRun(counts, mirrored=False)


@jit
def _count_rows(
    first: int, last: int, offsets: np.ndarray, neighbours: np.ndarray, bitmap: np.ndarray, counts: np.ndarray
) -> None:
    for u in range(first, last):
        row = neighbours[offsets[u] : offsets[u + 1]]
        for w in row:
            bitmap[w >> 5] |= 1 << (w & 31)
        for position, v in enumerate(row):
            if v > u:
                common = 0
                for slot in range(offsets[v], offsets[v + 1]):
                    w = neighbours[np.uint64(slot)]
                    common += (bitmap[w >> 5] >> (w & 31)) & 1
                counts[offsets[u] + position] = common
        for w in row:
            bitmap[w >> 5] = 0
