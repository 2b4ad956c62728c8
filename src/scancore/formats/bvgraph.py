"""The Laboratory for Web Algorithmics' BVGraph: NAME.graph with NAME.properties, decoded front to back.

The format is in Boldi and Vigna, "The WebGraph framework I".
A list is a degree, blocks copied from one of the last few lists, intervals, and the remaining gaps.
Past the end of the input there are only zeros, which decode as a number too large for any check.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scancore.formats.compression import naming
from scancore.formats.folders import companion
from scancore.formats.parser import Text
from scancore.formats.request import Request
from scancore.formats.stream import from_ends
from scancore.graph.build import Arcs, arcs_of_rows, require_vertices
from scancore.graph.csr import Graph
from scancore.support.errors import InputError
from scancore.support.jit import inline, int64, jit, leading_zeros, unchecked
from scancore.support.memory import require_memory

BATCH_ARCS = 1 << 20
BATCH_ROWS = 1 << 17

_LARGEST_WINDOW = 1 << 16
_DEFAULT_CODES = re.compile(
    r"(OUTDEGREES|BLOCKS|BLOCK_COUNT|INTERVALS)_GAMMA|REFERENCES_UNARY|RESIDUALS_ZETA|OFFSETS_\w+"
)

_TOO_LARGE = 1 << 60
_LONGEST_CODE = 56


class Properties(NamedTuple):
    nodes: int
    arcs: int
    window: int
    shortest_interval: int
    zeta_k: int


def read(path: Path, request: Request) -> Graph:
    properties, path = read_properties(companion(path, ".properties")), companion(path, ".graph")
    if properties.nodes > 8 * (size := path.stat().st_size):
        raise InputError(f"the properties promise {properties.nodes:,} nodes, more than {size:,} bytes hold")
    require_vertices(properties.nodes)
    # The file is held while each arc, of those that are kept, takes four bytes.
    kept = 0 if request.forward_arcs_only else properties.arcs
    require_memory(size + 4 * kept, f"a graph of {properties.arcs:,} arcs")
    ids = np.arange(properties.nodes)
    return from_ends(lambda: arcs(path, properties), None, ids, request, is_directed=True)


def read_properties(path: Path) -> Properties:
    if not path.is_file():
        raise InputError(f"a BVGraph needs {path.name} beside it")
    with naming(path.name), path.open("rb") as file:
        pairs = (re.match(r"\s*(\w+)\s*[=:](.*)", line) for *_, line in Text(file.read).lines())
        values = {"zetak": "3"} | {pair[1]: pair[2].strip() for pair in pairs if pair}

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
    return Properties(nodes, number("arcs", 0, nodes**2), window, shortest, number("zetak", 1, 16))


def arcs(path: Path, properties: Properties) -> Iterator[Arcs]:
    """The arcs in batches. The lists of the last window stay at the front of the buffer."""
    nodes, promised, window, *_ = properties
    words = np.zeros(path.stat().st_size // 8 + 3, np.uint64)
    with path.open("rb") as file:
        bits = 8 * file.readinto(words.data)
    words.byteswap(inplace=True)
    offsets, earlier = np.zeros(window + BATCH_ROWS + 1, np.int64), np.empty(0, np.uint32)
    vertex = total = bit = kept = 0
    while vertex < nodes:
        successors = np.empty(len(earlier) + BATCH_ARCS + nodes, np.uint32)
        successors[: len(earlier)] = earlier
        is_sound, rows, bit = decode_lists(words, bit, bits, properties, vertex, kept, offsets, successors)
        found = successors[offsets[kept] : offsets[rows]]
        yield arcs_of_rows(vertex, np.diff(offsets[kept : rows + 1]), found)
        vertex, total, kept = vertex + rows - kept, total + len(found), min(rows, window)
        earlier = successors[offsets[rows - kept] : offsets[rows]]
        offsets[: kept + 1] = offsets[rows - kept : rows + 1] - offsets[rows - kept]
        if total > promised:
            raise InputError(f"the graph is corrupt: it has more than the {promised:,} arcs promised")
        if not is_sound and bit < bits:
            raise InputError(f"the graph is corrupt in the list of node {vertex:,}")
        if not is_sound:
            raise InputError(f"the graph is truncated at node {vertex:,} of the {nodes:,} promised")
    if total < promised:
        raise InputError(f"the properties promise {promised:,} arcs and the graph holds {total:,}")
    if words[bit // 64] << np.uint64(bit % 64) or words[bit // 64 + 1 :].any():
        raise InputError(f"the graph is corrupt: it goes on after its {nodes:,} nodes")


@inline
def _peek(words: np.ndarray, bit: int) -> np.uint64:
    """The next 64 bits. The last two words are zero."""
    index, shift = np.uint64(min(bit >> 6, len(words) - 2)), np.uint64(bit & 63)
    return words[index] << shift | words[index + np.uint64(1)] >> np.uint64(1) >> (np.uint64(63) - shift)


@inline
def _bits(words: np.ndarray, bit: int, count: int) -> int:
    return int64(_peek(words, bit) >> np.uint64(1) >> np.uint64(63 - count))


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
            unchecked(parts)[size + index] = unchecked(earlier)[at + index]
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
            unchecked(parts)[size] = successor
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
        unchecked(parts)[index] = successor
    return True, bit


@inline
def _merge(parts: np.ndarray, copied: int, listed: int, successors: np.ndarray) -> bool:
    """Merge the three ascending runs that end at `copied`, `listed` and the end; they must be disjoint."""
    a, b, c, previous = 0, copied, listed, -1
    for index in range(len(parts)):
        first = int64(unchecked(parts)[a]) if a < copied else _TOO_LARGE
        second = int64(unchecked(parts)[b]) if b < listed else _TOO_LARGE
        third = int64(unchecked(parts)[c]) if c < len(parts) else _TOO_LARGE
        least = min(first, second, third)
        if least == _TOO_LARGE or least <= previous:
            return False
        a, b, c = a + (first == least), b + (second == least), c + (third == least)
        successors[index] = previous = least
    return True


@jit
def decode_lists(
    words: np.ndarray,
    bit: int,
    bits: int,
    properties: Properties,
    vertex: int,
    row: int,
    offsets: np.ndarray,
    successors: np.ndarray,
) -> tuple[bool, int, int]:
    """Append the lists of `vertex` and those after it to a CSR that has `row` rows, while any list would fit.

    Returns whether all were sound, the rows, and the bit at which it stopped.
    """
    vertices, _, window, shortest_interval, k = properties
    scratch = np.empty(vertices, np.uint32)
    while row < len(offsets) - 1 and vertex < vertices and offsets[row] + vertices < len(successors):
        degree, bit = _gamma(words, bit)
        start = offsets[row]
        if degree > vertices or bit > bits:
            return False, row, bit
        parts, back, copied = scratch[:degree], 0, 0
        if degree and window:
            back, bit = _unary(words, bit, window)
        if back > min(window, row):
            return False, row, bit
        if back:
            copied, bit = _copy_blocks(
                words, bit, successors[offsets[row - back] : offsets[row - back + 1]], parts
            )
        listed = copied
        if 0 <= copied < degree and shortest_interval:
            listed, bit = _read_intervals(words, bit, vertex, vertices, shortest_interval, parts, copied)
        if listed < 0:
            return False, row, bit
        good, bit = _read_residuals(words, bit, vertex, vertices, k, parts, listed)
        if not good or bit > bits or not _merge(parts, copied, listed, successors[start : start + degree]):
            return False, row, bit
        offsets[row + 1] = start + degree
        row += 1
        vertex += 1
    return True, row, bit
