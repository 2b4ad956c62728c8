"""METIS graphs: a header, then a line of neighbours for each vertex, blank if it has none."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from scancore.formats.parser import (
    LONGEST_LIST,
    PERCENT,
    LongLineError,
    Text,
    byte_at,
    ends_line,
    is_blank,
    line_at,
    next_line,
    read_digits,
    refuse_nul,
)
from scancore.formats.parser.numbers import Column
from scancore.formats.request import Request
from scancore.formats.stream import Stream, build
from scancore.graph.build import arcs_of_rows, check_vertex_limit
from scancore.graph.csr import Graph
from scancore.graph.spool import Spool
from scancore.support.errors import InputError
from scancore.support.jit import jit
from scancore.support.parallel import map_ahead

_HEADER = r"(\d{1,30})\s+(\d{1,30})(?:\s+0*([01]{1,3})(?:\s+(\d{1,6}))?)?"
_DONE, _BAD_NEIGHBOUR, _MISSING_WEIGHT = range(3)


@dataclass(frozen=True)
class _Header:
    line: int
    end: int
    vertices: int
    edges: int
    leading: int  # the sizes and weights that open a vertex's line
    stride: int  # 2 if a weight follows each neighbour
    is_ambiguous: bool  # by the format 100, METIS means that sizes open the lines, and DIMACS 10 a multigraph


def read(text: Text, request: Request) -> Graph:
    header = _read_header(text)
    check_vertex_limit(header.vertices)
    request.values.place = "the lists" if header.stride > 1 else ""
    if header.is_ambiguous:
        header = _mutual_reading(text, header) or header
    text.require_room_for(2 * header.edges)
    with Spool() as spool:
        vertices = _read_lines(text, header, spool, request)
        if vertices < header.vertices:
            raise InputError(
                f"line {header.line}: the header promises {header.vertices:,} vertices and the file holds "
                f"lines for {vertices:,}, so it is truncated (or is an edge list: use --format edges)"
            )
        graph = build(Stream(spool.chunks, np.arange(1, header.vertices + 1)), request)
    listed, loops = spool.arcs, graph.notes["loops_dropped"]
    edges = listed - loops - graph.notes["repeats_dropped"]  # before any were dropped as light
    both_ways = 2 * header.edges in (listed - loops, listed, listed + loops) and edges <= header.edges
    if header.is_ambiguous:  # the wrong reading leaves edges in the row of only one end
        totals = (listed / 2,) if header.leading else (listed, listed / 2, (listed + loops) / 2)
        if not (both_ways := header.edges in totals and 2 * edges <= listed - loops):
            raise InputError(
                f"line {header.line}: the format 100 means vertex sizes or a multigraph, and the lines "
                f"do not add up to {header.edges:,} edges"
            )
    if not both_ways and not listed == edges == header.edges:
        raise InputError(
            f"line {header.line}: the header promises {header.edges:,} edges, and the file holds "
            f"{listed:,} neighbours that make {edges:,}, so it is truncated or corrupt"
        )
    if both_ways:  # the format lists every edge twice, so those are no repeats
        graph.notes["repeats_dropped"] = max(listed - loops - 2 * edges, 0)
    return graph


def fits(text: Text) -> bool:
    """Whether a file of any name starts like METIS: lines of unequal length that name one another."""
    try:
        header = _read_header(text)
    except InputError:
        return False
    return _mutual_reading(text, header, must_be_ragged=True) is not None


def _mutual_reading(text: Text, header: _Header, must_be_ragged: bool = False) -> _Header | None:
    """That meaning of the header, if any, by which the first lines name one another."""
    lines = [line.split() for *_, line in islice(text.lines(), header.line, 2000) if line[:1] != "%"]
    if must_be_ragged and (len({len(line) for line in lines if line}) < 2 or any(lines[header.vertices :])):
        return None
    for leading in (header.leading, 0) if header.is_ambiguous else (header.leading,):
        rows = {str(vertex): set(line[leading :: header.stride]) for vertex, line in enumerate(lines, 1)}
        mutual = [u in rows[v] for u in rows for v in rows[u] if v in rows and u != v]
        if mutual and all(mutual):
            return replace(header, leading=leading)
    return None


def _read_header(text: Text) -> _Header:
    line, end, match = text.header("%", _HEADER, "METIS's vertices, edges and format")
    sizes, vertex_weights, edge_weights = map(int, (match[3] or "").zfill(3))
    leading = sizes + vertex_weights * max(int(match[4] or 1), 1)
    return _Header(line, end, int(match[1]), int(match[2]), leading, 1 + edge_weights, match[3] == "100")


def _read_lines(text: Text, header: _Header, spool: Spool, request: Request) -> int:
    """Spool the arcs, and return the number of lines that were no comments."""
    line, vertex, values = header.line + 1, 0, request.values
    with_weights = header.stride > 1 and values.are_loaded

    def parse(block: bytes) -> tuple[bytes, np.ndarray, np.ndarray, Column | None, int, int]:
        degrees, (neighbours, starts) = (
            np.empty(len(block), np.int32),
            np.empty((2, len(block) // 2), np.uint32),
        )
        status, stop, lines, entries = _parse_lines(
            np.frombuffer(block, np.uint8),
            header.vertices,
            header.leading,
            header.stride,
            degrees,
            neighbours,
            starts,
        )
        weights = Column(block, starts[:entries], 1, exact=True) if with_weights else None
        return block, degrees[:lines], neighbours[:entries], weights, status, stop

    try:
        for block, degrees, neighbours, weights, status, stop in map_ahead(
            parse, text.blocks(header.end, LONGEST_LIST), request.threads
        ):
            refuse_nul(block, line)
            is_vertex = np.flatnonzero(degrees >= 0)
            surplus = is_vertex[max(header.vertices - vertex, 0) :]
            if (filled := surplus[degrees[surplus] > 0]).size:
                raise InputError(
                    f"line {line + filled[0]}: there are more lines than the header's {header.vertices:,} "
                    "vertices; for an edge list, use --format edges"
                )
            lines = line + is_vertex
            line += len(degrees)
            if status != _DONE:
                cause = f"neighbours must be whole numbers from 1 to {header.vertices}"
                cause = cause if status == _BAD_NEIGHBOUR else "a weight that the header promises is missing"
                raise InputError(f"line {line}: {cause}: {line_at(block, stop, line)}")
            cells = weights.numbers(values, np.repeat(lines, degrees[is_vertex])) if weights else None
            spool.add(np.stack(arcs_of_rows(vertex, degrees[is_vertex], neighbours)), values.take(cells))
            vertex += len(is_vertex)
    except LongLineError as error:
        raise error.at(line) from None
    return vertex


@jit
def _parse_lines(
    text: np.ndarray,
    vertices: int,
    leading: int,
    stride: int,
    degrees: np.ndarray,
    neighbours: np.ndarray,
    starts: np.ndarray,
) -> tuple[int, int, int, int]:
    """A status, where it stopped, and the lines and neighbours so far. A comment has the degree -1."""
    start = lines = entries = 0
    while start < len(text):
        at, field, first_entry = start, 0, entries
        while True:
            while is_blank(byte_at(text, at)):
                at += 1
            if ends_line(byte_at(text, at)) or (field == 0 and byte_at(text, at) == PERCENT):
                break
            value, end = read_digits(text, at)
            is_number = end - at < 19
            while not (is_blank(byte_at(text, end)) or ends_line(byte_at(text, end))):
                is_number = False
                end += 1
            if field >= leading and (field - leading) & (stride - 1) == 0:
                if not (is_number and 1 <= np.int64(value) <= vertices):
                    return _BAD_NEIGHBOUR, start, lines, first_entry
                neighbours[entries], starts[entries] = np.int64(value) - 1, at
                entries += 1
            at = end
            field += 1
        if field and (field < leading or (field - leading) % stride):
            return _MISSING_WEIGHT, start, lines, first_entry
        degrees[lines] = -1 if byte_at(text, at) == PERCENT else entries - first_entry
        lines += 1
        start = next_line(text, at)
    return _DONE, start, lines, entries
