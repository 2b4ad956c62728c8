"""Each triangle once: their total, and a list of them where there are few.

The lists hold plain ids, so they are sorted. A pivot marks only its neighbours of a smaller id, and scans
each list only until it meets itself there. That is half the work of counting every edge, with no tallies.

Where a scan ends cannot be foreseen, and a branch on it would often be mispredicted. So a few lists take
turns in a *ring*: each is tested eight keys at a time, and goes to the back until it is finished.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from scancore.cpu.forward import lower_bound
from scancore.cpu.pivot.batch import LINE, RING, RING_BITS, Batch, pivot_in, queue_pivots
from scancore.cpu.pivot.hashed_tables import Tables, mark, marked_lanes, unmark
from scancore.cpu.pivot.orientation import LENGTH_MASK, PLAIN, START_SHIFT, Orientation, orient
from scancore.cpu.pivot.ranking import Piece, Ranking
from scancore.cpu.vectors import LANES, lanes_below
from scancore.graph.csr import Graph
from scancore.support.jit import atomic_add, inline, jit, popcount, prefetch, trailing_zeros, unchecked
from scancore.support.parallel import Rows, for_one_pass, progress_label, row_ranges, run_pieces

_STAGE_SIZE = 3 << 10
_ALL_LANES = (1 << LANES) - 1


class Triangles(NamedTuple):
    total: int  # if they outgrew a room that was given, those found until then
    corners: np.ndarray  # a row of three vertices for each, if they fitted
    outranked: np.ndarray  # as in `Orientation`


def find_triangles(graph: Graph, threads: int, room: int = 0) -> Triangles:
    """With `room` for so many, they are listed too, and the search ends once there are more."""
    share, orienters = graph.share(), for_one_pass(threads, graph.edges)
    ranking = Ranking(share, orienters)
    orientation = orient(share, ranking, PLAIN, orienters, None)
    del ranking.classes
    corners, listed = np.empty(3 * room, np.uint32), np.zeros(1, np.int64)

    @cache
    def scratch_of(_worker: int) -> tuple[Batch, Tables]:
        degree = ranking.largest_degree
        return Batch.allocate(degree), Tables.allocate(graph.vertices, degree, np.uint8)

    def scan(worker: int, rows: Rows) -> int:
        if listed[0] > len(corners):
            return 0
        return _scan(
            rows, graph.offsets, ranking.piece(rows), orientation, *scratch_of(worker), corners, listed
        )

    label = progress_label("Counting", graph.edges)
    total = sum(run_pieces(scan, row_ranges(graph.offsets, threads), threads, label))
    return Triangles(total, corners.reshape(-1, 3)[:total], orientation.outranked)


@inline
def _fill_ring(ring: np.ndarray, lists: np.ndarray, spans: np.ndarray, first: int, last: int) -> int:
    """Enter the lists that are not empty, each as its next key's place * RING + its place among these."""
    size = 0
    for queued in range(first, last):
        later = spans[queued + RING] >> START_SHIFT
        prefetch(lists, later)
        prefetch(lists, later + LINE - 1)
        ring[size] = (spans[queued] >> START_SHIFT) * RING + queued - first
        size += (spans[queued] & LENGTH_MASK) > 0
    return size


@inline
def _publish(stage: np.ndarray, staged: int, corners: np.ndarray, listed: np.ndarray) -> None:
    start = atomic_add(listed, 0, staged)
    for index in range(min(staged, len(corners) - start)):
        corners[start + index] = stage[index]


@jit
def _scan(
    rows: Rows,
    offsets: np.ndarray,
    piece: Piece,
    orientation: Orientation,
    batch: Batch,
    tables: Tables,
    corners: np.ndarray,
    listed: np.ndarray,
) -> int:
    """Return how many triangles the piece's pivots find, and add them to `corners` unless it is empty."""
    neighbours, lists = unchecked(piece.neighbours), unchecked(orientation.lists)
    ring, stage = unchecked(batch.ring), np.empty(_STAGE_SIZE, np.uint32)
    lanes_to_list = _ALL_LANES if len(corners) else 0
    row, total, staged = rows[0], 0, 0
    while row < rows[1]:
        row, pivots = queue_pivots(rows, row, offsets, piece, orientation, batch)
        for index in range(pivots):
            pivot, start, end, first, last = pivot_in(batch, index)
            end = lower_bound(neighbours, start, end, pivot)
            marked = mark(neighbours, start, end, tables)
            for group in range(first, last, RING):
                front = 0
                back = _fill_ring(ring, lists, unchecked(batch.spans), group, min(group + RING, last))
                while front < back:
                    turn = ring[front & (RING - 1)]
                    at = turn >> RING_BITS
                    prefetch(lists, at + LINE + LANES - 1)
                    below = lanes_below(lists, at, pivot)
                    ring[back & (RING - 1)] = turn + LANES * RING
                    front += 1
                    back += below == _ALL_LANES
                    before_pivot = below & ~(below + 1)  # later lanes may belong to another list
                    hits = marked_lanes(lists, at, marked, tables) & before_pivot
                    total += popcount(hits)
                    hits &= lanes_to_list
                    while hits:
                        stage[staged] = pivot
                        stage[staged + 1] = neighbours[batch.slots[group + (turn & (RING - 1))]]
                        stage[staged + 2] = lists[at + trailing_zeros(hits)]
                        staged += 3
                        hits &= hits - 1
                        if staged == _STAGE_SIZE:
                            _publish(stage, staged, corners, listed)
                            staged = 0
            unmark(neighbours, start, end, marked, tables)
    _publish(stage, staged, corners, listed)
    return total
