"""The mean local clustering coefficient, which LFR graphs are calibrated to."""

import numpy as np

from scancore.graph.csr import Graph
from scancore.support.jit import jit
from scancore.support.parallel import run_pieces

SAMPLED_VERTICES = 50_000

_PIECE_VERTICES = 1000


def mean_clustering(graph: Graph, threads: int) -> float:
    """Exact up to SAMPLED_VERTICES vertices; past that, over as many evenly spaced ones."""
    sample = np.linspace(0, graph.vertices - 1, min(graph.vertices, SAMPLED_VERTICES)).round()
    pieces = np.array_split(sample.astype(np.int64), -(-len(sample) // _PIECE_VERTICES))
    marks = np.zeros((threads, graph.vertices), np.uint8)
    sums = run_pieces(
        lambda worker, piece: _sum_coefficients(piece, graph.offsets, graph.neighbours, marks[worker]),
        pieces,
        threads,
    )
    return sum(sums) / len(sample)


@jit
def _sum_coefficients(
    vertices: np.ndarray, offsets: np.ndarray, neighbours: np.ndarray, marks: np.ndarray
) -> float:
    total = 0.0
    for u in vertices:
        row = neighbours[offsets[u] : offsets[u + 1]]
        for v in row:
            marks[v] = 1
        closed = 0
        for v in row:
            for slot in range(offsets[v], offsets[v + 1]):
                closed += marks[neighbours[slot]]
        for v in row:
            marks[v] = 0
        if closed:
            total += closed / (len(row) * (len(row) - 1))
    return total
