"""The likely cost of pruning, with and without signatures, and of counting every edge.

The costs are rough nanoseconds for an edge, fitted to nine kinds of graph at six values of eps. Only their
ratios matter, and they change no result.
"""

from math import log2
from typing import NamedTuple

import numpy as np

from scancore.cpu.mirror import lower_bound
from scancore.graph.csr import Graph
from scancore.kernel.balance import sample_entries
from scancore.kernel.rule import CoreRule
from scancore.scan.signatures import bits_per_neighbour
from scancore.support.jit import jit
from scancore.support.parallel import run_pieces

_FEWEST_EDGES = 1 << 18  # a smaller graph is quickest by the fewest steps
_SAMPLES = 256
_SAMPLES_PER_PIECE = 16
_PROBES = 48  # of an edge's shorter row
_NEAR = 1 << 17  # ids whose table entries share a level 2 cache


class Outlook(NamedTuple):
    unsigned: float
    signed: float
    counting: float

    @property
    def signatures_help(self) -> bool:
        return self.signed < self.unsigned

    @property
    def pruning_helps(self) -> bool:
        return min(self.signed, self.unsigned) < self.counting


def foresee(graph: Graph, rule: CoreRule, threads: int) -> Outlook:
    if graph.edges < _FEWEST_EDGES:
        return Outlook(0, 1, 1)
    u, v, short, long = sample_entries(graph, (0, graph.vertices), _SAMPLES).lower_first()
    common, eps = _common_neighbours(graph, u, v, threads), float(rule.eps)
    # From 0 to 1: how often another vertex's data is a cache miss.
    misses = (np.mean(abs(u - v) >= _NEAR) > 0.15) * min(max(log2(graph.vertices / _NEAR) - 1, 0), 1)

    needed = np.ceil(eps * np.sqrt((short + 1) * (long + 1))) - 2
    is_open, is_similar = (needed < short) & (long >= rule.mu), common >= needed
    # After a few similar edges a vertex is in its cluster, and the others are skipped.
    tested = is_open * np.where(is_similar, np.minimum(4 * rule.mu / short, 1), 1)
    to_verdict = np.where(is_similar, needed / common.clip(1), (short - needed) / (short - common).clip(1))
    scan = 36 + 60 * misses + short * to_verdict.clip(0, 1)

    bits = 1.44 * bits_per_neighbour(eps)  # sizes are rounded up to a power of two
    seen_unshared = (short - common) * np.exp(-long / (bits * short)) * bits * -np.expm1(-1 / bits)
    survives = is_similar | (short - 1 - seen_unshared >= needed)
    signatures = 7 + 18 * tested + is_open * (6 * misses + 0.4 * short * bits / 64)

    counting = 30 + 12 * misses + 0.8 * np.minimum(short, 64 + short / 4) + 28 * is_similar
    costs = 14 + tested * scan, 14 + signatures + tested * survives * scan, counting
    return Outlook(*(float(cost.mean()) for cost in costs))


def _common_neighbours(graph: Graph, u: np.ndarray, v: np.ndarray, threads: int) -> np.ndarray:
    common = np.empty(len(u))

    def estimate(_: int, start: int) -> None:
        own = slice(start, start + _SAMPLES_PER_PIECE)
        _estimate(graph.offsets, graph.neighbours, u[own], v[own], common[own])

    run_pieces(estimate, range(0, len(u), _SAMPLES_PER_PIECE), threads)
    return common


@jit
def _estimate(
    offsets: np.ndarray, neighbours: np.ndarray, lower: np.ndarray, higher: np.ndarray, common: np.ndarray
) -> None:
    """Search the longer row for evenly spaced members of the shorter."""
    for index, u in enumerate(lower):
        degree, at, end = offsets[u + 1] - offsets[u], offsets[higher[index]], offsets[higher[index] + 1]
        probes, found = min(degree, _PROBES), 0
        for probe in range(probes):
            wanted = neighbours[offsets[u] + probe * degree // probes]
            at = lower_bound(neighbours, at, end, wanted)
            found += at < end and neighbours[at] == wanted
        common[index] = found * degree / probes
