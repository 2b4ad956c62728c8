"""Matrix Market coordinate files. Every stored entry is an edge, and the banner may be short or missing."""

import re

import numpy as np

from scancore.formats.parser import Text, excerpt
from scancore.formats.parser.rows import Layout, read_rows
from scancore.formats.request import Request
from scancore.formats.tabular.sample import Sample
from scancore.graph.build import check_vertex_limit, from_directed_chunks, require_vertices
from scancore.graph.csr import Graph
from scancore.graph.spool import Spool
from scancore.support.errors import InputError

_BANNER = re.compile(rb"\s*%+ *MatrixMarket([^\r\n]*)", re.IGNORECASE)

# A slip in the size line must not fill the memory with isolated vertices.
_FREE_VERTICES, _VERTICES_PER_ENTRY = 1 << 25, 100


def read(text: Text, request: Request) -> Graph:
    banner = match[1].lower().split() if (match := _BANNER.match(text.head)) else []
    if b"array" in banner or b"vector" in banner:
        raise InputError("line 1: this is a dense array or a vector; save the matrix in coordinate format")
    line, start, vertices, promised = _read_sizes(text)
    text.require_room_for(promised)
    layout, entries = Layout(line + 1, weight_column=2 if request.weights.filters else None), 0
    request.weights.place = "the matrix" if re.match(rb"\s*\d+[ \t]+\d+[ \t]+\S", text.head[start:]) else ""
    with Spool() as spool:
        for rows in read_rows(text.blocks(start), layout, request.threads, allow_names=False):
            entries += rows.ends.shape[1]
            outside = ((rows.ends < 1) | (rows.ends > vertices)).any(axis=0)
            if outside.any():
                row = outside.argmax()
                entry = tuple(rows.ends[:, row].tolist())
                raise InputError(f"line {rows.lines[row]}: the entry {entry} is outside 1 to {vertices}")
            spool.add(rows.heavy(request.weights, "the matrix").ends - 1)
        if entries != promised:
            raise InputError(
                f"line {line}: the header promises {promised:,} entries and the file holds {entries:,}"
                + (", so it is truncated" if entries < promised else "")
            )
        forward_only = request.forward_arcs_only and b"general" in banner
        ids = np.arange(1, vertices + 1)
        return from_directed_chunks(lambda: ((u, v) for u, v in spool), ids, forward_only, request.threads)


def lacks_only_banner(sample: Sample) -> bool:
    """Whether rows open with a square matrix's size. In an edge list, that would be the only weighted row."""
    rows = [row.text.split() for row in sample.rows]
    if len(rows) < 2 or len(rows[0]) != 3 or rows[0][0] != rows[0][1]:
        return False
    if not all(cell.isdecimal() and len(cell) < 20 for row in rows for cell in row):
        return False
    return all(len(row) == 2 and max(map(int, row)) <= int(rows[0][0]) for row in rows[1:])


def require_declared(vertices: int, entries: int, line: int) -> None:
    check_vertex_limit(vertices)
    if vertices > (limit := _FREE_VERTICES + _VERTICES_PER_ENTRY * entries):
        raise InputError(
            f"line {line}: {vertices:,} vertices are more than the limit of {limit:,} for {entries:,} entries"
        )
    require_vertices(vertices)


def _read_sizes(text: Text) -> tuple[int, int, int, int]:
    """The number of the size line, where the entries start, the vertices and the entries."""
    for line, _, end, content in text.lines():
        if content.lstrip()[:1] in ("", "%", "#"):
            continue
        if not re.fullmatch(r"\s*\d{1,30}\s+\d{1,30}\s+\d{1,30}\s*", content):
            raise InputError(
                f"line {line}: expected a matrix's rows, columns and entries, not {excerpt(content)}; "
                "for an edge list, use --format edges"
            )
        rows, columns, entries = map(int, content.split())
        if rows != columns:
            raise InputError(
                f"line {line}: the matrix is rectangular ({rows} x {columns}); a graph's is square"
            )
        require_declared(rows, entries, line)
        return line, end, rows, entries
    raise InputError("the file ends before the line with the matrix's size")
