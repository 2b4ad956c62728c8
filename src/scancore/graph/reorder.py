"""Relabel a graph's vertices. Its ids follow them, so results do not change."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from scancore.graph.csr import Graph
from scancore.graph.scatter import sort_rows
from scancore.graph.weights import each_edge, with_weights
from scancore.support.errors import InputError
from scancore.support.jit import jit, prefetch
from scancore.support.memory import require_memory
from scancore.support.parallel import row_ranges, run_pieces, thread_count
from scancore.support.progress import progress

ORDERS = ("original", "rev_deg", "random")
SPILL_BYTES = 1 << 28

_BYTES_PER_VERTEX = 20
_PIECES_PER_BATCH = 32
_ROWS_AHEAD = 8


def reorder(
    graph: Graph, order: str, threads: int | None = None, spill_folder: str | Path | None = None
) -> Graph:
    """`rev_deg` is by descending degree, ties by ascending old number; `random` is always the same shuffle.

    With `spill_folder`, a large result is mapped from a nameless file there instead of held in memory.
    Drop the old graph before using the new one, and the two are never resident together.
    """
    if order not in ORDERS:
        raise InputError(f"unknown order {order!r}; choose one of {', '.join(ORDERS)}")
    if order == "original":
        return graph
    if graph.neighbours.nbytes < SPILL_BYTES:
        spill_folder = None
    held = _BYTES_PER_VERTEX * graph.vertices + (0 if spill_folder else graph.neighbours.nbytes)
    require_memory(held, f"reordering {graph.edges:,} edges")

    old_of_new = _old_numbers(graph, order)
    new_of_old, offsets, ids = np.empty_like(old_of_new), np.zeros_like(graph.offsets), graph.ids
    _place_rows(old_of_new, graph.offsets, new_of_old, offsets)
    if spill_folder is None:
        neighbours = np.empty_like(graph.neighbours)
        for _ in _fill_batches(graph, old_of_new, new_of_old, offsets, thread_count(threads), neighbours):
            pass
    else:
        batches = _fill_batches(graph, old_of_new, new_of_old, offsets, thread_count(threads))
        neighbours = _spill(batches, graph.neighbours.dtype, spill_folder)
        if ids.dtype.kind in "iu":  # a view of them would keep the whole of the old store mapped
            ids = _spill([ids], ids.dtype, spill_folder)
    id_index = old_of_new if graph.id_index is None else graph.id_index[old_of_new]
    ordered = Graph(offsets, neighbours, ids, id_index, dict(graph.notes), trusted=True)
    return _with_the_rest(graph, ordered, new_of_old, thread_count(threads))


def _with_the_rest(old: Graph, new: Graph, new_of_old: np.ndarray, threads: int) -> Graph:
    new = new.but(inputs=old.inputs, attributes=old.attributes)
    return new if old.weights is None else with_weights(new, each_edge(old, new_of_old), np.add, threads)


def _old_numbers(graph: Graph, order: str) -> np.ndarray:
    if order == "random":
        return np.random.default_rng(0).permutation(graph.vertices).astype(np.uint32)
    degrees = graph.degrees
    keys = np.subtract(degrees.max(initial=0), degrees, out=degrees)
    keys <<= 32
    keys |= np.arange(graph.vertices, dtype=np.uint32)
    keys.sort()
    return keys.astype(np.uint32)


def _fill_batches(
    graph: Graph,
    old_of_new: np.ndarray,
    new_of_old: np.ndarray,
    offsets: np.ndarray,
    threads: int,
    whole: np.ndarray | None = None,
) -> Iterator[np.ndarray]:
    """The new rows, end to end, in batches: slices of `whole`, or else arrays of their own."""

    def fill(_: int, piece: tuple[np.ndarray, np.ndarray, np.ndarray]) -> None:
        old_rows, bounds, entries = piece
        _gather_rows(old_rows, graph.offsets, graph.neighbours, new_of_old, entries[bounds[0] : bounds[-1]])
        scratch, sizes = np.empty(np.diff(bounds).max(), np.uint32), np.empty(len(old_rows), np.uint32)
        sort_rows(bounds, entries, graph.vertices.bit_length(), scratch, sizes)

    ranges = row_ranges(offsets, threads)
    with progress("Reordering", len(ranges)) as advance:
        for at in range(0, len(ranges), _PIECES_PER_BATCH):
            batch = ranges[at : at + _PIECES_PER_BATCH]
            start, end = offsets[batch[0][0]], offsets[batch[-1][1]]
            entries = np.empty(end - start, np.uint32) if whole is None else whole[start:end]
            pieces = [
                (old_of_new[first:last], offsets[first : last + 1] - start, entries) for first, last in batch
            ]
            run_pieces(fill, pieces, threads)
            yield entries
            advance(len(batch))


def _spill(batches: Iterable[np.ndarray], dtype: np.dtype, folder: str | Path) -> np.ndarray:
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.writelines(np.ascontiguousarray(batch).data for batch in batches)
            file.flush()
            return np.memmap(file, dtype, "r").view(np.ndarray)
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror}") from error


@jit
def _place_rows(
    old_of_new: np.ndarray, old_offsets: np.ndarray, new_of_old: np.ndarray, offsets: np.ndarray
) -> None:
    """Compiled, because numpy's temporaries would outweigh a sparse graph's rows."""
    for new, old in enumerate(old_of_new):
        new_of_old[old] = new
        offsets[new + 1] = offsets[new] + old_offsets[old + 1] - old_offsets[old]


@jit
def _gather_rows(
    old_rows: np.ndarray,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    new_of_old: np.ndarray,
    entries: np.ndarray,
) -> None:
    end = 0
    for index, old in enumerate(old_rows):
        prefetch(offsets, old_rows[min(index + 2 * _ROWS_AHEAD, len(old_rows) - 1)])
        prefetch(neighbours, offsets[old_rows[min(index + _ROWS_AHEAD, len(old_rows) - 1)]])
        for neighbour in neighbours[offsets[old] : offsets[old + 1]]:
            entries[end] = neighbour
            end += 1
    # In a loop of its own, so that many of its cache misses are in flight at once.
    for slot in range(end):
        entries[slot] = new_of_old[entries[slot]]


def by_ids(graph: Graph, threads: int, counts: np.ndarray | None = None) -> tuple[Graph, Any]:
    """The graph in the order of its ids, and its counts to match. Ties and sums then depend on no order."""
    if graph.id_index is None:
        return graph, counts
    import scipy.sparse

    require_memory(4 * graph.neighbours.nbytes, f"reordering {graph.edges:,} edges")
    values = np.ones(len(graph.neighbours), bool) if counts is None else counts
    renamed = graph.id_index[graph.neighbours].view(np.int32)
    old_of_new = np.argsort(graph.id_index)
    matrix = scipy.sparse.csr_array((values, renamed, graph.offsets), (graph.vertices,) * 2)[old_of_new]
    matrix.sort_indices()
    ordered = Graph(matrix.indptr, matrix.indices, graph.ids, notes=graph.notes, trusted=True)
    return _with_the_rest(graph, ordered, graph.id_index, threads), None if counts is None else matrix.data
