"""Sorts pivots by degree into bins, each of which has a kernel of its own."""

from typing import NamedTuple

from scancore.cuda.language import WARP, Int32s, cuda, device_function, kernel, pointer_to
from scancore.cuda.pivot.entries import tally_in_row
from scancore.cuda.pivot.orient import higher_neighbours
from scancore.cuda.pivot.wedges import Oriented
from scancore.cuda.rows import Row, Rows, degree_of, lower_bound, row_of
from scancore.cuda.warp import atomic_add, grid_thread

# The highest degree in each bin.
THREAD_DEGREE, WARP_DEGREE, BLOCK_DEGREE = 16, 128, 2048
HUB_CHUNK = 256  # a hub is listed as a pair (hub, first position) for each chunk of its row


class Bin(NamedTuple):
    size: Int32s  # one word, zero at first
    pivots: Int32s


def bin_capacities(weight: int) -> list[int]:
    """The most words that each bin can need for rows of this weight."""
    least_weights = (3, THREAD_DEGREE + 2, WARP_DEGREE + 2, HUB_CHUNK // 4)
    return [weight // least + 1 for least in least_weights]


@kernel(threads=128)
def bin_pivots(
    source: Rows, target: Oriented, by_thread: Bin, by_warp: Bin, by_block: Bin, hubs: Bin
) -> None:
    pivot, degree = source.first + grid_thread(), 0
    if pivot < source.last and _may_own_edges(pivot, row_of(source, pivot), target):
        degree = degree_of(source, pivot)
    _enlist(by_thread, pivot, 1 < degree <= THREAD_DEGREE)
    _enlist(by_warp, pivot, THREAD_DEGREE < degree <= WARP_DEGREE)
    _enlist(by_block, pivot, WARP_DEGREE < degree <= BLOCK_DEGREE)
    if degree > BLOCK_DEGREE:
        chunks = (degree + HUB_CHUNK - 1) // HUB_CHUNK
        pairs = pointer_to(hubs.pivots, atomic_add(hubs.size, 0, 2 * chunks))
        for chunk in range(chunks):
            pairs[2 * chunk], pairs[2 * chunk + 1] = pivot, chunk * HUB_CHUNK


@device_function
def _may_own_edges(pivot: int, row: Row, target: Oriented) -> bool:
    first, last = target.rows.first, target.rows.last
    if first <= pivot < last and higher_neighbours(target.rows, target.higher, pivot).length == row.length:
        return False
    position = 0 if first == 0 else lower_bound(row.ids, 0, row.length, first)
    return position < row.length and row.ids[position] < last


@device_function
def _enlist(bin: Bin, pivot: int, belongs: bool) -> None:
    """A warp's pivots share one atomic addition, and stay side by side."""
    place = tally_in_row(bin.size, 0, belongs, cuda.laneid, WARP)
    if belongs:
        bin.pivots[place] = pivot
