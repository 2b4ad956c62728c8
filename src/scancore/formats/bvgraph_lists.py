"""The compiled decoder of BVGraph's successor lists (Boldi and Vigna, "The WebGraph framework I").

A list is a degree, blocks copied from one of the last few lists, intervals, and the remaining gaps.
Past the end of the input there are only zeros, which decode as a number too large for any check.
"""

import numpy as np

from scancore.support.intrinsics import leading_zeros
from scancore.support.jit import inline, jit

DONE, NO_ROOM, BAD_LIST = range(3)

_TOO_LARGE = 1 << 60
_LONGEST_CODE = 56


@inline
def _peek(words: np.ndarray, bit: int) -> np.uint64:
    """The next 64 bits. The last two words are zero."""
    index, shift = np.uint64(min(bit >> 6, len(words) - 2)), np.uint64(bit & 63)
    return words[index] << shift | words[index + np.uint64(1)] >> np.uint64(1) >> (np.uint64(63) - shift)


@inline
def _bits(words: np.ndarray, bit: int, count: int) -> int:
    return np.int64(_peek(words, bit) >> np.uint64(1) >> np.uint64(63 - count))  # type: ignore[return-value]


@inline
def _unary(words: np.ndarray, bit: int, largest: int) -> tuple[int, int]:
    value = 0
    while not _peek(words, bit + value) and value <= largest:
        value += 64
    value += leading_zeros(_peek(words, bit + value))
    return value, bit + value + 1


@inline
def _gamma(words: np.ndarray, bit: int) -> tuple[int, int]:
    width = leading_zeros(_peek(words, bit))
    if width > _LONGEST_CODE:
        return _TOO_LARGE, bit + width
    return _bits(words, bit + width, width + 1) - 1, bit + 2 * width + 1


@inline
def _zeta(words: np.ndarray, bit: int, k: int) -> tuple[int, int]:
    level = leading_zeros(_peek(words, bit))
    width = level * k + k
    if width > _LONGEST_CODE:
        return _TOO_LARGE, bit + level
    least, code = 1 << level * k, _bits(words, bit + level + 1, width)
    if code >> 1 < least:
        return (code >> 1) + least - 1, bit + level + width
    return code - 1, bit + level + 1 + width


@inline
def _signed(value: int) -> int:
    return (value >> 1) ^ -(value & 1)


@inline
def _copy_blocks(words: np.ndarray, bit: int, earlier: np.ndarray, parts: np.ndarray) -> tuple[int, int]:
    """Blocks of the earlier list are copied and skipped in turn. Returns the entries copied, or -1."""
    blocks, bit = _gamma(words, bit)
    at = size = 0
    for block in range(blocks + 1):
        length = len(earlier) - at
        if block < blocks:
            length, bit = _gamma(words, bit)
            length += block > 0
        copied = 0 if block & 1 else length
        if at + length > len(earlier) or size + copied > len(parts):
            return -1, bit
        for index in range(copied):
            parts[np.uint64(size + index)] = earlier[np.uint64(at + index)]
        at += length
        size += copied
    return size, bit


@inline
def _read_intervals(
    words: np.ndarray, bit: int, vertex: int, vertices: int, shortest: int, parts: np.ndarray, size: int
) -> tuple[int, int]:
    intervals, bit = _gamma(words, bit)
    end = 0
    for interval in range(intervals):
        gap, bit = _gamma(words, bit)
        length, bit = _gamma(words, bit)
        start = end + gap + 1 if interval else vertex + _signed(gap)
        end = start + length + shortest
        if start < 0 or end > vertices or size + end - start > len(parts):
            return -1, bit
        for successor in range(start, end):
            parts[np.uint64(size)] = successor
            size += 1
    return size, bit


@inline
def _read_residuals(
    words: np.ndarray, bit: int, vertex: int, vertices: int, k: int, parts: np.ndarray, size: int
) -> tuple[bool, int]:
    successor = 0
    for index in range(size, len(parts)):
        gap, bit = _zeta(words, bit, k)
        successor = successor + gap + 1 if index > size else vertex + _signed(gap)
        if not 0 <= successor < vertices:
            return False, bit
        parts[np.uint64(index)] = successor
    return True, bit


@inline
def _merge(parts: np.ndarray, copied: int, listed: int, successors: np.ndarray) -> bool:
    """Merge the three ascending runs that end at `copied`, `listed` and the end; they must be disjoint."""
    a, b, c, previous = 0, copied, listed, -1
    for index in range(len(parts)):
        first = np.int64(parts[np.uint64(a)]) if a < copied else _TOO_LARGE
        second = np.int64(parts[np.uint64(b)]) if b < listed else _TOO_LARGE
        third = np.int64(parts[np.uint64(c)]) if c < len(parts) else _TOO_LARGE
        least = min(first, second, third)
        if least == _TOO_LARGE or least <= previous:
            return False
        a, b, c = a + (first == least), b + (second == least), c + (third == least)
        successors[index] = previous = int(least)
    return True


@jit
def decode_lists(
    words: np.ndarray,
    bit: int,
    bits: int,
    coding: tuple,
    vertex: int,
    row: int,
    offsets: np.ndarray,
    successors: np.ndarray,
    scratch: np.ndarray,
) -> tuple[int, int, int, int]:
    """Append the lists of `vertex` and those after it to a CSR that has `row` rows, until that is full.

    Returns a status, the rows, the bit after the last good list, and either the degree that found no
    room or the bit at which a list went wrong.
    """
    vertices, window, shortest_interval, k = coding
    while row < len(offsets) - 1 and vertex < vertices:
        degree, at = _gamma(words, bit)
        start = offsets[row]
        if degree > vertices or at > bits:
            return BAD_LIST, row, bit, at
        if start + degree > len(successors):
            return NO_ROOM, row, bit, degree
        parts, back, copied = scratch[:degree], 0, 0
        if degree and window:
            back, at = _unary(words, at, window)
        if back > min(window, row):
            return BAD_LIST, row, bit, at
        if back:
            copied, at = _copy_blocks(
                words, at, successors[offsets[row - back] : offsets[row - back + 1]], parts
            )
        listed = copied
        if 0 <= copied < degree and shortest_interval:
            listed, at = _read_intervals(words, at, vertex, vertices, shortest_interval, parts, copied)
        if listed < 0:
            return BAD_LIST, row, bit, at
        good, at = _read_residuals(words, at, vertex, vertices, k, parts, listed)
        if not good or at > bits or not _merge(parts, copied, listed, successors[start : start + degree]):
            return BAD_LIST, row, bit, at
        offsets[row + 1] = start + degree
        bit, row, vertex = at, row + 1, vertex + 1
    return DONE, row, bit, 0
