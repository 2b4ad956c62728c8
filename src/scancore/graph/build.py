"""From arcs to a Graph: symmetrised, sorted, and without loops or repeats.

Each arc is first stored once, in the row of its smaller end. That upper half is cleaned and then
mirrored from the last row back while it shrinks, so the peak is about the finished CSR, even when
the input lists every edge in both directions.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np

from scancore.graph.csr import MAX_VERTICES, Graph, read_only
from scancore.graph.numbering import number_ids
from scancore.graph.scatter import count_rows, fill_rows, sort_rows
from scancore.support.errors import InputError
from scancore.support.memory import require_memory
from scancore.support.parallel import map_ahead, row_ranges, run_pieces, thread_count
from scancore.support.progress import progress

Arcs = tuple[np.ndarray, ...]  # the sources, the targets and, where that is said, the weights
Chunks = Callable[[], Iterable[Arcs]]

_CHUNK = 1 << 20
_SMALLEST_SHARED_CHUNK = 1 << 16
_MOST_WORKERS = 8  # each reads every arc, so more would gain nothing
_BYTES_PER_VERTEX = 20


def from_arcs(
    sources: np.ndarray, targets: np.ndarray, ids: np.ndarray | None = None, threads: int | None = None
) -> Graph:
    """The arcs' ends are integer ids, or positions in the ascending `ids` if those are given."""
    if ids is not None:
        return from_arc_chunks(lambda: [(sources, targets)], ids, threads)
    ids, chunks = numbered_arcs(sources, targets, thread_count(threads))
    return from_arc_chunks(chunks, ids, threads)


def numbered_arcs(sources: np.ndarray, targets: np.ndarray, threads: int) -> tuple[np.ndarray, Chunks]:
    """The ascending ids among these integer ends, and the arcs as positions in them."""
    ids, positions = number_ids(lambda: chain.from_iterable(cut([(sources, targets)])))
    return ids, lambda: map_ahead(
        lambda arcs: tuple(map(positions, arcs)), cut([(sources, targets)]), threads
    )


def from_arc_chunks(chunks: Chunks, ids: np.ndarray, threads: int | None = None) -> Graph:
    """Build without holding the arcs. `chunks()` is called twice and must yield the same arcs each
    time, as pairs (sources, targets) of positions in the ascending `ids`."""
    threads, vertices = thread_count(threads), len(ids)
    require_vertices(vertices)
    offsets = np.zeros(vertices + 1, np.int64)
    arcs = unplaced = 0  # the latter sums rows, as a cheap check that both passes saw the same
    with progress("Counting arcs", None) as advance:
        for low, high in _ordered(chunks(), vertices):
            _share(count_rows, low, high, threads, offsets)
            arcs += len(low)
            unplaced += int(low.sum()) + len(low)
            advance(len(low))
    kept = int(np.cumsum(offsets, out=offsets)[-1])

    require_memory(4 * kept + 4 * vertices, f"a graph of {kept:,} arcs")
    upper = np.zeros(kept, np.uint32)
    with progress("Placing arcs", arcs) as advance:
        for low, high in _ordered(chunks(), vertices):
            if not all(_share(fill_rows, low, high, threads, offsets, upper)):
                unplaced = -1
                break
            unplaced -= int(low.sum()) + len(low)
            advance(len(low))
    if unplaced or offsets[0]:
        raise InputError("the arcs changed while the graph was being built")

    _clean_rows(offsets, upper, threads)
    notes = {"loops_dropped": arcs - kept, "repeats_dropped": kept - len(upper)}
    return Graph(*_mirror(offsets, upper, threads), ids, notes=notes, trusted=True)


def arcs_of_rows(first: int, degrees: np.ndarray, neighbours: np.ndarray) -> Arcs:
    """The arcs of consecutive rows, of which the first is that of vertex `first`."""
    return np.repeat(np.arange(first, first + len(degrees), dtype=np.uint32), degrees), neighbours


def check_vertex_limit(vertices: int) -> None:
    if vertices > MAX_VERTICES:
        raise InputError(f"{vertices:,} vertices are more than the limit of {MAX_VERTICES:,}")


def require_vertices(vertices: int) -> None:
    """Refuse a vertex count before anything of that size is allocated."""
    check_vertex_limit(vertices)
    require_memory(_BYTES_PER_VERTEX * vertices, f"a graph of {vertices:,} vertices")


def cut(chunks: Iterable[Arcs]) -> Iterator[Arcs]:
    for sources, targets in chunks:
        for start in range(0, len(sources), _CHUNK):
            yield sources[start : start + _CHUNK], targets[start : start + _CHUNK]


def _ordered(chunks: Iterable[Arcs], vertices: int) -> Iterator[Arcs]:
    """The smaller and the larger ends, checked, since compiled code will index with them.

    Small chunks are joined, to be worth sharing among threads. Each batch overwrites the one before.
    """
    low, high = np.empty((2, 2 * _CHUNK), np.uint32)
    size = 0
    for sources, targets in cut(chunks):
        for ends in (sources, targets):
            if ends.max() >= vertices or (ends.dtype.kind != "u" and ends.min() < 0):
                raise InputError(f"an arc ends outside the {vertices:,} vertices")
        start, size = size, size + len(sources)
        np.minimum(sources, targets, out=low[start:size], casting="unsafe")
        np.maximum(sources, targets, out=high[start:size], casting="unsafe")
        if size >= _CHUNK:
            yield low[:size], high[:size]
            size = 0
    if size:
        yield low[:size], high[:size]


def _share(routine: Any, rows: np.ndarray, values: np.ndarray, threads: int, *tables: np.ndarray) -> list:
    workers = min(threads, _MOST_WORKERS) if len(rows) >= _SMALLEST_SHARED_CHUNK else 1
    arguments = (workers, read_only(rows, np.uint32), read_only(values, np.uint32), *tables)
    return run_pieces(lambda _, worker: routine(worker, *arguments), range(workers), workers)


def _clean_rows(offsets: np.ndarray, entries: np.ndarray, threads: int) -> None:
    """Sort the rows and drop their repeats in place, and give the spare memory back."""
    sizes = np.empty(len(offsets) - 1, np.uint32)

    def clean(_: int, rows: tuple[int, int]) -> slice:
        bounds = offsets[rows[0] : rows[1] + 1]
        scratch = np.empty(np.diff(bounds).max(), np.uint32)
        end = sort_rows(bounds, entries, len(sizes).bit_length(), scratch, sizes[slice(*rows)])
        return slice(int(bounds[0]), end)

    end = 0
    for piece in run_pieces(clean, row_ranges(offsets, threads), threads, "Sorting rows"):
        start, end = end, end + piece.stop - piece.start
        if start != piece.start:
            entries[start:end] = entries[piece]
    entries.resize(end, refcheck=False)
    offsets[1:] = sizes
    np.cumsum(offsets, out=offsets)


def _mirror(upper_offsets: np.ndarray, upper: np.ndarray, threads: int) -> tuple[np.ndarray, np.ndarray]:
    """The symmetric CSR of an upper half, which is used up."""
    edges, pieces = len(upper), row_ranges(upper_offsets, 1)
    require_memory(4 * edges + upper_offsets.nbytes, f"a graph of {edges:,} edges")

    def arcs_of(first: int, last: int) -> Arcs:
        bounds = upper_offsets[first : last + 1]
        return arcs_of_rows(first, np.diff(bounds), upper[bounds[0] : bounds[-1]])

    offsets = np.zeros_like(upper_offsets)
    neighbours = np.empty(2 * edges, np.uint32)
    with progress("Mirroring edges", 2 * len(pieces)) as advance:
        for piece in pieces:
            low, high = arcs_of(*piece)
            _share(count_rows, high, low, threads, offsets)
            advance(1)
        np.cumsum(offsets, out=offsets)
        offsets[:-1] += upper_offsets[1:]
        offsets[-1] += edges
        for first, last in reversed(pieces):
            low, high = arcs_of(first, last)
            _share(fill_rows, low, high, threads, offsets, neighbours)
            _share(fill_rows, high, low, threads, offsets, neighbours)
            upper.resize(upper_offsets[first], refcheck=False)
            advance(1)
    return offsets, neighbours
