"""What `auto` does on the CPU: prune, with or without signatures, or count every edge. A sample decides."""

from contextlib import suppress
from math import log2
from typing import NamedTuple, cast

import numpy as np

from scancore.cpu.forward import lower_bound
from scancore.cpu.pivot.layout import packs_well
from scancore.graph.csr import Graph
from scancore.kernel.assignment import Assignment
from scancore.kernel.balance import sample_entries
from scancore.kernel.contract import Options
from scancore.kernel.rule import CoreRule
from scancore.kernel.variant import CLUSTER
from scancore.scan.pruned import similar_edges
from scancore.scan.pruned.signatures import bits_per_neighbour
from scancore.support.errors import OutOfMemoryError
from scancore.support.jit import jit
from scancore.support.parallel import run_pieces

_FEWEST_EDGES = 1 << 18  # a smaller graph is quickest by the fewest steps
_SAMPLES = 256
_SAMPLES_PER_PIECE = 16
_PROBES = 48  # of an edge's shorter row
_NEAR = 1 << 17  # ids whose table entries share a level 2 cache
_FAR_SHARE = 0.15  # with fewer edges than this between ids that are not near, the tables stay in the cache
_SIMILAR_EDGES_TESTED = 4  # times mu: after these a vertex is in its cluster, and its other edges are skipped
_ROUNDING_UP = 1.44  # of a signature's size, to a power of two

# Rough nanoseconds, fitted to nine kinds of graph at six values of eps. Only their ratios matter, and they
# change no result. The unit is a step of a scan, and a `MISS` is what cache misses add at most.
_PRUNE_NS = 14  # for every edge
_SCAN_NS, _SCAN_MISS_NS = 36, 60  # for an edge whose rows are compared
_SIGN_NS, _SIGNATURE_TEST_NS, _SIGNATURE_MISS_NS, _SIGNATURE_WORD_NS = 7, 18, 6, 0.4
_COUNT_NS, _COUNT_MISS_NS, _COUNT_STEP_NS, _JOIN_NS = 30, 12, 0.8, 28
_LONG_LIST, _LONG_LIST_GAIN = 64, 4  # past about this length, lists are scanned so much more quickly


def cluster_cheapest(graph: Graph, rule: CoreRule, threads: int) -> tuple[str, Assignment]:
    """The kernel that ran, and the clusters."""
    outlook = estimate_costs(graph, rule, threads)
    if not outlook.pruning_helps:
        from scancore.scan.at_pivots import scan

        with suppress(OutOfMemoryError):  # pruning may need less
            return "cpu-pivot", cast(Assignment, scan(graph, Options(threads), rule, CLUSTER).answer)
    found = similar_edges(graph, rule, threads, outlook.signatures_help)
    return "cpu-pruned", found.clusters(graph, threads)


def cluster_pruned(graph: Graph, rule: CoreRule, threads: int) -> Assignment:
    with_signatures = estimate_costs(graph, rule, threads).signatures_help
    return similar_edges(graph, rule, threads, with_signatures).clusters(graph, threads)


def core_flags_pruned(graph: Graph, rule: CoreRule, threads: int) -> np.ndarray:
    with_signatures = estimate_costs(graph, rule, threads).signatures_help
    return similar_edges(graph, rule, threads, with_signatures).tallies >= rule.mu


class Outlook(NamedTuple):
    """The likely cost of an edge, by each way."""

    unsigned: float
    signed: float
    counting: float

    @property
    def signatures_help(self) -> bool:
        return self.signed < self.unsigned

    @property
    def pruning_helps(self) -> bool:
        return min(self.signed, self.unsigned) < self.counting


def estimate_costs(graph: Graph, rule: CoreRule, threads: int) -> Outlook:
    if graph.edges < _FEWEST_EDGES:
        return Outlook(0, 1, 1)
    u, v, short, long = sample_entries(graph, (0, graph.vertices), _SAMPLES).lower_first()
    common, eps = _common_neighbours(graph, u, v, threads), float(rule.eps)
    # From 0 to 1: how often another vertex's data is a cache miss.
    misses = (np.mean(abs(u - v) >= _NEAR) > _FAR_SHARE) * min(max(log2(graph.vertices / _NEAR) - 1, 0), 1)

    needed = np.ceil(eps * np.sqrt((short + 1) * (long + 1))) - 2
    is_open, is_similar = (needed < short) & (long >= rule.mu), common >= needed
    tested = is_open * np.where(is_similar, np.minimum(_SIMILAR_EDGES_TESTED * rule.mu / short, 1), 1)
    to_verdict = np.where(is_similar, needed / common.clip(1), (short - needed) / (short - common).clip(1))
    scan = _SCAN_NS + _SCAN_MISS_NS * misses + short * to_verdict.clip(0, 1)

    bits = _ROUNDING_UP * bits_per_neighbour(eps)
    seen_unshared = (short - common) * np.exp(-long / (bits * short)) * bits * -np.expm1(-1 / bits)
    survives = is_similar | (short - 1 - seen_unshared >= needed)
    reading = _SIGNATURE_MISS_NS * misses + _SIGNATURE_WORD_NS * short * bits / 64
    signatures = _SIGN_NS + _SIGNATURE_TEST_NS * tested + is_open * reading

    steps = np.minimum(short, _LONG_LIST + (0 if packs_well(graph) else short / _LONG_LIST_GAIN))
    counting = _COUNT_NS + _COUNT_MISS_NS * misses + _COUNT_STEP_NS * steps + _JOIN_NS * is_similar
    costs = _PRUNE_NS + tested * scan, _PRUNE_NS + signatures + tested * survives * scan, counting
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
