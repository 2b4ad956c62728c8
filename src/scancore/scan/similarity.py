"""Exact similarity and core flags from the counts."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np

from scancore.graph.csr import Graph, Share
from scancore.kernel.rule import CoreRule
from scancore.support.jit import inline, int64, jit, product_at_least, unchecked
from scancore.support.parallel import Rows, over_rows, over_vertices

MOST_LEVELS = 255


class Bound(NamedTuple):
    eps: float  # only to guess; `numerator` and `denominator` decide
    numerator: int
    denominator: int

    @classmethod
    def of(cls, rule: CoreRule) -> "Bound":
        return cls(sqrt(rule.numerator / rule.denominator), rule.numerator, rule.denominator)


@inline
def is_similar(common: int, degree_u: int, degree_v: int, numerator: int, denominator: int) -> bool:
    shared = np.int64(common) + 2
    return product_at_least(shared * shared, denominator, (degree_u + 1) * (degree_v + 1), numerator)


@inline
def fewest_common(degree_u: int, degree_v: int, bound: Bound) -> int:
    """The fewest common neighbours that make an edge similar."""
    nearest = int64(bound.eps * sqrt((degree_u + 1) * (degree_v + 1)) + 0.5) - 2
    return nearest + 1 - is_similar(nearest, degree_u, degree_v, bound.numerator, bound.denominator)


def core_flags(
    graph: Graph, counts: np.ndarray, rule: CoreRule, threads: int, rows: Rows | None = None
) -> np.ndarray:
    """A flag for each of `rows`, which `counts` covers."""
    share = graph.share(rows)
    cores = np.empty(share.last - share.first, np.bool_)
    arguments = (
        share,
        degree_table(graph, threads)[0],
        counts,
        rule.numerator,
        rule.denominator,
        rule.mu,
        cores,
    )
    over_rows(_flag_cores, graph.offsets, threads, *arguments, rows=share.rows)
    return cores


def similarity_levels(
    graph: Graph, counts: np.ndarray, rules: Sequence[CoreRule], threads: int, rows: Rows | None = None
) -> np.ndarray:
    """For each entry of `rows`, under how many of the rules it is similar."""
    share, levels = graph.share(rows), np.empty(len(counts), np.uint8)
    bounds = np.array([(rule.numerator, rule.denominator) for rule in rules], np.int64)
    arguments = (share, degree_table(graph, threads)[0], counts, bounds, levels)
    over_rows(_grade_entries, graph.offsets, threads, *arguments, rows=share.rows)
    return levels


def degree_table(graph: Graph, threads: int) -> tuple[np.ndarray, int]:
    """Degrees in half the cache that the offsets take, and the largest of them."""
    degrees = np.empty(graph.vertices, np.int32)
    return degrees, max(
        over_vertices(_fill_degrees, graph.vertices, threads, graph.offsets, degrees), default=0
    )


@jit
def _fill_degrees(first: int, last: int, offsets: np.ndarray, degrees: np.ndarray) -> int:
    largest = 0
    for v in range(first, last):
        degree = unchecked(degrees)[v] = unchecked(offsets)[v + 1] - unchecked(offsets)[v]
        largest = max(largest, degree)
    return largest


@jit
def _flag_cores(
    first: int,
    last: int,
    share: Share,
    degrees: np.ndarray,
    counts: np.ndarray,
    numerator: int,
    denominator: int,
    mu: int,
    cores: np.ndarray,
) -> None:
    neighbours, count, degree = unchecked(share.neighbours), unchecked(counts), unchecked(degrees)
    for u in range(first, last):
        similar, slot, end = 0, share.offsets[u] - share.base, share.offsets[u + 1] - share.base
        while slot < end and similar < mu:
            similar += is_similar(count[slot], degree[u], degree[neighbours[slot]], numerator, denominator)
            slot += 1
        cores[u - share.first] = similar >= mu


@jit
def _grade_entries(
    first: int,
    last: int,
    share: Share,
    degrees: np.ndarray,
    counts: np.ndarray,
    bounds: np.ndarray,
    levels: np.ndarray,
) -> None:
    neighbours, count, degree = unchecked(share.neighbours), unchecked(counts), unchecked(degrees)
    for u in range(first, last):
        for slot in range(share.offsets[u] - share.base, share.offsets[u + 1] - share.base):
            level, other = 0, degree[neighbours[slot]]
            for rule in range(len(bounds)):
                level += is_similar(count[slot], degree[u], other, bounds[rule, 0], bounds[rule, 1])
            unchecked(levels)[slot] = level
