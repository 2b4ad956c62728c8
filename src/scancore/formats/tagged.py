"""Formats in which a letter starts each line: DIMACS, and the t/v/e files of graph mining."""

import re
from collections.abc import Iterator

import numpy as np

from scancore.formats.declared import require_declared
from scancore.formats.kinds import excerpt
from scancore.formats.parser import Text, with_line_feeds
from scancore.formats.parser.rows import Layout, read_rows
from scancore.formats.request import Request
from scancore.formats.stream import Chunk, Stream, build
from scancore.graph.csr import Graph
from scancore.graph.spool import Block, Spool
from scancore.support.errors import InputError

_OTHER_LINE = re.compile(rb"\n([A-Za-z][^\n]*)")


def read_dimacs(text: Text, request: Request) -> Graph:
    with Spool() as spool:
        others, arcs = _spool_edges(text, b"ea", "pcnvdx", spool, request)
        problems = [fields for fields in others if fields[0] == "p"]
        if len(problems) != 1 or not _are_numbers(problems[0][2:4], 2):
            raise InputError("DIMACS needs one line with the sizes, such as p edge 5 7")
        vertices, promised = map(int, problems[0][2:4])
        # Some files list each edge in both directions, and some count it twice.
        if promised not in (arcs, 2 * arcs, arcs / 2):
            raise _miscounted(promised, arcs, "edges")
        require_declared(vertices, promised, 1)
        first = 0 if any(ends.min() == 0 for ends, _ in spool) else 1
        return _build(spool, np.arange(first, first + vertices), request)


def read_tve(text: Text, request: Request) -> Graph:
    with Spool() as spool:
        others, arcs = _spool_edges(text, b"eud", "tv", spool, request)
        titles = [fields[1:] for fields in others if fields[0] == "t" and fields[-1] != "-1"]
        if len(titles) > 1:
            raise InputError(f"the file holds {len(titles):,} graphs; keep only one")
        listed = [fields[1:2] for fields in others if fields[0] == "v"]
        if not all(_are_numbers(fields, 1) for fields in listed):
            raise InputError("a v line must start with the vertex's number")
        ids = np.unique(np.array([int(fields[0]) for fields in listed], np.int64))
        if len(ids) < len(listed):
            raise InputError("a vertex is listed twice, so the file holds several graphs or is corrupt")
        if titles and _are_numbers(titles[0], 2):
            vertices, edges = map(int, titles[0])  # or else the graph's number, and its vertices
            if (
                vertices == len(ids)
                and arcs not in (edges, 2 * edges)
                and (vertices > 1 or edges != vertices)
            ):
                raise _miscounted(edges, arcs, "edges")
            if len(ids) not in (vertices, edges):
                raise _miscounted(vertices, len(ids), "vertices")
        return _build(spool, ids, request)


def _spool_edges(
    text: Text, edge_tags: bytes, other_tags: str, spool: Spool, request: Request
) -> tuple[list[list[str]], int]:
    """Return the fields of the lines that are neither edges nor comments, and the number of edges."""
    others = []

    def set_aside(line: re.Match) -> bytes:
        content = line[1].decode(errors="replace")
        if content[0] not in other_tags or (content[0] != "c" and content[1:2].strip()):
            raise InputError(f"a line of an unknown kind: {excerpt(content)}")
        if content[0] in "ptv":
            others.append(content.split()[:4])
        return b"\n"

    def only_edges() -> Iterator[bytes]:
        for block in text.blocks(0):
            block = b"\n" + with_line_feeds(block)
            for tag in edge_tags:
                block = block.replace(b"\n%c " % tag, b"\n").replace(b"\n%c\t" % tag, b"\n")
            yield _OTHER_LINE.sub(set_aside, block)[1:]

    layout, arcs, values = Layout(1), 0, request.values
    # In t/v/e, a third number is a label.
    if "p" in other_tags and re.search(rb"(?m)^[ae][ \t]+\d+[ \t]+\d+[ \t]+\S", text.head):
        values.place = "the arcs"
        layout = Layout(1, value_column=2, exact_values=True) if values.are_loaded else layout
    for rows in read_rows(only_edges(), layout, request.threads, allow_names=False):
        arcs += rows.ends.shape[1]
        spool.add(rows.ends, rows.values(values))
    return others, arcs


def _are_numbers(fields: list[str], count: int) -> bool:
    return len(fields) == count and all(re.fullmatch(r"[0-9]{1,18}", field) for field in fields)


def _miscounted(promised: int, held: int, things: str) -> InputError:
    cause = ", so it is truncated" if held < promised else ""
    return InputError(f"the header promises {promised:,} {things} and the file holds {held:,}{cause}")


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
