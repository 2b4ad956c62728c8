"""What `auto` does on the CPU: prune, with or without signatures, or count every edge. A sample decides."""

from contextlib import suppress
from math import log2
from typing import NamedTuple, cast

import numpy as np

from scancore.cpu.merge import common_neighbours
from scancore.cpu.pivot.layout import choose_whole_rows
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

_FEWEST_EDGES = 1 << 18  # a smaller graph is quickest by the fewest steps
_SAMPLES = 256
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
    outlook = estimate_costs(graph, rule)
    if not outlook.pruning_helps:
        from scancore.scan.at_pivots import scan

        with suppress(OutOfMemoryError):  # pruning may need less
            return "cpu-pivot", cast(Assignment, scan(graph, Options(threads), rule, CLUSTER).answer)
    found = similar_edges(graph, rule, threads, outlook.signatures_help)
    return "cpu-pruned", found.clusters(graph, threads)


def cluster_pruned(graph: Graph, rule: CoreRule, threads: int) -> Assignment:
    with_signatures = estimate_costs(graph, rule).signatures_help
    return similar_edges(graph, rule, threads, with_signatures).clusters(graph, threads)


def core_flags_pruned(graph: Graph, rule: CoreRule, threads: int) -> np.ndarray:
    with_signatures = estimate_costs(graph, rule).signatures_help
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


def estimate_costs(graph: Graph, rule: CoreRule) -> Outlook:
    if graph.edges < _FEWEST_EDGES:
        return Outlook(0, 1, 1)
    u, v, short, long = sample_entries(graph, (0, graph.vertices), _SAMPLES).lower_first()
    common, eps = _count_common(graph.offsets, graph.neighbours, u, v), float(rule.eps)
    # From 0 to 1: how often another vertex's data is a cache miss.
    misses = (np.mean(abs(u - v) >= _NEAR) > _FAR_SHARE) * min(max(log2(graph.vertices / _NEAR) - 1, 0), 1)

    needed = np.ceil(eps * np.sqrt((short + 1) * (long + 1))) - 2
    is_open, is_similar = (needed < short) & (long >= rule.mu), common >= needed
    # An edge that is similar, or only just fails, is likely to lie inside a cluster.
    is_inside = common + np.sqrt(common) / 2 >= needed
    similar_in_row = short * max(is_similar.mean(), 1 / _SAMPLES)
    until_joined = np.minimum(_SIMILAR_EDGES_TESTED * rule.mu / similar_in_row, 1)
    tested = is_open * np.where(is_inside, until_joined, 1)
    to_verdict = np.where(is_similar, needed / common.clip(1), (short - needed) / (short - common).clip(1))
    scan = _SCAN_NS + _SCAN_MISS_NS * misses + short * to_verdict.clip(0, 1)

    bits = _ROUNDING_UP * bits_per_neighbour(eps)
    seen_unshared = (short - common) * np.exp(-long / (bits * short)) * bits * -np.expm1(-1 / bits)
    survives = is_similar | (short - seen_unshared >= needed)
    reading = _SIGNATURE_MISS_NS * misses + _SIGNATURE_WORD_NS * short * bits / 64
    signatures = _SIGN_NS + _SIGNATURE_TEST_NS * tested + is_open * reading

    steps = np.minimum(short, _LONG_LIST + (0 if choose_whole_rows(graph) else short / _LONG_LIST_GAIN))
    counting = _COUNT_NS + _COUNT_MISS_NS * misses + _COUNT_STEP_NS * steps + _JOIN_NS * is_similar
    costs = _PRUNE_NS + tested * scan, _PRUNE_NS + signatures + tested * survives * scan, counting
    return Outlook(*(float(cost.mean()) for cost in costs))


@jit
def _count_common(offsets: np.ndarray, neighbours: np.ndarray, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Exactly: in long rows the counts lie so close together that an estimate would misjudge many edges."""
    common = np.empty(len(u))
    for index in range(len(u)):
        common[index] = common_neighbours(offsets, neighbours, u[index], v[index])
    return common
