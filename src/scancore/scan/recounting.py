"""Show where a kernel's counts are wrong, by counting one edge again from the definition."""

import numpy as np

from scancore.graph.csr import Graph


def miscount(graph: Graph, slot: int, given: int) -> str:
    true = common_neighbours(graph, slot)
    return f"for {edge_name(graph, slot)}, it counts {given} common neighbours, and there are {true}"


def edge_name(graph: Graph, slot: int) -> str:
    """In the input's own ids, and in the numbers that the kernel saw where those differ."""
    ends = _ends(graph, slot)
    ids = tuple(graph.ids[graph.id_positions()[list(ends)]].tolist())
    if ids == ends:
        return f"the edge {ids}"
    return f"the edge {ids}, which is {ends} when numbered from 0 in this order"


def common_neighbours(graph: Graph, slot: int) -> int:
    """By the definition, and with none of the kernels."""
    first, second = (graph.neighbours[graph.offsets[v] : graph.offsets[v + 1]] for v in _ends(graph, slot))
    return len(np.intersect1d(first, second))


def _ends(graph: Graph, slot: int) -> tuple[int, int]:
    return int(np.searchsorted(graph.offsets, slot, "right")) - 1, int(graph.neighbours[slot])
