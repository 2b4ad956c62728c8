"""The AdjacencyGraph of Ligra and GBBS: the two sizes, the offsets, the targets, and perhaps weights."""

import io
import re

import numpy as np

from scancore.formats.compression import naming_damage
from scancore.formats.parser import LONGEST_LIST, Text
from scancore.formats.request import Request
from scancore.formats.stream import Stream, build
from scancore.graph.build import require_vertices
from scancore.graph.csr import Graph
from scancore.graph.spool import Spool
from scancore.support.errors import InputError

_HEADER = re.compile(rb"\s*(Weighted)?AdjacencyGraph\s+(\d{1,18})\s+(\d{1,18})\b")
_TO_LINES = bytes.maketrans(b" \t\r", b"\n\n\n")


def read(text: Text, request: Request) -> Graph:
    if not (header := _HEADER.match(text.head)):
        raise InputError("expected AdjacencyGraph, and then the numbers of vertices and arcs")
    vertices, arcs = int(header[2]), int(header[3])
    require_vertices(vertices)
    values = request.values
    values.place, loads_weights = "the file" * bool(header[1]), values.are_loaded and not values.ignored
    text.require_room_for(arcs)
    pieces, seen, promised = [np.empty(0)], 0, vertices + arcs * (2 if header[1] else 1)
    weights = [np.empty(0)]
    with Spool() as spool:
        for block in filter(bytes.strip, text.blocks(header.end(), LONGEST_LIST)):
            with naming_damage("Ligra"):
                numbers = np.loadtxt(io.BytesIO(block.translate(_TO_LINES)), ndmin=1, comments=None)
            starts, targets, last = np.split(
                numbers, np.clip([vertices - seen, vertices + arcs - seen], 0, None)
            )
            pieces += [starts] if len(starts) else []
            if len(targets):
                pieces = [_checked_offsets(np.concatenate(pieces), arcs)] if len(pieces) > 1 else pieces
                if not ((targets >= 0) & (targets < vertices) & (targets == np.floor(targets))).all():
                    raise InputError(f"a target is no whole number from 0 to {vertices - 1}")
                sources = (
                    np.searchsorted(pieces[0], np.arange(spool.arcs, spool.arcs + len(targets)), "right") - 1
                )
                spool.add(np.stack([sources, targets]).astype(np.uint32))
            weights += [last] if loads_weights else []
            seen += len(numbers)
        if seen != promised:
            cause = ", so it is truncated" if seen < promised else ""
            raise InputError(f"the header promises {promised:,} numbers and the file holds {seen:,}{cause}")
        held = values.take(np.concatenate(weights)) if loads_weights and header[1] else None
        return build(Stream.of_batches(spool.chunks, held, np.arange(vertices)), request)


def _checked_offsets(offsets: np.ndarray, arcs: int) -> np.ndarray:
    if offsets[0] or not (np.diff(offsets, append=arcs) >= 0).all() or (offsets != np.floor(offsets)).any():
        raise InputError(f"the offsets must be whole numbers that rise from 0 to at most {arcs:,}")
    return offsets.astype(np.int64)
