"""Sorts the pivots that have open edges into bins, each of which has a kernel of its own.

A block's table holds one *tile* of a pivot's keys, and it scans the lists of one *chunk* of the pivot's row.
A hub is therefore listed once for each pair of a tile and a chunk, and many blocks share it.
"""

from typing import NamedTuple

from scancore.cuda.language import Int32s, device_function, kernel, pointer_to
from scancore.cuda.pivot.entries import THREADS, tally_in_warp
from scancore.cuda.pivot.selection import Selection, selected_in_row
from scancore.cuda.primitives import Rows, atomic_add, degree_of, grid_thread

THREAD_DEGREE, WARP_DEGREE = 16, 128  # the highest degree in those bins
TILE, CHUNK = 2048, 16384
# Every tile visits every list of the row. Past this many keys, searching the row in place costs less.
MOST_TILED_KEYS = 64 * TILE
SEARCHED_CHUNK = 1024


class Bin(NamedTuple):
    size: Int32s  # one word, zero at first
    items: Int32s  # pivots; for blocks, pairs of a pivot and the number of a part of its work


def bin_capacities(weight: int) -> list[int]:
    """The most words that each bin can need for rows of this weight."""
    least_weights = (3, THREAD_DEGREE + 2, WARP_DEGREE // 2, WARP_DEGREE // 2)
    return [weight // least + 1 for least in least_weights]


@kernel(threads=THREADS)
def bin_pivots(
    rows: Rows,
    keys: Selection,
    has_open: Int32s,
    most_tiled_keys: int,
    by_thread: Bin,
    by_warp: Bin,
    by_block: Bin,
    by_search: Bin,
) -> None:
    pivot, degree, key_count = rows.first + grid_thread(), 0, 0
    if pivot < rows.last and has_open[grid_thread()]:
        first_key, last_key = selected_in_row(keys, rows, pivot)
        degree, key_count = degree_of(rows, pivot), last_key - first_key
    _enlist(by_thread, pivot, 1 < degree <= THREAD_DEGREE)
    _enlist(by_warp, pivot, THREAD_DEGREE < degree <= WARP_DEGREE)
    if degree > WARP_DEGREE and key_count <= most_tiled_keys:
        _enlist_parts(by_block, pivot, parts_of(key_count, TILE) * parts_of(degree, CHUNK))
    elif degree > WARP_DEGREE:
        _enlist_parts(by_search, pivot, parts_of(degree, SEARCHED_CHUNK))


@device_function
def parts_of(length: int, most: int) -> int:
    return (length + most - 1) // most


@device_function
def _enlist(bin: Bin, pivot: int, belongs: bool) -> None:
    """A warp's pivots share one atomic addition, and stay side by side."""
    place = tally_in_warp(bin.size, belongs)
    if belongs:
        bin.items[place] = pivot


@device_function
def _enlist_parts(bin: Bin, pivot: int, parts: int) -> None:
    pairs = pointer_to(bin.items, atomic_add(bin.size, 0, 2 * parts))
    for part in range(parts):
        pairs[2 * part], pairs[2 * part + 1] = pivot, part
