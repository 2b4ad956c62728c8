"""The pivot algorithm for graphs whose neighbours have nearby ids, such as web crawls and meshes.

There a whole row packs into a few 64-bit words, and an AND and a popcount for each word of the shorter row
beat ranking and orienting. The scan passes the pivot's own bit, which tells where the reverse entry is.
In a dense graph a row's words follow one another, and such a *run* is intersected a vector at a time.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from scancore.graph.csr import Graph
from scancore.support.jit import inline, int64, jit, load_fresh, popcount, unchecked
from scancore.support.parallel import Rows, for_one_pass, row_ranges, run_pieces

_START_BITS = 38
_WORD_BITS = 25
_LINE = 8  # words in a cache line, which threads must not share
SHORTEST_RUN = 16


class WordRows(NamedTuple):
    spans: np.ndarray  # int64 for each vertex: how many words it has << _START_BITS | where they start
    heads: (
        np.ndarray
    )  # int64 for each word: where its entries end << _WORD_BITS | which 64 vertices it covers
    bits: np.ndarray  # int64 for each word, with a bit for each of those


class Words:
    def __init__(self, graph: Graph, threads: int, halved: bool = False) -> None:
        """A `halved` row keeps only the neighbours before its vertex, so a triangle counts at one edge."""
        csr, packers = (graph.offsets, graph.neighbours), for_one_pass(threads, graph.edges)
        ranges = row_ranges(graph.offsets, packers)
        starts = [0, *accumulate(run_pieces(lambda _, rows: _most_words(*rows, *csr), ranges, packers))]
        packed = WordRows(*(np.empty(size, np.int64) for size in (graph.vertices, starts[-1], starts[-1])))

        def pack(_: int, index: int) -> int:
            return _pack_rows(*ranges[index], starts[index], *csr, packed, halved)

        largest_degree = max(run_pieces(pack, range(len(ranges)), packers), default=0)
        self._arrays = *csr, packed
        self._marks = np.zeros((threads, graph.vertices // 64 + _LINE), np.int64)
        self._queues = np.empty((threads, 2 * largest_degree + _LINE), np.int64)

    def count(self, worker: int, rows: Rows, counts: np.ndarray, mirrored: bool) -> int:
        """Return the counts' sum. `counts` is for the whole graph if `mirrored`, and else for `rows`."""
        return _count_rows(*rows, *self._arrays, self._marks[worker], self._queues[worker], counts, mirrored)


@inline
def words_in_row(neighbours: np.ndarray, start: int, end: int) -> int:
    words = np.uint32(end > start)
    for slot in range(start + 1, end):
        words = np.uint32(words + ((neighbours[slot] ^ neighbours[slot - 1]) >= 64))  # 32-bit lanes
    return int64(words)


@jit
def _most_words(first: int, last: int, offsets: np.ndarray, neighbours: np.ndarray) -> int:
    """Taken as one long row, which is quick. Each row may start one word more."""
    return words_in_row(unchecked(neighbours), offsets[first], offsets[last]) + last - first


@jit
def _pack_rows(
    first: int,
    last: int,
    start: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    packed: WordRows,
    halved: bool,
) -> int:
    """Pack from word `start` on, and return the largest degree."""
    row_start, neighbour, at, largest = unchecked(offsets), unchecked(neighbours), start - 1, 0
    for u in range(first, last):
        before, word, bits = at, -1, 0
        for slot in range(row_start[u], row_start[u + 1]):
            v = int64(neighbour[slot])
            if halved and v > u:
                break
            is_new = int64(v >> 6 != word)  # used in sums: a branch here would often miss
            word = v >> 6
            at += is_new
            bits = (bits & (is_new - 1)) | (1 << (v & 63))
            unchecked(packed.heads)[at] = ((slot + 1) << _WORD_BITS) | word
            unchecked(packed.bits)[at] = bits
        unchecked(packed.spans)[u] = at - before << _START_BITS | before + 1
        largest = max(largest, row_start[u + 1] - row_start[u])
    return largest


@inline
def _extent(span: int) -> tuple[int, int]:
    start = span & (1 << _START_BITS) - 1
    return start, start + (span >> _START_BITS)


@inline
def _word_at(packed: WordRows, at: int) -> int:
    return unchecked(packed.heads)[at] & (1 << _WORD_BITS) - 1


@inline
def _intersect(packed: WordRows, span: int, pivot: int, marks: np.ndarray) -> tuple[int, int]:
    """The marked vertices in a row, and the word that has the pivot."""
    (start, end), bits, common = _extent(span), unchecked(packed.bits), 0
    shift, pivot_at = _word_at(packed, start) - start, start
    if end - start >= SHORTEST_RUN and _word_at(packed, end - 1) == end - 1 + shift:
        pivot_at = (pivot >> 6) - shift
        for at in range(start, end):
            common += popcount(marks[at + shift] & bits[at])
    else:
        for at in range(start, end):
            word = _word_at(packed, at)
            common += popcount(load_fresh(marks, word) & bits[at])  # never a gather instruction
            pivot_at = at if word == pivot >> 6 else pivot_at
    return common, pivot_at


@inline
def _entry_of(pivot: int, at: int, packed: WordRows) -> int:
    from_pivot_on = unchecked(packed.bits)[at] & (-1 << (pivot & 63))
    return (unchecked(packed.heads)[at] >> _WORD_BITS) - popcount(from_pivot_on)


@jit
def _count_rows(
    first: int,
    last: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    packed: WordRows,
    marks: np.ndarray,
    queue: np.ndarray,
    counts: np.ndarray,
    mirrored: bool,
) -> int:
    row_start, spans, total = unchecked(offsets), unchecked(packed.spans), 0
    mark, queued, count = unchecked(marks), unchecked(queue), unchecked(counts)
    for pivot in range(first, last):
        size, own = 0, spans[pivot]
        for slot in range(row_start[pivot], row_start[pivot + 1]):
            span = spans[unchecked(neighbours)[slot]]
            queued[size], queued[size + 1] = slot, span
            size += 2 * (span < own)  # the end with more words is the pivot
        if not size:
            continue
        start, end = _extent(own)
        for at in range(start, end):
            mark[_word_at(packed, at)] = unchecked(packed.bits)[at]
        for index in range(0, size, 2):
            slot, span = queued[index], queued[index + 1]
            if mirrored:
                common, pivot_at = _intersect(packed, span, pivot, mark)
                count[slot] = count[_entry_of(pivot, pivot_at, packed)] = common
            else:
                common, _ = _intersect(packed, span, pivot, mark)  # the compiler drops the search
                count[slot - row_start[first]] = common
            total += common
        for at in range(start, end):
            mark[_word_at(packed, at)] = 0
    return total
