"""The inner work of `pruned`: which edges are similar, at the least cost for each.

An edge's end with more neighbours is its pivot. The tests run from cheap to costly: the two degrees, whether
the ends are in one cluster already, their signatures, and last a scan of the other end's row against the
pivot's marks, which stops as soon as the verdict is certain.
"""

from typing import NamedTuple

import numpy as np

from scancore.scan.forest import find_root, join
from scancore.scan.pruned.signatures import Signatures, fold_absent, prefetch_signature, surely_unshared
from scancore.scan.similar_edges import SimilarEdges, ends_of, put_off, tally_similar
from scancore.scan.similarity import Bound, fewest_common, is_similar
from scancore.support.jit import inline, int64, jit, load_fresh, prefetch, unchecked

_BATCH = 2048  # edges queued together, so that prefetching runs on across small pivots
_AHEAD = 16
_SHORTLIST = 8  # rows fetched together
_STRIDE = 8
_LINE = 16  # neighbours in a cache line
_NO_ROOT = -1  # of a pivot not yet known to be a core


class Search(NamedTuple):
    """What the threads share."""

    offsets: np.ndarray
    neighbours: np.ndarray
    degrees: np.ndarray
    bound: Bound
    signatures: Signatures
    similar: SimilarEdges


class Scratch(NamedTuple):
    """One thread's memory."""

    marks: np.ndarray  # a bit for each neighbour of the pivot; all zero between pivots
    absent: np.ndarray  # see `fold_absent`
    queue: np.ndarray  # degree << 32 | u for the other ends of the edges to decide, pivot after pivot
    spans: np.ndarray  # where each queued vertex's signature is; zero if there are none
    pivots: np.ndarray  # each pivot of the batch, and where its part of the queue ends
    shortlist: np.ndarray
    pending: np.ndarray

    @classmethod
    def allocate(cls, vertices: int, largest_degree: int) -> "Scratch":
        queued = _BATCH + largest_degree + _AHEAD
        sizes = (queued, queued, 2 * _BATCH + 2, _SHORTLIST, queued)
        bits = np.zeros(vertices // 64 + 1, np.int64), np.empty(largest_degree + 2, np.uint64)
        return cls(*bits, *(np.zeros(size, np.int64) for size in sizes))


@inline
def _queue_edges(
    first: int, last: int, band: tuple[int, int], search: Search, scratch: Scratch
) -> tuple[int, int]:
    """Queue the edges that the degrees leave open. Return the next row, and the number of pivots."""
    offsets, neighbours = unchecked(search.offsets), unchecked(search.neighbours)
    degrees, queue, listed = unchecked(search.degrees), unchecked(scratch.queue), unchecked(scratch.pivots)
    pivot, size, pivots = first, 0, 0
    while pivot < last and size < _BATCH:
        degree, before = int64(degrees[pivot]), size
        if band[0] <= degree < band[1]:
            least = int64(search.bound.eps * search.bound.eps * (degree + 1) - 1e-3) << 32
            for slot in range(offsets[pivot], offsets[pivot + 1]):
                key = queue[size] = int64(degrees[neighbours[slot]]) << 32 | int64(neighbours[slot])
                size += int64(np.uint64(key - least) < np.uint64((degree << 32 | pivot) - least))
            listed[2 * pivots], listed[2 * pivots + 1] = pivot, size
            pivots += size > before
        pivot += 1
    # In a loop this tight the cache misses overlap.
    for queued in range(size if len(search.signatures.spans) else 0):
        unchecked(scratch.spans)[queued] = load_fresh(search.signatures.spans, np.uint32(queue[queued]))
    return pivot, pivots


@inline
def _shortlist(
    pivot: int, root: int, queued: int, last: int, search: Search, scratch: Scratch
) -> tuple[int, int]:
    """List the next few queued edges that the signatures leave open. Return the next one, and how many."""
    queue, spans, shortlist = unchecked(scratch.queue), unchecked(scratch.spans), unchecked(scratch.shortlist)
    words, bound, listed = unchecked(search.signatures.words), search.bound, 0
    while queued < last and listed < _SHORTLIST:
        prefetch_signature(words, spans[queued + _AHEAD])
        degree, u = ends_of(queue[queued])
        span, queued = spans[queued], queued + 1
        if root != _NO_ROOT:
            prefetch(search.similar.parents, np.uint32(queue[queued + _AHEAD - 1]))
            if find_root(unchecked(search.similar.parents), u) == root:
                continue
        if not span or is_similar(
            degree - 1 - surely_unshared(words, span, unchecked(scratch.absent)),
            unchecked(search.degrees)[pivot],
            degree,
            bound.numerator,
            bound.denominator,
        ):
            shortlist[listed], listed = u, listed + 1
            prefetch(search.offsets, u)
    for index in range(listed):
        for line in range(3):
            prefetch(search.neighbours, unchecked(search.offsets)[shortlist[index]] + _LINE * line)
        prefetch(search.similar.tallies, shortlist[index])
        prefetch(search.similar.parents, shortlist[index])
    return queued, listed


@inline
def _is_marked(vertex: int, marks: np.ndarray) -> int:
    return load_fresh(marks, vertex >> 6) >> (vertex & 63) & 1  # never a gather instruction


@inline
def _holds_marks(neighbours: np.ndarray, slot: int, end: int, needed: int, marks: np.ndarray) -> bool:
    while needed > 0 and max(needed, _STRIDE) <= end - slot:
        for lane in range(_STRIDE):
            w = neighbours[slot + lane]
            needed -= _is_marked(w, marks)
        slot += _STRIDE
    if 0 < needed <= end - slot:
        while slot < end:
            needed -= _is_marked(neighbours[slot], marks)
            slot += 1
    return needed <= 0


@inline
def _decide_at_pivot(pivot: int, queued: int, last: int, held: int, search: Search, scratch: Scratch) -> int:
    """Decide the queued edges up to `last`, add to the `held` pending ones, and return their new number."""
    offsets, neighbours = unchecked(search.offsets), unchecked(search.neighbours)
    marks, parents = unchecked(scratch.marks), unchecked(search.similar.parents)
    tallies, mu = search.similar.tallies, search.similar.mu
    start, end, marked = offsets[pivot], offsets[pivot + 1], False
    root = find_root(parents, pivot) if unchecked(tallies)[pivot] >= mu else _NO_ROOT
    if len(search.signatures.spans):
        fold_absent(search.signatures, pivot, unchecked(scratch.absent))
    while queued < last:
        queued, listed = _shortlist(pivot, root, queued, last, search, scratch)
        if listed and not marked:
            marked = True
            for slot in range(start, end):
                marks[neighbours[slot] >> 6] |= 1 << (neighbours[slot] & 63)
        for index in range(listed):
            u = unchecked(scratch.shortlist)[index]
            if root != _NO_ROOT and find_root(parents, u) == root:
                continue
            needed = fewest_common(end - start, offsets[u + 1] - offsets[u], search.bound)
            if _holds_marks(neighbours, offsets[u], offsets[u + 1], needed, marks):
                if tally_similar(u, tallies, mu) & tally_similar(pivot, tallies, mu):
                    root = join(parents, pivot, u)
                else:
                    unchecked(scratch.pending)[held], held = pivot << 32 | u, held + 1
    for slot in range(start, end if marked else start):
        marks[neighbours[slot] >> 6] = 0
    return held


@jit
def decide_edges(first: int, last: int, band: tuple[int, int], search: Search, scratch: Scratch) -> None:
    """Decide the edges of those pivots first to last whose degree is from band[0] up to band[1]."""
    listed = unchecked(scratch.pivots)
    while first < last:
        first, pivots = _queue_edges(first, last, band, search, scratch)
        queued, held = 0, 0
        for index in range(pivots):
            held = _decide_at_pivot(listed[2 * index], queued, listed[2 * index + 1], held, search, scratch)
            queued = listed[2 * index + 1]
        put_off(scratch.pending, held, search.similar)
