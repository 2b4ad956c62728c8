"""A fingerprint of counts and cores that no vertex order changes.

It is a sum, modulo 2^64, of a hash for each edge and each core, so the parts of a graph add up.
"""

import numpy as np

from scancore.graph.csr import Graph, Share
from scancore.support.jit import inline, jit
from scancore.support.parallel import Rows, over_rows


def digest(graph: Graph, counts: np.ndarray, cores: np.ndarray, threads: int) -> str:
    return join_digests([partial_digest(graph, counts, cores, threads)])


def partial_digest(
    graph: Graph, counts: np.ndarray, cores: np.ndarray, threads: int, rows: Rows | None = None
) -> int:
    """The part for `rows`, which `counts` covers. `cores` covers the whole graph."""
    share = graph.share(rows)
    arguments = (share, graph.id_positions(), counts, cores)
    return sum(over_rows(_hash_rows, graph.offsets, threads, *arguments, rows=share.rows))


def join_digests(parts: list[int]) -> str:
    return f"{sum(parts) % 2**64:016x}"


@inline
def _mix(value: np.uint64) -> np.uint64:
    """SplitMix64's output function."""
    value += np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ value >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ value >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return value ^ value >> np.uint64(31)


@jit
def _hash_rows(
    first: int, last: int, share: Share, positions: np.ndarray, counts: np.ndarray, cores: np.ndarray
) -> np.uint64:
    total = np.uint64(0)
    for u in range(first, last):
        row = np.uint64(positions[u]) << np.uint64(32)
        if cores[u]:
            total += _mix(row | np.uint64(positions[u]))
        for slot in range(share.offsets[u] - share.base, share.offsets[u + 1] - share.base):
            total += _mix(_mix(row | np.uint64(positions[share.neighbours[slot]])) + np.uint64(counts[slot]))
    return total
