"""Matrix Market coordinate files. The banner may be short or missing."""

import re
from typing import Any

import numpy as np

from scancore.formats.arrays import from_sparse
from scancore.formats.declared import rectangular, require_declared
from scancore.formats.kinds import excerpt
from scancore.formats.parser import Text
from scancore.formats.parser.numbers import column_of
from scancore.formats.parser.rows import Layout, read_rows
from scancore.formats.request import Request
from scancore.formats.stream import Stream, build
from scancore.graph.csr import Graph
from scancore.graph.spool import Spool
from scancore.support.errors import InputError

_SKEW = b"skew-symmetric"
_BANNER = re.compile(rb"\s*%+ *MatrixMarket([^\r\n]*)", re.IGNORECASE)


def read(text: Text, request: Request) -> Graph:
    banner = match[1].lower().split() if (match := _BANNER.match(text.head)) else []
    if b"array" in banner or b"vector" in banner:
        raise InputError("line 1: this is a dense array or a vector; save the matrix in coordinate format")
    line, start, size, promised = _read_sizes(text, request)
    text.require_room_for(promised)
    values, has_values = request.values, re.match(rb"(\s*%.*)*\s*\d+[ \t]+\d+[ \t]+\S", text.head[start:])
    layout, entries = Layout(line + 1), 0
    if has_values and b"pattern" not in banner and not values.ignored:
        layout, values.place = Layout(line + 1, value_column=2, exact_values=values.are_loaded), "the matrix"
    with Spool() as spool:
        for rows in read_rows(text.blocks(start), layout, request.threads, allow_names=False):
            entries += rows.ends.shape[1]
            outside = ((rows.ends < 1) | (rows.ends > np.array(size)[:, None])).any(axis=0)
            if outside.any():
                row = outside.argmax()
                entry, limits = tuple(rows.ends[:, row].tolist()), " x ".join(map(str, dict.fromkeys(size)))
                raise InputError(f"line {rows.lines[row]}: the entry {entry} is outside 1 to {limits}")
            if rows.numbers and b"complex" in banner:
                imaginary = column_of(rows.block, rows.numbers.starts, " ", 3, "", values.are_loaded).values
                np.hypot(rows.numbers.values, imaginary, out=rows.numbers.values)
            rows.values(values)
            spool.add(rows.ends - 1, rows.numbers.values if rows.numbers else None)
        if entries != promised:
            raise InputError(
                f"line {line}: the header promises {promised:,} entries and the file holds {entries:,}"
                + (", so it is truncated" if entries < promised else "")
            )
        is_mirrored, is_directed = (
            bool({b"symmetric", _SKEW, b"hermitian"} & set(banner)),
            b"general" in banner,
        )
        may_cancel = values.low < 0 and (_SKEW in banner or not _is_sorted(spool))
        if entries and (may_cancel or (is_mirrored and request.two_mode)):
            matrix = _whole_matrix(spool, size, is_mirrored * (-1 if _SKEW in banner else 1))
            return from_sparse(matrix, 1, request, is_directed)
        ids, column_ids = np.arange(1, size[0] + 1), np.arange(1, size[1] + 1) if request.two_mode else None
        return build(Stream(spool.chunks, ids, "matrix", True, column_ids, is_directed=is_directed), request)


def _is_sorted(spool: Spool) -> bool:
    """By columns or by rows, and without a repeat, as nearly every file is."""
    places = (
        np.hstack([ends[side].astype(np.int64) << 32 | ends[1 - side] for ends, _ in spool])
        for side in (1, 0)
    )
    return any((keys[1:] > keys[:-1]).all() for keys in places)


def _whole_matrix(spool: Spool, size: tuple[int, int], mirror_sign: int) -> Any:
    """Entries may cancel, or stand for their mirror images too, and so are left to SciPy."""
    import scipy.sparse

    ends = np.hstack([ends for ends, _ in spool])
    numbers = np.hstack([np.ones(part.shape[1]) if held is None else held for part, held in spool])
    if mirror_sign:
        apart = ends[0] != ends[1]
        ends, numbers = np.hstack([ends, ends[::-1, apart]]), np.append(numbers, mirror_sign * numbers[apart])
    return scipy.sparse.coo_array((numbers, ends), size)


def _read_sizes(text: Text, request: Request) -> tuple[int, int, tuple[int, int], int]:
    """The number of the size line, where the entries start, the shape, and the entries."""
    for line, _, end, content in text.lines():
        if content.lstrip()[:1] in ("", "%", "#"):
            continue
        if not re.fullmatch(r"\s*\d{1,30}\s+\d{1,30}\s+\d{1,30}\s*", content):
            raise InputError(
                f"line {line}: expected a matrix's rows, columns and entries, not {excerpt(content)}; "
                "for an edge list, use --format edges"
            )
        rows, columns, entries = map(int, content.split())
        if rows != columns and not request.two_mode:
            raise InputError(f"line {line}: {rectangular(rows, columns)}")
        require_declared(max(rows, columns), entries, line, are_named=bool(request.two_mode))
        return line, end, (rows, columns), entries
    raise InputError("the file ends before the line with the matrix's size")
