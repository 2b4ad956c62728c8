"""The AdjacencyGraph of Ligra and GBBS: the two sizes, the offsets, the targets, and perhaps weights."""

import io
import re

import numpy as np

from scancore.formats.compression import naming_damage
from scancore.formats.kinds import miscounted
from scancore.formats.parser import LONGEST_LIST, Text
from scancore.formats.request import Request
from scancore.formats.stream import from_ends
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
    text.require_room_for(arcs)
    offsets, seen, promised = np.zeros(vertices), 0, vertices + arcs * (2 if header[1] else 1)
    weights, loads_weights = [np.empty(0)], header[1] and request.values.are_loaded
    with Spool() as spool:
        for block in filter(bytes.strip, text.blocks(header.end(), LONGEST_LIST)):
            with naming_damage("Ligra"):
                numbers = np.loadtxt(io.BytesIO(block.translate(_TO_LINES)), ndmin=1, comments=None)
            starts, targets, last = np.split(
                numbers, np.clip([vertices - seen, vertices + arcs - seen], 0, None)
            )
            offsets[seen : seen + len(starts)] = starts
            if len(targets):
                if not spool.arcs and (
                    offsets[:1].any() or not _are_whole(np.diff(offsets, append=arcs), arcs)
                ):
                    raise InputError(
                        f"the offsets must be whole numbers that rise from 0 to at most {arcs:,}"
                    )
                if not _are_whole(targets, vertices - 1):
                    raise InputError(f"a target is no whole number from 0 to {vertices - 1}")
                sources = offsets.searchsorted(spool.arcs + np.arange(len(targets)), "right") - 1
                spool.add(np.stack([sources, targets]).astype(np.uint32))
            weights += [last] if loads_weights else []
            seen += len(numbers)
        if seen != promised:
            raise InputError(miscounted(promised, seen, "numbers"))
        cells = np.concatenate(weights) if loads_weights else None
        return from_ends(spool.chunks, cells, np.arange(vertices), request, "the file")


def _are_whole(numbers: np.ndarray, most: int) -> bool:
    return np.array_equal(numbers, np.floor(numbers).clip(0, most))
