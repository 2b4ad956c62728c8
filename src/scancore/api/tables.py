"""Results as columns, in the order of the input's ids whatever the order inside."""

from collections.abc import Iterator

import numpy as np

from scancore.graph.csr import Graph
from scancore.support.parallel import row_ranges

Batch = dict[str, np.ndarray]


def in_id_order(graph: Graph, values: np.ndarray) -> np.ndarray:
    """A value for each vertex, rearranged to go with `graph.ids`."""
    if graph.id_index is None:
        return values
    arranged = np.empty_like(values)
    arranged[graph.id_index] = values
    return arranged


def edge_slots(graph: Graph) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Each edge once, by its smaller and then its larger id: batches of both ends' positions in `ids`,
    and of the entries of `neighbours` that they come from."""
    starts, degrees = in_id_order(graph, graph.offsets[:-1]), in_id_order(graph, graph.degrees)
    offsets = np.concatenate([[0], np.cumsum(degrees)])
    for first, last in row_ranges(offsets, 1) or [(0, 0)]:
        smaller = np.repeat(np.arange(first, last, dtype=np.uint32), degrees[first:last])
        if graph.id_index is None:
            larger = graph.neighbours[offsets[first] : offsets[last]]
            kept = np.flatnonzero(smaller < larger)
            yield smaller[kept], larger[kept], kept + offsets[first]
            continue
        shifts = np.repeat(starts[first:last] - offsets[first:last], degrees[first:last])
        slots = np.arange(offsets[first], offsets[last]) + shifts
        larger = graph.id_index[graph.neighbours[slots]]
        kept = np.flatnonzero(smaller < larger)
        kept = kept[np.argsort(smaller[kept].astype(np.int64) << 32 | larger[kept])]
        yield smaller[kept], larger[kept], slots[kept]
