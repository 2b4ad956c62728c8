"""The pivot algorithm for graphs whose neighbours have nearby ids, such as web crawls and meshes.

There a whole row packs into a few 64-bit words, and an AND and a popcount for each word of the shorter row
beat ranking and orienting. The scan passes the pivot's own bit, which tells where the reverse entry is.
"""

from typing import NamedTuple

import numpy as np

from scancore.graph.csr import Graph
from scancore.support.intrinsics import popcount, unchecked
from scancore.support.jit import inline, int64, jit
from scancore.support.parallel import over_rows, row_ranges, run_pieces

_SAMPLES = 512
_SAMPLED_ENTRIES = 256
_MOST_WORDS = 24
_MOST_WORDS_PER_ENTRY = 0.45  # a word takes 16 bytes, so this also bounds the memory


class WordRows(NamedTuple):
    offsets: np.ndarray  # where each row's words start
    places: np.ndarray  # uint64: entries of the row before this word << 32 | which 64 vertices it covers
    bits: np.ndarray  # uint64


def packs_well(graph: Graph) -> bool:
    """Whether, in a sample of the edges, the row that would be scanned has few and well filled words."""
    slots = np.linspace(0, len(graph.neighbours), min(_SAMPLES, graph.edges), endpoint=False).astype(np.int64)
    ends = np.searchsorted(graph.offsets, slots, "right") - 1, graph.neighbours[slots].astype(np.int64)
    words, words_per_entry = _sample_rows(graph.offsets, graph.neighbours, *ends)
    return words < _MOST_WORDS * len(slots) and words_per_entry < _MOST_WORDS_PER_ENTRY * len(slots)


def count_by_words(graph: Graph, threads: int) -> np.ndarray:
    """Counts for both entries of every edge."""
    offsets = np.zeros(graph.vertices + 1, np.int64)
    over_rows(_measure_rows, graph.offsets, threads, graph.offsets, graph.neighbours, offsets)
    np.cumsum(offsets, out=offsets)
    words = WordRows(offsets, np.empty(offsets[-1], np.uint64), np.empty(offsets[-1], np.uint64))
    over_rows(_pack_rows, graph.offsets, threads, graph.offsets, graph.neighbours, words)
    counts = np.empty(len(graph.neighbours), np.int32)
    marks = np.zeros((threads, graph.vertices // 64 + 1), np.uint64)

    def count_rows(worker: int, rows: tuple[int, int]) -> None:
        _count_rows(*rows, graph.offsets, graph.neighbours, words, marks[worker], counts)

    run_pieces(count_rows, row_ranges(graph.offsets, threads), threads, "Counting")
    return counts


@inline
def words_in_row(neighbours: np.ndarray, start: int, end: int) -> int:
    words = int64(end > start)
    for slot in range(start + 1, end):
        words += (neighbours[slot] ^ neighbours[slot - 1]) >= 64
    return words


@inline
def _density(offsets: np.ndarray, neighbours: np.ndarray, u: int) -> float:
    """Words for each entry, at the start of a row that is not empty."""
    length = min(offsets[u + 1] - offsets[u], _SAMPLED_ENTRIES)
    return words_in_row(neighbours, offsets[u], offsets[u] + length) / length


@jit
def _sample_rows(
    offsets: np.ndarray, neighbours: np.ndarray, sources: np.ndarray, targets: np.ndarray
) -> tuple[float, float]:
    words, words_per_entry = 0.0, 0.0
    for index, u in enumerate(sources):
        v, density = targets[index], _density(offsets, neighbours, u)
        words_of_v = _density(offsets, neighbours, v) * (offsets[v + 1] - offsets[v])
        words += min(density * (offsets[u + 1] - offsets[u]), words_of_v)
        words_per_entry += density
    return words, words_per_entry


@jit
def _measure_rows(
    first: int, last: int, offsets: np.ndarray, neighbours: np.ndarray, sizes: np.ndarray
) -> None:
    row_start = unchecked(offsets)
    for u in range(first, last):
        unchecked(sizes)[u + 1] = words_in_row(unchecked(neighbours), row_start[u], row_start[u + 1])


@jit
def _pack_rows(first: int, last: int, offsets: np.ndarray, neighbours: np.ndarray, words: WordRows) -> None:
    row_start, neighbour = unchecked(offsets), unchecked(neighbours)
    places, bits = unchecked(words.places), unchecked(words.bits)
    at = words.offsets[first] - 1
    for u in range(first, last):
        start, word, place, held = row_start[u], -1, 0, 0
        for slot in range(start, row_start[u + 1]):
            v = int64(neighbour[slot])
            keep = -int64(v >> 6 == word)  # all ones within a word: a branch here would often miss
            word, at = v >> 6, at + 1 + keep
            place = (place & keep) | (((slot - start) << 32 | word) & ~keep)
            held = (held & keep) | 1 << (v & 63)
            places[at], bits[at] = place, held


@inline
def _intersect(words: WordRows, u: int, pivot: int, marks: np.ndarray) -> tuple[int, int]:
    """Marked vertices in row u, and the place of the pivot in that row."""
    word_start, places, bits = unchecked(words.offsets), unchecked(words.places), unchecked(words.bits)
    common, at, end = 0, word_start[u], word_start[u + 1]
    pivot_at = at
    while at < end:
        word = int64(np.uint32(places[at]))
        common += popcount(marks[word] & bits[at])
        pivot_at += word < pivot >> 6
        at += 1
    below_pivot = np.uint64((1 << (pivot & 63)) - 1)
    return common, (int64(places[pivot_at]) >> 32) + popcount(bits[pivot_at] & below_pivot)


@jit
def _count_rows(
    first: int,
    last: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    words: WordRows,
    marks: np.ndarray,
    counts: np.ndarray,
) -> None:
    row_start, neighbour, mark, count = (
        unchecked(offsets),
        unchecked(neighbours),
        unchecked(marks),
        unchecked(counts),
    )
    word_start, places, bits = unchecked(words.offsets), unchecked(words.places), unchecked(words.bits)
    for pivot in range(first, last):
        start, end = word_start[pivot], word_start[pivot + 1]
        for at in range(start, end):
            mark[np.uint32(places[at])] = bits[at]
        for slot in range(row_start[pivot], row_start[pivot + 1]):
            u = int64(neighbour[slot])
            # The end with more words is the pivot; on a tie, the earlier one.
            if word_start[u + 1] - word_start[u] < end - start + (pivot < u):
                common, place = _intersect(words, u, pivot, mark)
                count[slot] = count[row_start[u] + place] = common
        for at in range(start, end):
            mark[np.uint32(places[at])] = 0
