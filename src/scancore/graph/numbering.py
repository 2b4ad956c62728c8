"""Number the integer ids that appear in some arcs: 0 for the smallest, and so on."""

from collections.abc import Callable, Iterable

import numpy as np

from scancore.support.errors import InputError

Positions = Callable[[np.ndarray], np.ndarray]

_SMALL_TABLE = 1 << 26


def number_ids(chunks: Callable[[], Iterable[tuple[np.ndarray, np.ndarray]]]) -> tuple[np.ndarray, Positions]:
    """The ascending ids, and a function from an array of ids to their uint32 positions."""
    columns = [column for chunk in chunks() for column in chunk]
    if not columns:
        return np.empty(0, np.int64), lambda column: column.astype(np.uint32)
    low, high = min(int(c.min()) for c in columns), max(int(c.max()) for c in columns)
    if low < 0 and high >= 2**63:
        raise InputError(f"the ids {low} and {high} fit no one type of 64-bit integer")
    if low >= 0 and high < _SMALL_TABLE:
        seen = np.zeros(high + 1, bool)
        for column in columns:
            seen[column] = True
        table = np.cumsum(seen, dtype=np.uint32) - np.uint32(1)
        return np.flatnonzero(seen), table.take
    dtype = np.uint64 if high >= 2**63 else np.int64
    ids = np.unique(np.concatenate([c.astype(dtype) for c in columns]))
    return ids, lambda column: np.searchsorted(ids, column.astype(dtype)).astype(np.uint32)
