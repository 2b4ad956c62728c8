"""Sorts the pivots that have open edges into bins, each of which has a kernel of its own.

A block's table holds one *tile* of a pivot's keys, and it scans the lists of one *chunk* of the pivot's row.
A hub is therefore listed once for each pair of a tile and a chunk, and many blocks share it.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from scancore.cuda.language import Int32s, device_function, kernel, param, pointer_to, value_of
from scancore.cuda.pivot.entries import THREADS, tally_in_warp
from scancore.cuda.pivot.selection import Selection, selected_in_row
from scancore.cuda.primitives import Rows, atomic_add, degree_of, grid_thread
from scancore.support.errors import UnavailableError

# The highest degree in those bins.
THREAD_DEGREE = param("thread_degree", 16)
WARP_DEGREE = param("warp_degree", 128)
TILE = param("tile", 2048)
CHUNK = param("chunk", 16384)
# Every tile visits every list of the row. Past this many keys, searching the row in place costs less.
_MOST_TILES = 64
MOST_TILED_KEYS = _MOST_TILES * TILE
SEARCHED_CHUNK = 1024


class Bin(NamedTuple):
    size: Int32s  # one word, zero at first
    items: Int32s  # pivots; for blocks, pairs of a pivot and the number of a part of its work


class Limits(NamedTuple):
    """The constants above, for the host."""

    thread_degree: int
    warp_degree: int
    tile: int
    chunk: int
    most_tiled_keys: int

    @classmethod
    def of(cls, params: Mapping[str, Any]) -> "Limits":
        constants = THREAD_DEGREE, WARP_DEGREE, TILE, CHUNK, MOST_TILED_KEYS
        limits = cls(*(value_of(constant, params) for constant in constants))
        if limits.thread_degree > limits.warp_degree:
            raise UnavailableError("thread_degree is above warp_degree, so the bins would overlap")
        return limits

    def bin_capacities(self, weight: int) -> list[int]:
        """The most words that each bin can need for rows of this weight.

        A part takes two words. Rounding up at most doubles a row's tiles, and its chunks.
        """
        whole_rows = 2 * weight // self.warp_degree
        by_thread = weight // 3
        by_warp = weight // (self.thread_degree + 2)
        by_block = max(whole_rows, 4 * weight // self.tile, 4 * _MOST_TILES * weight // self.chunk)
        by_search = max(whole_rows, 4 * weight // SEARCHED_CHUNK)
        return [words + 1 for words in (by_thread, by_warp, by_block, by_search)]


@kernel(threads=THREADS)
def bin_pivots(
    rows: Rows,
    keys: Selection,
    has_open: Int32s,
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
    if degree > WARP_DEGREE and key_count <= MOST_TILED_KEYS:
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
