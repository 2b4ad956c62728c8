"""Hashed neighbourhoods, which prove most dissimilar edges so without reading either row.

A signature has a bit set for its vertex and for each neighbour. Every bit of u's that v's lacks stands for
at least one neighbour that they do not share, so the bound is exact; a collision only weakens it.
Sizes are powers of two, so that a longer signature folds onto a shorter one.
"""

from typing import NamedTuple

import numpy as np

from scancore.graph.csr import Graph
from scancore.support.jit import atomic_add, inline, jit, leading_zeros, popcount, prefetch, unchecked
from scancore.support.parallel import over_rows

_MOST_BITS = 16
_SIZE_BITS = 6
_LINE = 8  # words in a cache line


class Signatures(NamedTuple):
    spans: np.ndarray  # int64 for each vertex: its first word << _SIZE_BITS | the bit length of its size
    words: np.ndarray  # uint64


def bits_per_neighbour(eps: float) -> float:
    """About what it takes for two unrelated rows to differ in more than 1 - eps of their members."""
    return min(2.4 / eps - 1.2, _MOST_BITS)


def sign(graph: Graph, bits: float, threads: int) -> Signatures:
    """With about so many `bits` for each neighbour. Without any, there are no spans either."""
    spans, used = np.empty(graph.vertices if bits else 0, np.int64), np.zeros(1, np.int64)
    if bits:
        over_rows(_lay_out, graph.offsets, threads, graph.offsets, bits / 64, used, spans)
    words = np.empty(used[0] + _LINE, np.uint64)
    signatures = Signatures(spans, words[-words.ctypes.data % 64 // 8 :])
    if bits:
        over_rows(_sign_rows, graph.offsets, threads, graph.offsets, graph.neighbours, signatures)
    return signatures


@inline
def _extent(span: int) -> tuple[int, int]:
    """The first word, and the size."""
    return span >> _SIZE_BITS, 1 << (span & (1 << _SIZE_BITS) - 1) >> 1


@jit
def _lay_out(
    first: int,
    last: int,
    offsets: np.ndarray,
    words_per_neighbour: float,
    used: np.ndarray,
    spans: np.ndarray,
) -> None:
    row_start, span, size = unchecked(offsets), unchecked(spans), 0
    for v in range(first, last):
        power = 64 - leading_zeros(np.int64((row_start[v + 1] - row_start[v]) * words_per_neighbour))
        span[v], size = size << _SIZE_BITS | power + 1, size + (1 << power)
    claimed = atomic_add(used, 0, size + _LINE - 1 & -_LINE)
    for v in range(first, last):
        span[v] += claimed << _SIZE_BITS


@inline
def _set_bit(words: np.ndarray, start: int, size: int, vertex: int) -> None:
    hashed = np.int64(np.uint64(vertex) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32))
    words[start + (hashed >> 6 & size - 1)] |= np.uint64(1 << (hashed & 63))


@jit
def _sign_rows(
    first: int, last: int, offsets: np.ndarray, neighbours: np.ndarray, signatures: Signatures
) -> None:
    spans, words = unchecked(signatures.spans), unchecked(signatures.words)
    for word in range(_extent(spans[first])[0], sum(_extent(spans[last - 1]))):
        words[word] = 0
    for u in range(first, last):
        start, size = _extent(spans[u])
        _set_bit(words, start, size, u)
        for slot in range(offsets[u], offsets[u + 1]):
            _set_bit(words, start, size, unchecked(neighbours)[slot])


@inline
def fold_absent(signatures: Signatures, pivot: int, absent: np.ndarray) -> None:
    """Put the bits that the pivot lacks, folded to each size up to its own, in absent[size : 2 * size]."""
    words = unchecked(signatures.words)
    start, size = _extent(unchecked(signatures.spans)[pivot])
    for word in range(size):
        absent[size + word] = ~words[start + word]
    while size > 1:
        size >>= 1
        for word in range(size):
            absent[size + word] = absent[2 * size + word] & absent[3 * size + word]


@inline
def surely_unshared(words: np.ndarray, span: int, absent: np.ndarray) -> int:
    """At least this many of a vertex's neighbours are not the pivot's, whose degree is no smaller."""
    (start, size), unshared = _extent(span), 0
    for word in range(size):
        unshared += popcount(words[start + word] & absent[size + word])
    return unshared


@inline
def prefetch_signature(words: np.ndarray, span: int) -> None:
    start, size = _extent(span)
    prefetch(words, start)
    prefetch(words, start + size - 1)
    for word in range(_LINE, min(size - 1, 4 * _LINE), _LINE):
        prefetch(words, start + word)
