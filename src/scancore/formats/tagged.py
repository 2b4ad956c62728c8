"""Formats in which a letter starts each line: DIMACS, and the t/v/e files of graph mining."""

import re

import numpy as np

from scancore.formats.declared import require_declared
from scancore.formats.kinds import miscounted
from scancore.formats.parser import Text, with_line_feeds
from scancore.formats.parser.rows import Layout, read_rows
from scancore.formats.request import Request
from scancore.formats.stream import Chunk, Stream, build
from scancore.graph.csr import Graph
from scancore.graph.spool import Block, Spool
from scancore.support.errors import InputError

_OTHER_LINE = re.compile(rb"\n([A-Za-z][^\n]*)")
_WEIGHTED_ARC = re.compile(rb"(?m)^[ae][ \t]+\d+[ \t]+\d+[ \t]+\S")


def read_dimacs(text: Text, request: Request) -> Graph:
    with Spool() as spool:
        others = _spool_edges(text, b"ea", b"pcnvdx", spool, request)
        problems = [fields for fields in others if fields[0] == b"p"]
        if len(problems) != 1 or not _are_numbers(problems[0][2:4], 2):
            raise InputError("DIMACS needs one line with the sizes, such as p edge 5 7")
        vertices, promised = map(int, problems[0][2:4])
        # Some files list each edge in both directions, and some count it twice.
        if promised not in (spool.arcs, 2 * spool.arcs, spool.arcs / 2):
            raise InputError(miscounted(promised, spool.arcs, "edges"))
        require_declared(vertices, promised, 1)
        first = 0 if any(ends.min() == 0 for ends, _ in spool) else 1
        return _build(spool, np.arange(first, first + vertices), request)


def read_tve(text: Text, request: Request) -> Graph:
    with Spool() as spool:
        others = _spool_edges(text, b"eud", b"tv", spool, request)
        titles = [fields[1:] for fields in others if fields[0] == b"t" and fields[-1] != b"-1"]
        if len(titles) > 1:
            raise InputError(f"the file holds {len(titles):,} graphs; keep only one")
        listed = [fields[1:2] for fields in others if fields[0] == b"v"]
        if not all(_are_numbers(fields, 1) for fields in listed):
            raise InputError("a v line must start with the vertex's number")
        ids = np.unique(np.array([int(fields[0]) for fields in listed], np.int64))
        if len(ids) < len(listed):
            raise InputError("a vertex is listed twice, so the file holds several graphs or is corrupt")
        if titles and _are_numbers(titles[0], 2):
            vertices, edges = map(int, titles[0])  # or else the graph's number, and its vertices
            if (
                vertices == len(ids)
                and spool.arcs not in (edges, 2 * edges)
                and (vertices > 1 or edges != vertices)
            ):
                raise InputError(miscounted(edges, spool.arcs, "edges"))
            if len(ids) not in (vertices, edges):
                raise InputError(miscounted(vertices, len(ids), "vertices"))
        return _build(spool, ids, request)


def _spool_edges(
    text: Text, edge_tags: bytes, other_tags: bytes, spool: Spool, request: Request
) -> list[list[bytes]]:
    """Return the fields of the lines that are neither edges nor comments."""
    others = []

    def set_aside(line: re.Match) -> bytes:
        content = line[1]
        if content[0] not in other_tags or (content[:1] != b"c" and content[1:2].strip()):
            return line[0]  # the parser will name it
        if content[0] in b"ptv":
            others.append(content.split()[:4])
        return b"\n"

    def only_edges(block: bytes) -> bytes:
        block = b"\n" + with_line_feeds(block)
        for tag in edge_tags:
            block = block.replace(b"\n%c " % tag, b"\n").replace(b"\n%c\t" % tag, b"\n")
        return _OTHER_LINE.sub(set_aside, block)[1:]

    column = None
    # In t/v/e, a third number is a label.
    if b"p" in other_tags and request.values.are_loaded and _WEIGHTED_ARC.search(text.head):
        column, request.values.place = 2, "the arcs"
    for rows in read_rows(map(only_edges, text.blocks(0)), Layout(1, column), request, allow_names=False):
        spool.add(rows.ends, rows.held)
    return others


def _are_numbers(fields: list[bytes], count: int) -> bool:
    return len(fields) == count and all(re.fullmatch(rb"[0-9]{1,18}", field) for field in fields)


def _build(spool: Spool, ids: np.ndarray, request: Request) -> Graph:
    is_range = len(ids) and ids[-1] - ids[0] == len(ids) - 1

    def positions(block: Block) -> Chunk:
        ends = block[0].astype(np.int64)
        if (is_stray := (ends < ids[0]) | (ends > ids[-1]) if is_range else ~np.isin(ends, ids)).any():
            raise InputError(
                f"an edge ends at {ends[is_stray][0]}, which is none of the {len(ids):,} vertices"
            )
        sources, targets = ends - ids[0] if is_range else np.searchsorted(ids, ends)
        return sources, targets, block[1]

    return build(Stream(lambda: map(positions, spool), ids), request)
