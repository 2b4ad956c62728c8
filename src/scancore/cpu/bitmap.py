"""cpu-bitmap, as published: mark N(u) in a bitmap for each thread, then scan N(v) for every v > u.

It always scans the later vertex, so it is fast only when degrees descend with the vertex number.
"""

import numpy as np

from scancore.cpu.forward import count_forward
from scancore.graph.csr import Graph
from scancore.kernel.contract import KernelRun, Options
from scancore.kernel.rule import CoreRule
from scancore.support.jit import jit


def count(graph: Graph, options: Options, rule: CoreRule | None) -> KernelRun:
    return count_forward(graph, options, _count_rows, scratch_words=graph.vertices // 32 + 1)


@jit
def _count_rows(
    first: int, last: int, offsets: np.ndarray, neighbours: np.ndarray, counts: np.ndarray, bitmap: np.ndarray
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
                counts[offsets[u] - offsets[first] + position] = common
        for w in row:
            bitmap[w >> 5] = 0
