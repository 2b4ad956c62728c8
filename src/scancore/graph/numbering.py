"""Number the integer ids that appear in some arcs: 0 for the smallest, and so on."""

import secrets
from collections.abc import Callable, Iterable

import numpy as np

from scancore.support.errors import InputError
from scancore.support.jit import inline, int64, jit, leading_zeros, prefetch, unchecked

Columns = Callable[[], Iterable[np.ndarray]]
Positions = Callable[[np.ndarray], np.ndarray]

_SMALL_TABLE = 1 << 26
_AHEAD = 48
_MIXER = np.uint64(secrets.randbits(64) | 1)  # so that no input can be made to collide; it changes no result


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
        unsigned = column.view(np.uint64) if column.dtype == np.int64 else column  # a cast would be slower
        return np.subtract(unsigned, base, dtype=np.uint64, casting="unsafe").ravel()

    if high - low < max(min(16 * ends, _SMALL_TABLE), ends // 16):
        found, look_up = _by_table(map(distances, columns()), high - low + 1)
    else:
        table = IdTable()
        for column in columns():
            table.add(distances(column))
        found, look_up = np.sort(table.ids()), table.codes
        table.refill(found, 0)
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


class IdTable:
    """Gives 64-bit ids codes from 0, in the order in which they come. A slot is an id and its code plus 1."""

    def __init__(self) -> None:
        self._slots, self._size = np.zeros((1, 2), np.uint64), 0

    def add(self, ids: np.ndarray) -> np.ndarray:
        if 4 * (self._size + len(ids)) >= 3 * len(self._slots):
            self.refill(self.ids(), len(ids))
        codes, self._size = _find_or_add(self._slots, ids, self._size, _MIXER)
        return codes

    def codes(self, ids: np.ndarray) -> np.ndarray:
        """Of ids that were added. Any thread may ask."""
        return _find_or_add(self._slots, ids, self._size, _MIXER)[0]

    def ids(self) -> np.ndarray:
        """By code."""
        ids = np.empty(self._size + 1, np.uint64)
        ids[self._slots[:, 1].view(np.int64)] = self._slots[:, 0]
        return ids[1:]

    def refill(self, ids: np.ndarray, spare: int) -> None:
        self._slots = np.zeros((1 << (3 * (len(ids) + spare) // 2).bit_length(), 2), np.uint64)
        self._size = _find_or_add(self._slots, ids, 0, _MIXER)[1]


@inline
def _home(key: np.uint64, mixer: np.uint64, shift: np.uint64) -> int:
    mixed = key * mixer
    return int64((mixed ^ mixed >> np.uint64(32)) * mixer >> shift)


@jit
def _find_or_add(slots: np.ndarray, keys: np.ndarray, size: int, mixer: np.uint64) -> tuple[np.ndarray, int]:
    positions, cells, mask = np.empty(len(keys), np.uint32), unchecked(slots.reshape(-1)), len(slots) - 1
    shift = np.uint64(leading_zeros(mask))
    for index, key in enumerate(keys):
        prefetch(slots, 2 * _home(unchecked(keys)[min(index + _AHEAD, len(keys) - 1)], mixer, shift))
        at = _home(key, mixer, shift)
        while cells[2 * at] != key and cells[2 * at + 1]:
            at = at + 1 & mask
        if not cells[2 * at + 1]:
            size += 1
            cells[2 * at], cells[2 * at + 1] = key, size
        positions[index] = int64(cells[2 * at + 1]) - 1
    return positions, size
