"""Give a finished graph its weights, and drop its light edges."""

from collections.abc import Iterable, Iterator

import numpy as np

from scancore.graph.build import Arcs, arcs_of_rows
from scancore.graph.csr import Graph, read_only
from scancore.support.jit import jit, prefetch
from scancore.support.memory import require_memory
from scancore.support.parallel import map_ahead, row_ranges

_AHEAD = 16


def with_weights(graph: Graph, arcs: Iterable[Arcs], combine: np.ufunc, threads: int) -> Graph:
    """Repeats of an arc are combined, and an edge takes the greater of its two directions.

    Every arc has a weight, and must be an edge of the graph or a loop. A NaN adds nothing.
    """
    require_memory(8 * len(graph.neighbours), f"the weights of {graph.edges:,} edges")
    rows, weights = (graph.offsets, graph.neighbours), np.full(len(graph.neighbours), np.nan)
    repeats, types = [], set()

    def locate(chunk: Arcs) -> tuple[np.ndarray, np.ndarray]:
        return _slots_of(*rows, read_only(chunk[0], np.uint32), read_only(chunk[1], np.uint32)), chunk[2]

    for slots, values in map_ahead(locate, arcs, threads):
        types.add(values.dtype)
        if (is_repeat := _place_first(slots, read_only(values, np.float64), weights)).any():
            repeats.append((slots[is_repeat], values[is_repeat]))
    if repeats:
        slots, values = map(np.concatenate, zip(*repeats, strict=True))
        _combine(slots, values, combine, weights)
    _mirror_greater(*rows, weights)
    # A 32-bit 0.7 is at least 0.7 only in its own precision.
    return graph.but(weights=read_only(weights, np.float32 if types == {np.dtype("f4")} else np.float64))


def own_weights(graph: Graph) -> np.ndarray:
    """For compiled code: empty if it has none."""
    weights = np.empty(0) if graph.weights is None else graph.weights
    return read_only(weights, weights.dtype.type)


def each_edge(graph: Graph, labels: np.ndarray) -> Iterator[Arcs]:
    """Each once, with the `labels` of its ends, and its weight if there are any."""
    for first, last in row_ranges(graph.offsets, 1):
        bounds = graph.offsets[first : last + 1]
        sources, targets = arcs_of_rows(first, np.diff(bounds), graph.neighbours[bounds[0] : bounds[-1]])
        forward = np.flatnonzero(sources < targets)
        ends = labels[sources[forward]], labels[targets[forward]]
        yield ends if graph.weights is None else (*ends, graph.weights[forward + bounds[0]])


def only_entries(graph: Graph, stays: np.ndarray, lasting: np.ndarray) -> Graph:
    """`stays` must be symmetric. A vertex that is left without an edge goes, unless it is lasting."""
    degrees, has_row = np.zeros(graph.vertices, np.int64), graph.degrees > 0
    degrees[has_row] = np.add.reduceat(stays, graph.offsets[:-1][has_row], dtype=np.int64)
    remains, id_remains = lasting | (degrees > 0), np.empty(graph.vertices, bool)
    id_remains[graph.id_positions()] = remains
    numbers, id_numbers = (
        np.cumsum(flags, dtype=np.uint32) - np.uint32(1) for flags in (remains, id_remains)
    )
    return Graph(
        np.append(0, np.cumsum(degrees[remains])),
        numbers[graph.neighbours[stays]],
        graph.ids[id_remains],
        None if graph.id_index is None else id_numbers[graph.id_index[remains]],
        dict(graph.notes),
        trusted=True,
        weights=None if graph.weights is None else read_only(graph.weights[stays], graph.weights.dtype.type),
        inputs=graph.inputs,
        attributes=graph.attributes,
    )


def _combine(slots: np.ndarray, values: np.ndarray, combine: np.ufunc, weights: np.ndarray) -> None:
    """In the order of their values, so that a sum's rounding does not depend on the order of the rows."""
    repeated = np.unique(slots)
    slots, values = np.append(slots, repeated), np.append(values, weights[repeated])
    order = np.lexsort((values, slots))
    with np.errstate(all="ignore"):
        weights[repeated] = combine.reduceat(values[order], np.searchsorted(slots[order], repeated))


@jit
def _slots_of(
    offsets: np.ndarray, neighbours: np.ndarray, sources: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """Where each arc stands in `neighbours`, or -1 for a loop."""
    slots, last = np.full(len(sources), -1, np.int64), len(sources) - 1
    for arc in range(len(sources)):
        prefetch(offsets, sources[min(arc + 2 * _AHEAD, last)])
        prefetch(neighbours, offsets[sources[min(arc + _AHEAD, last)]])
        if sources[arc] != targets[arc]:
            low, length = offsets[sources[arc]], offsets[sources[arc] + 1] - offsets[sources[arc]]
            while length > 1:
                low += (neighbours[low + length // 2] <= targets[arc]) * (length // 2)
                length -= length // 2
            slots[arc] = low
    return slots


@jit
def _place_first(slots: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return which arcs found their place taken."""
    is_repeat = np.zeros(len(slots), np.bool_)
    for arc, slot in enumerate(slots):
        prefetch(weights, slots[min(arc + _AHEAD, len(slots) - 1)])
        if slot >= 0 and not np.isnan(values[arc]):
            is_repeat[arc] = not np.isnan(weights[slot])
            if not is_repeat[arc]:
                weights[slot] = values[arc]
    return is_repeat


@jit
def _mirror_greater(offsets: np.ndarray, neighbours: np.ndarray, weights: np.ndarray) -> None:
    # Rows are sorted, so the walk meets each row's smaller neighbours in their order.
    unmatched = offsets[:-1].copy()
    for u in range(len(offsets) - 1):
        for slot in range(unmatched[u], offsets[u + 1]):
            mirror = unmatched[neighbours[slot]]
            weights[slot] = weights[mirror] = np.fmax(weights[slot], weights[mirror])
            unmatched[neighbours[slot]] += 1
