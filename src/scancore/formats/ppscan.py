"""The folder that pSCAN and ppSCAN read, all in little-endian 32-bit integers.

b_degree.bin holds 4, the vertices, twice the edges, and the degrees; b_adj.bin holds the rows end to end.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from scancore.formats.folders import DEGREES, NEIGHBOURS
from scancore.formats.request import Request
from scancore.formats.stream import from_ends
from scancore.graph.build import Arcs, arcs_of_rows, require_vertices
from scancore.graph.csr import Graph
from scancore.support.errors import InputError
from scancore.support.files import atomic_output, outputs_together
from scancore.support.parallel import row_ranges

_WORD = np.dtype("<u4")


def read(path: Path, request: Request) -> Graph:
    folder = path if path.is_dir() else path.parent
    for name in (DEGREES, NEIGHBOURS):
        if not (folder / name).is_file():
            raise InputError(f"a folder is read as a ppSCAN graph, and this has no {name}")
    header = np.fromfile(folder / DEGREES, _WORD, 3).tolist()
    if len(header) < 3 or header[0] != 4:
        raise InputError(
            f"{DEGREES} is truncated or corrupt: it must start with 4, the vertices and the entries"
        )
    _, vertices, entries = header
    for name, promised in ((DEGREES, 12 + 4 * vertices), (NEIGHBOURS, 4 * entries)):
        if (size := (folder / name).stat().st_size) != promised:
            raise InputError(
                f"{name} is truncated or corrupt: the header promises {promised:,} bytes, not {size:,}"
            )
    require_vertices(vertices)
    degrees = np.fromfile(folder / DEGREES, _WORD, offset=12)
    if (total := int(degrees.sum())) != entries:
        raise InputError(f"{DEGREES} is corrupt: its degrees add up to {total:,}, not {entries:,}")
    pieces = row_ranges(np.append(0, np.cumsum(degrees, dtype=np.int64)), 1)

    def arcs() -> Iterator[Arcs]:
        with (folder / NEIGHBOURS).open("rb") as file:
            for first, last in pieces:
                neighbours = np.frombuffer(file.read(4 * int(degrees[first:last].sum())), _WORD)
                if neighbours.max(initial=0) >= vertices:
                    raise InputError(
                        f"{NEIGHBOURS} is corrupt: it names vertex {neighbours.max()} of {vertices}"
                    )
                yield arcs_of_rows(first, degrees[first:last], neighbours)

    graph = from_ends(arcs, None, np.arange(vertices), request)
    if 2 * graph.edges > entries - graph.notes["loops_dropped"]:
        raise InputError(f"{NEIGHBOURS} is corrupt: some edges stand in the row of only one of their ends")
    graph.notes["repeats_dropped"] -= graph.edges  # the format lists every edge twice
    return graph


def write(graph: Graph, folder: str | Path) -> Path:
    """Vertices are numbered from 0 in the graph's order. Other files in an existing folder stay.

    Returns the folder, which has a scratch name if it is new, until the outputs take their places.
    """
    if len(graph.neighbours) >= 2**32:
        raise InputError(f"a ppSCAN folder holds fewer than 2^31 edges, and the graph has {graph.edges:,}")
    folder = Path(folder)
    header = np.array([4, graph.vertices, len(graph.neighbours)])
    with outputs_together():
        if not folder.is_dir():
            with atomic_output(folder) as folder:
                folder.mkdir()
        for name, arrays in ((DEGREES, [header, graph.degrees]), (NEIGHBOURS, [graph.neighbours])):
            with atomic_output(folder / name) as scratch, scratch.open("wb") as file:
                file.writelines(array.astype(_WORD, copy=False).data for array in arrays)
    return folder
