"""Read the rows of `u v common` that a program wrote."""

import io
import re
import warnings
from pathlib import Path

import numpy as np

from scancore.bench.job import Job
from scancore.bench.verifier import common_neighbours, edge_name, wrong
from scancore.graph.csr import Graph
from scancore.support.errors import ScancoreError

_SEPARATORS = str.maketrans(",;%", "  #")
_LINES_ABOVE_THE_ROWS = re.compile(r"(?:[ \t]*(?:[^\d\s+-].*)?\n)*")
_MISSING = -1


def read_counts(path: Path, graph: Graph, job: Job, numbered_from: int) -> np.ndarray:
    """Counts aligned with graph.neighbours. An edge may have one row, or one for each direction."""
    rows = _rows(path)
    (u, v), given = rows[:, :2].T - numbered_from, rows[:, 2]
    size = graph.vertices
    # The rows of the CSR are sorted, so these keys are too. The last one catches what is no edge.
    keys = np.append(
        np.repeat(np.arange(size), graph.degrees) * size + graph.neighbours, np.iinfo(np.int64).max
    )
    slots = np.searchsorted(keys, u * size + v)
    if (stray := (np.minimum(u, v) < 0) | (np.maximum(u, v) >= size) | (keys[slots] != u * size + v)).any():
        pair = tuple(rows[stray.argmax(), :2].tolist())
        raise wrong(job, f"it gives a count for {pair}, which is no edge when numbered from {numbered_from}")
    counts = np.full(len(graph.neighbours), _MISSING, np.int32)
    counts[np.searchsorted(keys, v * size + u)] = given
    counts[slots] = given
    if (odd := (counts[slots] != given) | (given < 0)).any():
        slot = int(slots[odd.argmax()])
        true = common_neighbours(graph, slot)
        said = next(count for count in given[slots == slot] if count != true)
        raise wrong(
            job, f"for {edge_name(graph, slot)}, it counts {said} common neighbours, and there are {true}"
        )
    if (missing := counts == _MISSING).any():
        slot = int(missing.argmax())
        true = common_neighbours(graph, slot)
        raise wrong(job, f"for {edge_name(graph, slot)}, it gives no count, and the right count is {true}")
    return counts


def _rows(path: Path) -> np.ndarray:
    if not path.is_file():
        raise ScancoreError("it wrote nothing to {output}")
    text = path.read_text("utf-8-sig", errors="replace").translate(_SEPARATORS)
    try:
        with warnings.catch_warnings(action="ignore"):  # a graph may have no edges
            rows = np.loadtxt(io.StringIO(_LINES_ABOVE_THE_ROWS.sub("", text, count=1)), ndmin=2)
    except ValueError as error:
        raise ScancoreError(f"its {{output}} does not hold rows of `u v common`: {error}") from None
    if rows.size and (rows.shape[1] != 3 or not (np.abs(rows) <= 2**31).all() or (rows % 1).any()):
        raise ScancoreError("its {output} does not hold rows of three whole numbers, `u v common`")
    return rows.reshape(-1, 3).astype(np.int64)
