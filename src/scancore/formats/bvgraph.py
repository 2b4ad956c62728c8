"""The Laboratory for Web Algorithmics' BVGraph: NAME.graph with NAME.properties, decoded front to back."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from scancore.formats.bvgraph_lists import BAD_LIST, NO_ROOM, decode_lists
from scancore.formats.folders import companion
from scancore.formats.request import Request
from scancore.graph.build import Arcs, arcs_of_rows, from_directed_chunks, require_vertices
from scancore.graph.csr import Graph
from scancore.support.errors import InputError
from scancore.support.memory import require_memory

READ_BYTES = 1 << 22
BATCH_ARCS = 1 << 20
BATCH_ROWS = 1 << 17

_LARGEST_WINDOW = 1 << 16
_DEFAULT_CODES = re.compile(
    r"(OUTDEGREES|BLOCKS|BLOCK_COUNT|INTERVALS)_GAMMA|REFERENCES_UNARY|RESIDUALS_ZETA|OFFSETS_\w+"
)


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
    return from_directed_chunks(
        lambda: arcs(path, properties), ids, request.forward_arcs_only, request.threads
    )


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
