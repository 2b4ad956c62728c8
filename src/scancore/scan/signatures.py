"""Hashed neighbourhoods, which prove most dissimilar edges so without reading either row.

A signature has a bit set for its vertex and for each neighbour. Every bit of u's that v's lacks stands for
at least one neighbour that they do not share, so the bound is exact; a collision only weakens it.
Sizes are powers of two, so that a longer signature folds onto a shorter one.
"""

from typing import NamedTuple

import numpy as np

from scancore.graph.csr import Graph
from scancore.support.intrinsics import leading_zeros, popcount, prefetch, unchecked
from scancore.support.jit import inline, jit
from scancore.support.parallel import over_rows

_MOST_BITS = 16
_LINE = 8  # words in a cache line


class Signatures(NamedTuple):
    starts: np.ndarray  # int64, for each vertex and one more
    words: np.ndarray  # uint64


def bits_per_neighbour(eps: float) -> float:
    """About what it takes for two unrelated rows to differ in more than 1 - eps of their members."""
    return min(2.4 / eps - 1.2, _MOST_BITS)


def sign(graph: Graph, eps: float, threads: int) -> Signatures:
    starts = np.empty(graph.vertices + 1, np.int64)
    _lay_out(graph.offsets, bits_per_neighbour(eps) / 64, starts)
    words = np.zeros(starts[-1] + _LINE, np.uint64)
    signatures = Signatures(starts, words[-words.ctypes.data % 64 // 8 :])
    over_rows(_sign_rows, graph.offsets, threads, graph.offsets, graph.neighbours, signatures)
    return signatures


@jit
def _lay_out(offsets: np.ndarray, words_per_neighbour: float, starts: np.ndarray) -> None:
    starts[0] = end = 0
    for v in range(len(offsets) - 1):
        filled = np.int64((unchecked(offsets)[v + 1] - unchecked(offsets)[v]) * words_per_neighbour)
        end += 1 << (64 - leading_zeros(filled))
        unchecked(starts)[v + 1] = end


@inline
def _set_bit(words: np.ndarray, start: int, size: int, vertex: int) -> None:
    hashed = np.int64(np.uint64(vertex) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32))
    words[start + (hashed >> 6 & size - 1)] |= np.uint64(1 << (hashed & 63))


@jit
def _sign_rows(
    first: int, last: int, offsets: np.ndarray, neighbours: np.ndarray, signatures: Signatures
) -> None:
    starts, words = unchecked(signatures.starts), unchecked(signatures.words)
    for u in range(first, last):
        start, size = starts[u], starts[u + 1] - starts[u]
        _set_bit(words, start, size, u)
        for slot in range(offsets[u], offsets[u + 1]):
            _set_bit(words, start, size, unchecked(neighbours)[slot])


@inline
def fold_absent(signatures: Signatures, pivot: int, absent: np.ndarray) -> None:
    """Put the bits that the pivot lacks, folded to each size up to its own, in absent[size : 2 * size]."""
    starts, words = unchecked(signatures.starts), unchecked(signatures.words)
    start, size = starts[pivot], starts[pivot + 1] - starts[pivot]
    for word in range(size):
        absent[size + word] = ~words[start + word]
    while size > 1:
        size >>= 1
        for word in range(size):
            absent[size + word] = absent[2 * size + word] & absent[3 * size + word]


@inline
def surely_unshared(words: np.ndarray, start: int, size: int, absent: np.ndarray) -> int:
    """At least this many of a vertex's neighbours are not the pivot's, whose degree is no smaller."""
    unshared = 0
    for word in range(size):
        unshared += popcount(words[start + word] & absent[size + word])
    return unshared


@inline
def prefetch_signature(words: np.ndarray, start: int, size: int) -> None:
    prefetch(words, start)
    prefetch(words, start + size - 1)
    for word in range(_LINE, min(size - 1, 4 * _LINE), _LINE):
        prefetch(words, start + word)
