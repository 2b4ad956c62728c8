"""Exact similarity and core flags from the counts."""

import numpy as np

from scancore.graph.csr import Graph
from scancore.kernel.rule import CoreRule
from scancore.support.intrinsics import product_at_least
from scancore.support.jit import inline, jit
from scancore.support.parallel import over_rows


@inline
def is_similar(common: int, degree_u: int, degree_v: int, numerator: int, denominator: int) -> bool:
    shared = np.int64(common) + 2
    return product_at_least(shared * shared, denominator, (degree_u + 1) * (degree_v + 1), numerator)


def core_flags(graph: Graph, counts: np.ndarray, rule: CoreRule, threads: int) -> np.ndarray:
    cores = np.empty(graph.vertices, np.bool_)
    arguments = (graph.offsets, graph.neighbours, counts, rule.numerator, rule.denominator, rule.mu, cores)
    over_rows(_flag_cores, graph.offsets, threads, *arguments)
    return cores


@jit
def _flag_cores(
    first: int,
    last: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    counts: np.ndarray,
    numerator: int,
    denominator: int,
    mu: int,
    cores: np.ndarray,
) -> None:
    for u in range(first, last):
        similar, degree = 0, offsets[u + 1] - offsets[u]
        for slot in range(offsets[u], offsets[u + 1]):
            v = neighbours[slot]
            similar += is_similar(counts[slot], degree, offsets[v + 1] - offsets[v], numerator, denominator)
            if similar >= mu:
                break
        cores[u] = similar >= mu
