"""Number the integer ids that appear in some arcs: 0 for the smallest, and so on."""

from collections.abc import Callable, Iterable

import numpy as np

from scancore.support.errors import InputError
from scancore.support.jit import jit

Columns = Callable[[], Iterable[np.ndarray]]
Positions = Callable[[np.ndarray], np.ndarray]

_SMALL_TABLE = 1 << 26
_SMALLEST_MERGE = 1 << 22


def number_ids(columns: Columns) -> tuple[np.ndarray, Positions]:
    """The ascending ids, and a function from an array of them to their uint32 positions.

    `columns()` is called twice and yields non-empty arrays of ids, which are never all held at once.
    """
    extents = [(int(column.min()), int(column.max()), column.size) for column in columns()]
    if not extents:
        return np.empty(0, np.int64), lambda column: column.astype(np.uint32)
    lows, highs, sizes = zip(*extents, strict=True)
    low, high, ends = min(lows), max(highs), sum(sizes)
    if low < 0 and high >= 2**63:
        raise InputError(f"the ids {low} and {high} fit no one type of 64-bit integer")
    base = np.uint64(low % 2**64)

    def distances(column: np.ndarray) -> np.ndarray:
        return np.subtract(column, base, dtype=np.uint64, casting="unsafe").ravel()

    if high - low < max(min(16 * ends, _SMALL_TABLE), ends // 16):
        found, look_up = _by_table(map(distances, columns()), high - low + 1)
    else:
        found, look_up = _by_search(map(distances, columns()))
    found += base
    ids = found if high >= 2**63 else found.view(np.int64)
    if len(ids) == high - low + 1:
        return ids, lambda column: np.subtract(column, base, dtype=np.uint32, casting="unsafe")
    return ids, lambda column: look_up(distances(column)).reshape(column.shape)


def _by_table(columns: Iterable[np.ndarray], span: int) -> tuple[np.ndarray, Positions]:
    seen = np.zeros(span, bool)
    for column in columns:
        seen[column.view(np.int64)] = True
    table = seen.astype(np.uint32)
    table[0] = 0
    np.cumsum(table, out=table)
    return np.flatnonzero(seen).view(np.uint64), lambda column: table.take(column.view(np.int64))


def _by_search(columns: Iterable[np.ndarray]) -> tuple[np.ndarray, Positions]:
    """The top bits of an id pick a bucket, which spares the binary search most of its cache misses."""
    parts, waiting = [np.empty(0, np.uint64)], 0
    for column in columns:
        parts.append(column)
        waiting += len(column)
        if waiting > max(len(parts[0]), _SMALLEST_MERGE):
            parts, waiting = [_distinct(parts)], 0
    keys = _distinct(parts)
    shift = np.uint64(max(int(keys[-1]).bit_length() - len(keys).bit_length(), 0))
    buckets = np.arange(int(keys[-1] >> shift) + 1, dtype=np.uint64) << shift
    starts = np.append(np.searchsorted(keys, buckets), len(keys)).astype(np.uint32)
    return keys.copy(), lambda column: _search(keys, starts, shift, column)


def _distinct(parts: list[np.ndarray]) -> np.ndarray:
    values = np.concatenate(parts)
    parts.clear()
    values.sort()
    return values[np.append(True, values[1:] != values[:-1])]


@jit
def _search(keys: np.ndarray, starts: np.ndarray, shift: np.uint64, wanted: np.ndarray) -> np.ndarray:
    positions, ends = np.empty(len(wanted), np.uint32), np.empty(len(wanted), np.uint32)
    for index, key in enumerate(wanted):
        bucket = np.int64(key >> shift)
        positions[index], ends[index] = starts[bucket], starts[bucket + 1]
    for index, key in enumerate(wanted):
        first, size = np.int64(positions[index]), np.int64(ends[index]) - np.int64(positions[index])
        while size > 1:
            half = size >> 1
            first += half * (keys[first + half] <= key)
            size -= half
        positions[index] = first
    return positions
