"""Labels in the vertex order of another library's graph."""

from typing import Any

import numpy as np

from scancore.api.interop import vertex_labels
from scancore.support.errors import InputError


def membership(ids: np.ndarray, labels: np.ndarray, graph: Any) -> list[int]:
    """`labels` goes with `ids`, and is negative for a vertex in no group."""
    position = {vertex: index for index, vertex in enumerate(ids.tolist())}
    as_text = {str(vertex): index for vertex, index in position.items()}  # a file's 7 is NetworkX's "7"
    vertices = vertex_labels(graph)
    positions = [position.get(vertex, as_text.get(str(vertex), -1)) for vertex in vertices]
    if -1 in positions:
        raise InputError(
            f"the vertex {vertices[positions.index(-1)]!r} is not in the graph that was clustered"
        )
    own = labels[positions].astype(np.int64)
    own[own < 0] = len(ids) + np.arange(np.count_nonzero(own < 0))
    return np.unique(own, return_inverse=True)[1].tolist()
