"""Compiled steps of building a CSR: count the rows, fill them, sort them.

Every worker reads a whole chunk of arcs and keeps those of the rows that it owns. That needs no
atomics and no table for each thread, and it keeps the order of the arcs within a row.
"""

import numpy as np

from scancore.support.jit import inline, jit, prefetch

_BATCH = 512
_SHORT_ROW = 48
_DIGIT_BITS = 8


@inline
def _pick_owned(
    rows: np.ndarray, values: np.ndarray, start: int, worker: int, workers: int, picked: np.ndarray
) -> int:
    """List the arcs of one batch that are this worker's and no loops, without a branch to mispredict."""
    found = 0
    for arc in range(np.uint64(start), np.uint64(min(start + _BATCH, len(rows)))):
        owner = (((np.int64(rows[arc]) >> 6) * 0x9E3779B1 & 0xFFFFFFFF) * workers) >> 32
        picked[np.uint64(found)] = arc
        found += (owner == worker) & (rows[arc] != values[arc])
    return found


@jit
def count_rows(worker: int, workers: int, rows: np.ndarray, values: np.ndarray, sizes: np.ndarray) -> None:
    picked = np.empty(_BATCH, np.uint64)
    for start in range(0, len(rows), _BATCH):
        for arc in picked[: _pick_owned(rows, values, start, worker, workers, picked)]:
            sizes[rows[arc]] += 1


@jit
def fill_rows(
    worker: int, workers: int, rows: np.ndarray, values: np.ndarray, ends: np.ndarray, entries: np.ndarray
) -> bool:
    """Put each value just before its row's end, last arc first, and move that end down."""
    picked, slots = np.empty(_BATCH, np.uint64), np.empty(_BATCH, np.uint64)
    for start in range((len(rows) - 1) // _BATCH * _BATCH, -1, -_BATCH):
        found = _pick_owned(rows, values, start, worker, workers, picked)
        for index in range(found - 1, -1, -1):
            row = rows[picked[np.uint64(index)]]
            slot = ends[row] - 1
            if slot < 0:
                return False
            ends[row] = slot
            slots[np.uint64(index)] = slot
            prefetch(entries, slot)
        for index in range(np.uint64(found)):
            entries[slots[index]] = values[picked[index]]
    return True


@inline
def _is_sorted(row: np.ndarray) -> bool:
    descents = 0
    for index in range(len(row) - 1):
        descents += row[index] > row[index + 1]
    return descents == 0


@inline
def _insertion_sort(row: np.ndarray) -> None:
    """Written with min and max, because the usual early exit is mispredicted once for every entry."""
    for size in range(1, len(row)):
        value = row[size]
        for index in range(size):
            row[index], value = min(row[index], value), max(row[index], value)
        row[size] = value


@inline
def _radix_pass(source: np.ndarray, target: np.ndarray, shift: int, starts: np.ndarray) -> None:
    mask = len(starts) - 1
    for digit in range(len(starts)):
        starts[digit] = 0
    for value in source:
        starts[np.uint64(value >> shift & mask)] += 1
    total = 0
    for digit in range(len(starts)):
        starts[digit], total = total, total + starts[digit]
    for value in source:
        bucket = np.uint64(value >> shift & mask)
        target[np.uint64(starts[bucket])] = value
        starts[bucket] += 1


@jit
def sort_rows(
    offsets: np.ndarray, entries: np.ndarray, bits: int, scratch: np.ndarray, sizes: np.ndarray
) -> int:
    """Sort rows of `bits`-bit values, drop repeats, pack them from offsets[0] on and return their end."""
    starts = np.empty(1 << _DIGIT_BITS, np.int64)
    end = offsets[0]
    for vertex in range(len(sizes)):
        row = entries[offsets[vertex] : offsets[vertex + 1]]
        if not _is_sorted(row):
            if len(row) <= _SHORT_ROW:
                _insertion_sort(row)
            else:
                spare = scratch[: len(row)]
                for shift in range(0, bits, _DIGIT_BITS):
                    _radix_pass(row, spare, shift, starts)
                    row, spare = spare, row
        start, previous = end, np.int64(-1)
        for value in row:
            entries[np.uint64(end)] = value
            end += value != previous
            previous = np.int64(value)
        sizes[vertex] = end - start
    return end
