"""A fingerprint of counts and cores that no vertex order changes.

It is a sum, modulo 2^64, of a hash for each edge and each core, so the parts of a graph add up.
"""

import numpy as np

from scancore.graph.csr import Graph, Share
from scancore.kernel.rank import NOT_OWNED
from scancore.support.jit import inline, jit
from scancore.support.parallel import Rows, over_rows


def digest(graph: Graph, counts: np.ndarray, cores: np.ndarray, threads: int) -> str:
    return join_digests([partial_digest(graph, counts, cores, threads)])


def partial_digest(
    graph: Graph, counts: np.ndarray, cores: np.ndarray, threads: int, rows: Rows | None = None
) -> int:
    """The part for `rows`, which `counts` covers. `cores` covers the whole graph."""
    share = graph.share(rows)
    arguments = (share, graph.id_positions(), counts, cores, True)
    return sum(over_rows(hash_rows, graph.offsets, threads, *arguments, rows=share.rows))


def join_digests(parts: list[int]) -> str:
    return f"{sum(parts) % 2**64:016x}"


@inline
def _mix(value: np.uint64) -> np.uint64:
    """SplitMix64's output function."""
    value += np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ value >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ value >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return value ^ value >> np.uint64(31)


@inline
def _pair(first: int, second: int) -> np.uint64:
    return np.uint64(first) << np.uint64(32) | np.uint64(second)


@inline
def _hash_entry(row: int, neighbour: int, common: int) -> np.uint64:
    return _mix(_mix(_pair(row, neighbour)) + np.uint64(common))


@jit
def hash_rows(
    first: int,
    last: int,
    share: Share,
    positions: np.ndarray,
    counts: np.ndarray,
    cores: np.ndarray,
    is_mirrored: bool,
) -> np.uint64:
    """Unless the counts are mirrored, an entry that has one stands for both entries of its edge."""
    total = np.uint64(0)
    for u in range(first, last):
        if cores[u]:
            total += _mix(_pair(positions[u], positions[u]))
        for slot in range(share.offsets[u] - share.base, share.offsets[u + 1] - share.base):
            ours, theirs = positions[u], positions[share.neighbours[slot]]
            if is_mirrored:
                total += _hash_entry(ours, theirs, counts[slot])
            elif counts[slot] != NOT_OWNED:
                total += _hash_entry(ours, theirs, counts[slot]) + _hash_entry(theirs, ours, counts[slot])
    return total
