"""The Laboratory for Web Algorithmics' BVGraph: NAME.graph with NAME.properties, decoded front to back.

The format is in Boldi and Vigna, "The WebGraph framework I".
A list is a degree, blocks copied from one of the last few lists, intervals, and the remaining gaps.
Past the end of the input there are only zeros, which decode as a number too large for any check.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from scancore.formats.folders import companion
from scancore.formats.request import Request
from scancore.formats.stream import Stream, build
from scancore.graph.build import Arcs, arcs_of_rows, require_vertices
from scancore.graph.csr import Graph
from scancore.support.errors import InputError
from scancore.support.jit import inline, jit, leading_zeros
from scancore.support.memory import require_memory

READ_BYTES = 1 << 22
BATCH_ARCS = 1 << 20
BATCH_ROWS = 1 << 17

_LARGEST_WINDOW = 1 << 16
_DEFAULT_CODES = re.compile(
    r"(OUTDEGREES|BLOCKS|BLOCK_COUNT|INTERVALS)_GAMMA|REFERENCES_UNARY|RESIDUALS_ZETA|OFFSETS_\w+"
)
DONE, NO_ROOM, BAD_LIST = range(3)

_TOO_LARGE = 1 << 60
_LONGEST_CODE = 56


@dataclass(frozen=True)
class Properties:
    nodes: int
    arcs: int
    coding: tuple[int, int, int, int]  # the nodes, the window, the shortest interval and zeta's k


def read(path: Path, request: Request) -> Graph:
    properties, path = read_properties(companion(path, ".properties")), companion(path, ".graph")
    if properties.nodes > 8 * (size := path.stat().st_size):
        raise InputError(f"the properties promise {properties.nodes:,} nodes, more than {size:,} bytes hold")
    require_vertices(properties.nodes)
    # Of the arcs of a graph without repeats, at least half are distinct edges, loops aside.
    if not request.forward_arcs_only:
        require_memory(4 * properties.arcs, f"a graph of {properties.arcs:,} arcs")
    ids = np.arange(properties.nodes)
    return build(Stream.of_batches(lambda: arcs(path, properties), None, ids, is_directed=True), request)


def read_properties(path: Path) -> Properties:
    if not path.is_file():
        raise InputError(f"a BVGraph needs {path.name} beside it")
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        pairs = re.findall(r"^[ \t]*(\w+)[ \t]*[=:](.*)", file.read(1 << 20), re.MULTILINE)
    values = {"zetak": "3"} | {key: value.strip() for key, value in pairs}

    def number(key: str, least: int, most: int) -> int:
        if not re.fullmatch(r"\d{1,19}", values.get(key, "")) or not least <= int(values[key]) <= most:
            raise InputError(f"{path.name} must give {key} from {least} to {most:,}, not {values.get(key)!r}")
        return int(values[key])

    for key, known in (("graphclass", "BVGraph"), ("version", "0"), ("endianness", "big")):
        if values.get(key, known).rpartition(".")[2] != known:
            raise InputError(f"{path.name} has {key}={values[key]}, and only {known} is implemented")
    for flag in re.findall(r"[^\s|]+", values.get("compressionflags", "")):
        if not _DEFAULT_CODES.fullmatch(flag):
            raise InputError(f"{path.name} has the compression flag {flag}, which is not implemented")
    nodes = number("nodes", 0, 2**63 - 1)
    window, shortest = number("windowsize", 0, _LARGEST_WINDOW), number("minintervallength", 0, 2**31)
    return Properties(nodes, number("arcs", 0, nodes**2), (nodes, window, shortest, number("zetak", 1, 16)))


class _Input:
    """A stretch of the file as words, with the position of the next list in it."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._data, self.bit = file, b"", 0
        self.extend()

    def extend(self) -> bool:
        unread = self._data[self.bit // 8 :]
        more = self._file.read(max(READ_BYTES, len(unread)))
        self._data, self.bit = unread + more, self.bit % 8
        self.bits = 8 * len(self._data)
        self.words = np.frombuffer(self._data + bytes(-len(self._data) % 8 + 16), ">u8").astype(np.uint64)
        return bool(more)

    def only_padding_left(self) -> bool:
        self.extend()
        return not any(self._data[1:]) and not (self.words[0] << np.uint64(self.bit))


def arcs(path: Path, properties: Properties) -> Iterator[Arcs]:
    """The arcs in batches. The lists of the last window stay at the front of each batch's buffer."""
    window, vertex, total, room = properties.coding[1], 0, 0, BATCH_ARCS
    offsets, kept, successors = np.zeros(window + BATCH_ROWS + 1, np.int64), 0, np.empty(0, np.uint32)
    with path.open("rb") as file:
        source = _Input(file)
        while vertex < properties.nodes:
            require_memory(12 * room + successors.nbytes, f"a list of {room:,} successors")
            earlier, successors = successors, np.empty(len(successors) + room, np.uint32)
            successors[: len(earlier)] = earlier
            status, rows, source.bit, detail = decode_lists(
                *(source.words, source.bit, source.bits, properties.coding),
                *(vertex, kept, offsets, successors, np.empty(room, np.uint32)),
            )
            found = successors[offsets[kept] : offsets[rows]]
            yield arcs_of_rows(vertex, np.diff(offsets[kept : rows + 1]), found)
            vertex, total, kept = vertex + rows - kept, total + len(found), min(rows, window)
            successors = successors[offsets[rows - kept] : offsets[rows]]
            offsets[: kept + 1] = offsets[rows - kept : rows + 1] - offsets[rows - kept]

            room = max(BATCH_ARCS, detail) if status == NO_ROOM else BATCH_ARCS
            if total + (detail if status == NO_ROOM else 0) > properties.arcs:
                raise InputError(
                    f"the graph is corrupt: it has more than the {properties.arcs:,} arcs promised"
                )
            if status == BAD_LIST and detail < source.bits:
                raise InputError(f"the graph is corrupt in the list of node {vertex:,}")
            if status == BAD_LIST and not source.extend():
                raise InputError(
                    f"the graph is truncated at node {vertex:,} of the {properties.nodes:,} promised"
                )
        if total < properties.arcs:
            raise InputError(f"the properties promise {properties.arcs:,} arcs and the graph holds {total:,}")
        if not source.only_padding_left():
            raise InputError(f"the graph is corrupt: it goes on after its {properties.nodes:,} nodes")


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
