"""The common neighbours of pairs that need not be edges: given pairs, or each vertex's K best by Jaccard.

For the best, a vertex u tallies its neighbours' rows, which gives its counts with everything two steps
away. Beside a hub that is far too much: each of a million leaves would tally a million. So the rows of u's
few large hubs are left out of the tally. They are walked by rising degree instead, for only as long as a
vertex that is reached through hubs alone could still be among the best.
"""

from typing import NamedTuple

import numpy as np

from scancore.cpu.forward import lower_bound
from scancore.cpu.merge import common_neighbours
from scancore.graph.csr import Graph
from scancore.support.jit import inline, int64, jit, prefetch, unchecked
from scancore.support.memory import available_memory, require_memory
from scancore.support.parallel import Rows, over_rows, row_ranges, run_pieces

_PIECE = 1 << 14
HUB_DEGREE = 2048

_SEARCH_COST = 16  # of a binary search, in tallies
_BYTES_PER_PAIR = 40
_SAMPLED_VERTICES = 200
_VERTEX = 0xFFFFFFFF


def score_pairs(graph: Graph, pairs: np.ndarray, threads: int) -> tuple[np.ndarray, np.ndarray]:
    """`pairs` has the shape (2, pairs)."""
    pairs = np.ascontiguousarray(pairs, np.int64)
    common, is_edge = np.empty(pairs.shape[1], np.int32), np.empty(pairs.shape[1], bool)

    def score(_: int, start: int) -> None:
        end = min(start + _PIECE, len(common))
        _score(start, end, graph.offsets, graph.neighbours, pairs, common, is_edge)

    run_pieces(score, range(0, len(common), _PIECE), threads, "Scoring pairs")
    return common, is_edge


@inline
def are_neighbours(offsets: np.ndarray, neighbours: np.ndarray, u: int, v: int) -> bool:
    place = lower_bound(neighbours, offsets[u], offsets[u + 1], v)
    return place < offsets[u + 1] and neighbours[place] == v


@jit
def _score(
    start: int,
    end: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    pairs: np.ndarray,
    common: np.ndarray,
    is_edge: np.ndarray,
) -> None:
    for index in range(start, end):
        u, v = pairs[0, index], pairs[1, index]
        common[index] = common_neighbours(offsets, unchecked(neighbours), u, v)
        is_edge[index] = are_neighbours(offsets, neighbours, u, v)


class _Index(NamedTuple):
    offsets: np.ndarray
    neighbours: np.ndarray
    degrees: np.ndarray
    hub_starts: np.ndarray  # for each hub, where its row is in the next
    hub_rows: np.ndarray  # degree << 32 | neighbour, sorted
    hub_degree: int
    search_cost: float


class _Scratch(NamedTuple):
    tallies: np.ndarray  # above `floor[0]` for a vertex that u has reached, so that none needs clearing
    floor: np.ndarray
    repeated: np.ndarray  # the vertices reached twice or more
    hubs: np.ndarray
    best: np.ndarray  # a heap of (common, union, vertex), with the worst on top


def top_pairs(graph: Graph, top: int, threads: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs (2 x pairs), their common neighbours, and which are edges: by u, falling score, and v."""
    degrees, top = graph.degrees.astype(np.int32), min(top, max(graph.vertices - 1, 1))
    work, fewest = np.zeros_like(graph.offsets), np.empty(graph.vertices, np.int64)
    over_rows(_measure, graph.offsets, threads, graph.offsets, graph.neighbours, degrees, work[1:], fewest)
    pairs = int(np.minimum(fewest, top).sum())
    if _BYTES_PER_PAIR * int(np.minimum(work[1:], top).sum()) > available_memory():
        pairs = max(pairs, _estimate_pairs(graph, top))
    require_memory(_BYTES_PER_PAIR * pairs + (24 + 8 * threads) * graph.vertices, f"{pairs:,} similar pairs")
    most = np.minimum(work[1:], top)
    work[1:] = np.cumsum(np.minimum(work[1:], 64 * HUB_DEGREE) // 16 + most)
    index, scratch = _index(graph, degrees), dict[int, _Scratch]()

    def find(worker: int, rows: Rows) -> np.ndarray:
        if worker not in scratch:
            lists = np.empty(graph.vertices + 1, np.uint32), np.empty(degrees.max(), np.int64)
            tallies = np.zeros(graph.vertices, np.uint32), np.zeros(1, np.int64)
            scratch[worker] = _Scratch(*tallies, *lists, np.empty((top, 3), np.int64))
        found = np.empty((4, most[slice(*rows)].sum()), np.int32)
        return found[:, : _find(*rows, index, scratch[worker], found)].copy()

    pieces = run_pieces(find, row_ranges(work, threads), threads, "Finding similar pairs")
    found = np.concatenate([np.empty((4, 0), np.int32), *pieces], axis=1)
    return found[:2], found[2], found[3] != 0


def _estimate_pairs(graph: Graph, top: int) -> int:
    """From some vertices' own numbers, for where the bounds are far apart."""

    def row(vertex: int) -> np.ndarray:
        return graph.neighbours[graph.offsets[vertex] : graph.offsets[vertex + 1]]

    def reached(vertex: int) -> int:
        is_reached = np.zeros(graph.vertices, bool)
        for neighbour in row(vertex):
            is_reached[row(neighbour)] = True
        is_reached[vertex] = False
        return min(int(np.count_nonzero(is_reached)), top)

    some = np.random.default_rng(0).integers(graph.vertices, size=_SAMPLED_VERTICES)
    return sum(map(reached, some)) * graph.vertices // len(some)


def _index(graph: Graph, degrees: np.ndarray) -> _Index:
    hubs, starts = np.flatnonzero(degrees >= HUB_DEGREE), np.zeros(graph.vertices, np.int64)
    rows = [graph.neighbours[graph.offsets[hub] : graph.offsets[hub + 1]] for hub in hubs]
    starts[hubs] = np.cumsum(degrees[hubs]) - degrees[hubs]
    keys = [np.empty(0, np.int64), *(np.sort(degrees[row].astype(np.int64) << 32 | row) for row in rows)]
    return _Index(
        graph.offsets,
        graph.neighbours,
        degrees,
        starts,
        np.concatenate(keys),
        HUB_DEGREE,
        float(_SEARCH_COST),
    )


@jit
def _measure(
    first: int,
    last: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    degrees: np.ndarray,
    most: np.ndarray,
    fewest: np.ndarray,
) -> None:
    """Bounds on the number of vertices that share a neighbour with each."""
    for u in range(first, last):
        most[u] = fewest[u] = 0
        for w in neighbours[offsets[u] : offsets[u + 1]]:
            most[u], fewest[u] = most[u] + degrees[w] - 1, max(fewest[u], degrees[w] - 1)


@inline
def _beats(common: int, union: int, v: int, best: np.ndarray, place: int) -> bool:
    ours, theirs = common * best[place, 1], best[place, 0] * union
    return (ours > theirs) | ((ours == theirs) & (v < best[place, 2]))


@inline
def _sift_down(best: np.ndarray, size: int, place: int, common: int, union: int, v: int) -> None:
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += child + 1 < size and _beats(best[child, 0], best[child, 1], best[child, 2], best, child + 1)
        if not _beats(common, union, v, best, child):
            break
        best[place, 0], best[place, 1], best[place, 2] = best[child, 0], best[child, 1], best[child, 2]
        place = child
    best[place, 0], best[place, 1], best[place, 2] = common, union, v


@inline
def _offer(best: np.ndarray, size: int, common: int, union: int, v: int) -> int:
    """Return the heap's new size."""
    if size == len(best):
        if _beats(common, union, v, best, 0):
            _sift_down(best, size, 0, common, union, v)
        return size
    place = size
    while place and not _beats(common, union, v, best, (place - 1) // 2):
        parent = (place - 1) // 2
        best[place, 0], best[place, 1], best[place, 2] = best[parent, 0], best[parent, 1], best[parent, 2]
        place = parent
    best[place, 0], best[place, 1], best[place, 2] = common, union, v
    return size + 1


@inline
def _may_enter(best: np.ndarray, size: int, common: int, union: int, v: int) -> bool:
    return size < len(best) or _beats(common, union, v, best, 0)


@inline
def _pick_hubs(u: int, index: _Index, scratch: _Scratch) -> tuple[int, int]:
    """How many hubs to leave out of the tally, if that pays, and the searches that they may cost."""
    hubs, heavy, light = 0, 0, len(scratch.best)
    for slot in range(index.offsets[u], index.offsets[u + 1]):
        w = index.neighbours[slot]
        if index.degrees[w] >= index.hub_degree:
            scratch.hubs[hubs], hubs, heavy = w, hubs + 1, heavy + index.degrees[w]
        else:
            light += index.degrees[w]
    return hubs if hubs * light < heavy else 0, light * hubs + int64(heavy / index.search_cost)


@inline
def _tally(u: int, hubs: int, index: _Index, scratch: _Scratch) -> tuple[int, int]:
    """Return the tallies' floor, and how many vertices are in `repeated`."""
    offsets, neighbour, tally = (
        unchecked(index.offsets),
        unchecked(index.neighbours),
        unchecked(scratch.tallies),
    )
    if scratch.floor[0] + index.degrees[u] + 2 > _VERTEX:
        for v in range(len(scratch.tallies)):
            tally[v] = 0
        scratch.floor[0] = 0
    floor, repeated, end = scratch.floor[0], 0, offsets[u + 1]
    scratch.floor[0] += index.degrees[u] + 2
    for slot in range(offsets[u], end):
        prefetch(index.offsets, neighbour[min(slot + 6, end - 1)])
        for line in (0, 16, 32):
            prefetch(index.neighbours, offsets[neighbour[min(slot + 3, end - 1)]] + line)
        w = neighbour[slot]
        if not hubs or offsets[w + 1] - offsets[w] < index.hub_degree:
            for other in range(offsets[w], offsets[w + 1]):
                v = unchecked(scratch.repeated)[repeated] = neighbour[other]
                count = tally[v] = max(int64(tally[v]), floor) + 1
                repeated += count == floor + 2
    return floor, repeated


@inline
def _consider(u: int, v: int, common: int, hubs: int, size: int, index: _Index, scratch: _Scratch) -> int:
    """Offer v, which has `common` neighbours with u besides the hubs."""
    degree = int64(index.degrees[u])
    if v == u or not _may_enter(scratch.best, size, common + hubs, degree, v):
        return size
    other = int64(unchecked(index.degrees)[v])
    most = min(common + hubs, other)
    if not _may_enter(scratch.best, size, most, degree + other - most, v):
        return size
    for hub in range(hubs):
        common += are_neighbours(index.offsets, index.neighbours, v, scratch.hubs[hub])
    return _offer(scratch.best, size, common, degree + other - common, v)


@inline
def _best_of(u: int, hubs: int, searches: int, index: _Index, scratch: _Scratch) -> int:
    """Fill the heap and return its size, or -1 if the hubs took more than so many searches."""
    floor, repeated = _tally(u, hubs, index, scratch)
    tally, size, degree = unchecked(scratch.tallies), 0, int64(index.degrees[u])
    for place in range(repeated):
        v = int64(unchecked(scratch.repeated)[place])
        size = _consider(u, v, tally[v] - floor, hubs, size, index, scratch)
    for slot in range(index.offsets[u], index.offsets[u + 1]):
        w = index.neighbours[slot]
        if (not hubs or index.degrees[w] < index.hub_degree) and _may_enter(
            scratch.best, size, 1 + hubs, degree, 0
        ):
            for other in range(index.offsets[w], index.offsets[w + 1]):
                v = int64(unchecked(index.neighbours)[other])
                if tally[v] == floor + 1:
                    size = _consider(u, v, 1, hubs, size, index, scratch)
    for hub in range(hubs):
        # What an earlier hub's row holds has been offered, or could not enter.
        at, further = index.hub_starts[scratch.hubs[hub]], hubs - hub
        end = at + index.degrees[scratch.hubs[hub]]
        while at < end:
            v, other = index.hub_rows[at] & _VERTEX, index.hub_rows[at] >> 32
            most, at, searches = min(further, other), at + 1, searches - 1
            if searches < 0:
                return -1
            if not _may_enter(scratch.best, size, most, degree + other - most, v):
                at = end if other >= further else lower_bound(index.hub_rows, at, end, other + 1 << 32)
            elif tally[v] <= floor:
                tally[v], searches = floor + 1, searches - hubs
                size = _consider(u, v, 0, hubs, size, index, scratch)
    return size


@jit
def _find(first: int, last: int, index: _Index, scratch: _Scratch, found: np.ndarray) -> int:
    best, done = scratch.best, 0
    for u in range(first, last):
        hubs, searches = _pick_hubs(u, index, scratch)
        size = -1
        while size < 0:
            size, hubs = _best_of(u, hubs, searches, index, scratch), 0
        for left in range(size - 1, -1, -1):
            found[0, done + left], found[1, done + left], found[2, done + left] = u, best[0, 2], best[0, 0]
            found[3, done + left] = are_neighbours(index.offsets, index.neighbours, u, best[0, 2])
            _sift_down(best, left, 0, best[left, 0], best[left, 1], best[left, 2])
        done += size
    return done
