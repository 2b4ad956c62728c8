"""Matrix Market coordinate files. The banner may be short or missing."""

import re
from typing import Any

import numpy as np

from scancore.formats.arrays import from_sparse
from scancore.formats.declared import rectangular, require_declared
from scancore.formats.kinds import miscounted
from scancore.formats.parser import Text
from scancore.formats.parser.rows import Layout, read_rows
from scancore.formats.request import Request
from scancore.formats.stream import Stream, build
from scancore.graph.csr import Graph
from scancore.graph.spool import Spool
from scancore.support.errors import InputError

_MIRROR_SIGNS = {b"symmetric": 1, b"hermitian": 1, b"skew-symmetric": -1}
_SIZES = r"(\d{1,30})\s+(\d{1,30})\s+(\d{1,30})"
_BANNER = re.compile(rb"\s*%+ *MatrixMarket([^\r\n]*)", re.IGNORECASE)


def read(text: Text, request: Request) -> Graph:
    banner = match[1].lower().split() if (match := _BANNER.match(text.head)) else []
    if b"array" in banner or b"vector" in banner:
        raise InputError("line 1: this is a dense array or a vector; save the matrix in coordinate format")
    line, start, sizes = text.header("%#", _SIZES, "a matrix's rows, columns and entries")
    *size, promised = map(int, sizes.groups())
    if size[0] != size[1] and not request.two_mode:
        raise InputError(f"line {line}: {rectangular(*size)}")
    require_declared(max(size), promised, line, are_named=bool(request.two_mode))
    text.require_room_for(promised)
    values, has_values = request.values, re.match(rb"(\s*%.*)*\s*\d+[ \t]+\d+[ \t]+\S", text.head[start:])
    column = None
    if has_values and b"pattern" not in banner and not values.ignored:
        column, values.place = 2, "the matrix"
    layout = Layout(line + 1, column, is_complex=b"complex" in banner)
    with Spool() as spool:
        for rows in read_rows(text.blocks(start), layout, request, allow_names=False):
            outside = ((rows.ends < 1) | (rows.ends > np.array(size)[:, None])).any(axis=0)
            if outside.any():
                row = outside.argmax()
                entry, limits = tuple(rows.ends[:, row].tolist()), " x ".join(map(str, dict.fromkeys(size)))
                raise InputError(f"line {rows.lines[row]}: the entry {entry} is outside 1 to {limits}")
            spool.add(rows.ends - 1, rows.numbers)
        if spool.arcs != promised:
            raise InputError(f"line {line}: {miscounted(promised, spool.arcs, 'entries')}")
        mirror_sign = next((_MIRROR_SIGNS[word] for word in banner if word in _MIRROR_SIGNS), 0)
        is_directed = b"general" in banner
        may_cancel = values.low < 0 and (mirror_sign < 0 or not _is_sorted(spool))
        if promised and (may_cancel or (mirror_sign and request.two_mode)):
            return from_sparse(_whole_matrix(spool, size, mirror_sign), request, 1, is_directed)
        numbers = np.arange(1, max(size) + 1)
        ids, column_ids = numbers[: size[0]], numbers[: size[1]]
        return build(Stream(spool.chunks, ids, "matrix", True, column_ids, is_directed=is_directed), request)


def _is_sorted(spool: Spool) -> bool:
    """By columns or by rows, and without a repeat, as nearly every file is."""
    places = (
        np.hstack([ends[side].astype(np.int64) << 32 | ends[1 - side] for ends, _ in spool])
        for side in (1, 0)
    )
    return any((keys[1:] > keys[:-1]).all() for keys in places)


def _whole_matrix(spool: Spool, size: list[int], mirror_sign: int) -> Any:
    """Entries may cancel, or stand for their mirror images too, and so are left to SciPy."""
    import scipy.sparse

    ends = np.hstack([ends for ends, _ in spool])
    numbers = np.hstack([np.ones(part.shape[1]) if held is None else held for part, held in spool])
    if mirror_sign:
        apart = ends[0] != ends[1]
        ends, numbers = np.hstack([ends, ends[::-1, apart]]), np.append(numbers, mirror_sign * numbers[apart])
    return scipy.sparse.coo_array((numbers, ends), tuple(size))
