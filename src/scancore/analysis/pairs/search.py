"""Offer a heap the best partners of a vertex u.

It tallies its neighbours' rows, which gives its counts with everything two steps away. Beside a hub that is
far too much: each of a million leaves would tally a million. So the rows of u's hubs are left out of the
tally. They are walked instead, the smallest first, for only as long as a vertex that is reached through hubs
alone could still enter the heap, and only at the vertices that have enough of those hubs.

Shares are added up as integers, in a unit that suits u, so that no sum depends on the order of its terms.
"""

import math
from typing import NamedTuple

import numpy as np

from scancore.analysis.pairs.heap import Heap, drop_the_worst, enter, may_enter
from scancore.analysis.pairs.hubs import BLOCK, MOST_PLANES, NO_HUB, WORDS, Hubs, changing_words, count_misses
from scancore.analysis.pairs.scores import Scored, are_neighbours
from scancore.cpu.forward import lower_bound
from scancore.cpu.vectors import aligned_zeros
from scancore.support.jit import inline, int64, jit, popcount, prefetch, trailing_zeros, unchecked

_VERTEX = 0xFFFFFFFF
_MOST_SEARCHED = 2  # hubs of u without planes that are left out, since each costs every candidate a search
_MOST_HUBS = MOST_PLANES + _MOST_SEARCHED


class Task(NamedTuple):
    offsets: np.ndarray
    neighbours: np.ndarray
    degrees: np.ndarray
    shares: np.ndarray
    is_jaccard: bool
    only_new: bool
    is_global: bool  # one heap serves every u, and takes only the pairs with u < v
    least_gain: float  # the hubs' rows over the others', from which they are left out


class Scratch(NamedTuple):
    tallies: np.ndarray  # above `floor[0]` for a vertex that u has reached, so that none needs clearing
    floor: np.ndarray
    sums: np.ndarray  # of the shares
    repeated: np.ndarray  # the vertices reached twice or more
    ranks: np.ndarray  # of the hubs that are left out, the smallest hub first
    reach: np.ndarray  # the sum of the shares before each of them
    misses: np.ndarray


class _Query(NamedTuple):
    u: int
    degree: int
    scale: float  # units in a share of 1
    hubs: int  # that are left out
    searched: int  # the first so many have no planes
    last_rank: int  # of those, or -1


def new_scratch(task: Task) -> Scratch:
    vertices = len(task.degrees)
    return Scratch(
        np.zeros(vertices, np.uint32),
        np.zeros(16, np.int64)[8:9],
        np.empty(len(task.shares), np.int64),
        np.empty(vertices + 1, np.uint32),
        np.empty(_MOST_HUBS, np.int64),
        np.zeros(_MOST_HUBS + 1, np.int64),
        aligned_zeros(WORDS * (_MOST_HUBS + 2), np.uint64),
    )


@jit
def search(
    first: int,
    last: int,
    task: Task,
    hubs: Hubs,
    scratch: Scratch,
    heap: Heap,
    ends: np.ndarray,
    found: Scored,
) -> int:
    """Unless the task is global, each vertex's heap goes into `ends` and `found`. Return their pairs."""
    done = 0
    for u in range(first, last):
        query = _query(u, task, hubs, scratch)
        if query.degree:
            floor = _offer_the_tallied(query, task, hubs, scratch, heap)
            for place in range(query.hubs):
                _walk_row(query, place, floor, task, hubs, scratch, heap)
        size = 0 if task.is_global else heap.size[0]
        for pair in range(done + size - 1, done - 1, -1):
            v = heap.keys[0] & _VERTEX
            ends[0, pair], ends[1, pair], found.common[pair] = u, v, heap.commons[0]
            found.is_edge[pair] = are_neighbours(task.offsets, task.neighbours, u, v)
            if len(task.shares):
                found.sums[pair] = heap.scores[0]
            drop_the_worst(heap)
        done += size
    return done


@inline
def _share(query: _Query, task: Task, w: int) -> int:
    return int64(unchecked(task.shares)[w] * query.scale) if len(task.shares) else 1


@inline
def _score(query: _Query, task: Task, common: int, total: int, other_degree: int) -> float:
    """With more common neighbours than the other has, or a degree of 0 for unknown, it is an upper bound."""
    if task.is_jaccard:
        return common / (query.degree + max(other_degree - common, 0))
    return total / query.scale


@inline
def _query(u: int, task: Task, hubs: Hubs, scratch: Scratch) -> _Query:
    row, scale = task.neighbours[task.offsets[u] : task.offsets[u + 1]], 1.0
    if len(task.shares):
        total = 0.0
        for w in row:
            total += unchecked(task.shares)[w]
        scale = math.ldexp(1.0, 62 - math.frexp(total)[1])
    plain = _Query(u, len(row), scale, 0, 0, -1)
    if not len(hubs.vertices):
        return plain
    ranks, count, entries, smallest, second = scratch.ranks, 0, 0, NO_HUB, NO_HUB
    for w in row:
        rank, entries = int64(unchecked(hubs.ranks)[w]), entries + unchecked(task.degrees)[w]
        if rank < hubs.with_planes:
            ranks[count], count = rank, count + 1
        else:
            smallest, second = min(smallest, rank), min(second, max(smallest, rank))
    with_planes, heavy = count, 0
    for rank in (smallest, second):
        ranks[count], count = rank, count + (rank != NO_HUB)
    for place in range(count):
        heavy += task.degrees[hubs.vertices[ranks[place]]]
    if not count or heavy < task.least_gain * (1 + count - with_planes) * (entries - heavy):
        return plain
    for end in range(1, count):
        rank, place = ranks[end], end
        while place and ranks[place - 1] < rank:
            ranks[place], place = ranks[place - 1], place - 1
        ranks[place] = rank
    for place in range(count):
        scratch.reach[place + 1] = scratch.reach[place] + _share(plain, task, hubs.vertices[ranks[place]])
    return _Query(u, len(row), scale, count, count - with_planes, ranks[0])


@inline
def _consider(
    query: _Query, v: int, common: int, total: int, task: Task, hubs: Hubs, scratch: Scratch, heap: Heap
) -> None:
    """`common` and `total` are what v has with u besides the hubs."""
    u, key, reach = query.u, query.u << 32 | v, unchecked(scratch.reach)
    if not may_enter(heap, _score(query, task, common + query.hubs, total + reach[query.hubs], 0), key):
        return
    if v == u or (task.is_global and v < u):
        return
    for word in range(hubs.masks.shape[1] if query.hubs else 0):
        shared = hubs.masks[u, word] & hubs.masks[v, word]
        common += popcount(shared)
        total += 0 if len(task.shares) else popcount(shared)
        while shared and len(task.shares):
            total += _share(query, task, unchecked(hubs.vertices)[64 * word + trailing_zeros(shared)])
            shared &= shared - np.uint64(1)
    degree = int64(unchecked(task.degrees)[v]) if task.is_jaccard else 0
    for place in range(query.searched + 1):
        unknown, unknown_total = query.searched - place, reach[query.searched] - reach[place]
        score = _score(query, task, common + unknown, total + unknown_total, degree)
        if not may_enter(heap, score, key):
            return
        if unknown and are_neighbours(task.offsets, task.neighbours, v, hubs.vertices[scratch.ranks[place]]):
            common, total = common + 1, total + reach[place + 1] - reach[place]
    if not (task.only_new and are_neighbours(task.offsets, task.neighbours, u, v)):
        enter(heap, score, key, common)


@inline
def _is_tallied(query: _Query, hubs: Hubs, w: int) -> bool:
    return not query.hubs or unchecked(hubs.ranks)[w] > query.last_rank


@inline
def _tally(query: _Query, task: Task, hubs: Hubs, scratch: Scratch) -> tuple[int, int]:
    """Return the tallies' floor, and how many vertices are in `repeated`."""
    offsets, neighbour = unchecked(task.offsets), unchecked(task.neighbours)
    tally, sums = unchecked(scratch.tallies), unchecked(scratch.sums)
    if scratch.floor[0] + query.degree + 2 > _VERTEX:
        for v in range(len(scratch.tallies)):
            tally[v] = 0
        scratch.floor[0] = 0
    floor, repeated, final = scratch.floor[0], 0, len(task.neighbours) - 1
    scratch.floor[0] += query.degree + 2
    for slot in range(offsets[query.u], offsets[query.u + 1]):
        prefetch(task.offsets, neighbour[min(slot + 8, final)])
        ahead = int64(neighbour[min(slot + 4, final)])
        for line in (0, 16, 32):
            prefetch(task.neighbours, min(offsets[ahead] + line, offsets[ahead + 1] - 1))
        w = neighbour[slot]
        if _is_tallied(query, hubs, w):
            for other in range(offsets[w], offsets[w + 1]):
                v = unchecked(scratch.repeated)[repeated] = neighbour[other]
                count = tally[v] = max(int64(tally[v]), floor) + 1
                repeated += count == floor + 2
            if len(task.shares):
                share = _share(query, task, w)
                for other in range(offsets[w], offsets[w + 1]):
                    v = neighbour[other]
                    sums[v] = share + sums[v] * (tally[v] > floor + 1)
    return floor, repeated


@inline
def _offer_the_tallied(query: _Query, task: Task, hubs: Hubs, scratch: Scratch, heap: Heap) -> int:
    """Return the tallies' floor."""
    floor, repeated = _tally(query, task, hubs, scratch)
    tally, most, final = unchecked(scratch.tallies), scratch.reach[query.hubs], len(task.neighbours) - 1
    for place in range(repeated):
        prefetch(task.degrees, unchecked(scratch.repeated)[min(place + 8, repeated - 1)])
        v = int64(unchecked(scratch.repeated)[place])
        total = unchecked(scratch.sums)[v] if len(task.shares) else tally[v] - floor
        _consider(query, v, tally[v] - floor, total, task, hubs, scratch, heap)
    for w in task.neighbours[task.offsets[query.u] : task.offsets[query.u + 1]]:
        share = _share(query, task, w)
        bound = _score(query, task, 1 + query.hubs, share + most, 0)
        for other in range(task.offsets[w], task.offsets[w + 1] if _is_tallied(query, hubs, w) else 0):
            v = int64(unchecked(task.neighbours)[other])
            prefetch(task.degrees, unchecked(task.neighbours)[min(other + 6, final)])
            if not may_enter(heap, bound, query.u << 32 | v):
                break
            if tally[v] == floor + 1:
                _consider(query, v, 1, share, task, hubs, scratch, heap)
    return floor


@inline
def _could_enter(
    query: _Query, place: int, common: int, entry: int, task: Task, scratch: Scratch, heap: Heap
) -> bool:
    """Whether an entry of a hub's row could, with so many of the hubs from this place on."""
    total = unchecked(scratch.reach)[place + common] - unchecked(scratch.reach)[place]
    return may_enter(heap, _score(query, task, common, total, entry >> 32), query.u << 32 | entry & _VERTEX)


@inline
def _walk_row(
    query: _Query, place: int, floor: int, task: Task, hubs: Hubs, scratch: Scratch, heap: Heap
) -> None:
    """What an earlier hub's row holds has been offered, or could not enter.

    By Jaccard, the likeliest have as many neighbours as there are hubs left. The walk starts at them.
    """
    rank, left = scratch.ranks[place], query.hubs - place
    if not _could_enter(query, place, left, 0, task, scratch, heap):
        return
    start, end = hubs.starts[rank], hubs.starts[rank] + task.degrees[hubs.vertices[rank]]
    likeliest = left << 32 if task.is_jaccard else query.u * task.is_global
    middle = min(lower_bound(hubs.rows, start, end, likeliest), end - 1) // BLOCK
    block, step = middle, 1
    while start <= block * BLOCK:
        is_over = block * BLOCK >= end
        if not is_over:
            low, high = hubs.rows[block * BLOCK], hubs.rows[min((block + 1) * BLOCK, end) - 1]
            most = min(left, high >> 32) if task.is_jaccard else left
            # No entry further on has a better degree, or the same degree and a smaller id.
            bound = low if step > 0 and low >> 32 >= min(most, high >> 32) else 0
            is_over = not _could_enter(query, place, most, bound, task, scratch, heap) and (
                step < 0 or most == left
            )
        if not is_over:
            _offer_block(query, place, block, end, floor, task, hubs, scratch, heap)
            block += step
        elif step > 0 and task.is_jaccard:
            block, step = middle - 1, -1
        else:
            return


@inline
def _offer_block(
    query: _Query,
    place: int,
    block: int,
    end: int,
    floor: int,
    task: Task,
    hubs: Hubs,
    scratch: Scratch,
    heap: Heap,
) -> None:
    """Those that lack the fewest hubs go first, so that the others seldom need a look."""
    left, rows, misses, most = query.hubs - place, unchecked(hubs.rows), unchecked(scratch.misses), 0
    lowest = rows[block * BLOCK] & ~_VERTEX if task.is_jaccard else rows[block * BLOCK]
    while most + 1 < left and _could_enter(query, place, left - most - 1, lowest, task, scratch, heap):
        most += 1
    count_misses(hubs, block, scratch.ranks[place + 1 : query.hubs], most, scratch.misses)
    for lacking in range(most + 1):
        words = changing_words(misses, WORDS * lacking)
        while words:
            word, words = trailing_zeros(words), words & words - 1
            bits = misses[WORDS * lacking + word] & ~misses[WORDS * (lacking + 1) + word]
            while bits:
                at = block * BLOCK + 64 * word + trailing_zeros(bits)
                if at >= end:
                    break
                bits, v = bits & bits - np.uint64(1), rows[at] & _VERTEX
                if not _could_enter(query, place, left - lacking, rows[at], task, scratch, heap):
                    if not task.is_jaccard or rows[at] >> 32 >= left - lacking:
                        bits, words = np.uint64(0), 0  # nor could the later ones
                elif unchecked(scratch.tallies)[v] <= floor:
                    unchecked(scratch.tallies)[v] = floor + 1
                    _consider(query, v, 0, 0, task, hubs, scratch, heap)
