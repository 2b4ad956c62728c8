"""What the published kernels share: an edge is counted at its smaller end, and the count is then mirrored."""

from collections.abc import Callable

import numpy as np

from scancore.graph.csr import Graph
from scancore.kernel.contract import KernelRun, Options
from scancore.kernel.rank import NOT_OWNED, rows_of
from scancore.support.jit import inline, jit
from scancore.support.memory import require_memory
from scancore.support.parallel import over_rows, row_ranges, run_pieces

_PIECES = 16  # finer than usual: the cost of a row grows with the square of its length


def count_forward(
    graph: Graph, options: Options, count_rows: Callable[..., None], scratch_words: int = 0
) -> KernelRun:
    """Run count_rows(first, last, offsets, neighbours, counts, scratch), which fills the entries with u < v.

    The counts that it is given start at row `first`.
    """
    share, threads, offsets = graph.share(rows_of(options.mpi)), options.threads, graph.offsets
    require_memory(share.neighbours.nbytes + 4 * threads * scratch_words, "counting")
    counts = np.empty(len(share.neighbours), np.int32)
    if options.mpi:
        counts.fill(NOT_OWNED)
    scratch = np.zeros((threads, scratch_words), np.uint32)

    def count_piece(worker: int, rows: tuple[int, int]) -> None:
        piece_counts = counts[offsets[rows[0]] - share.base :]
        count_rows(*rows, offsets, graph.neighbours, piece_counts, scratch[worker])

    run_pieces(count_piece, row_ranges(offsets, _PIECES * threads, share.rows), threads, "Counting")
    return KernelRun(counts, mirrored=False)


def mirror(graph: Graph, counts: np.ndarray, threads: int) -> None:
    over_rows(_mirror_rows, graph.offsets, threads, graph.offsets, graph.neighbours, counts)


@inline
def lower_bound(values: np.ndarray, start: int, end: int, target: int) -> int:
    """The first index in [start, end) whose value is not below `target`, or `end`."""
    while start < end:
        middle = (start + end) >> 1
        below = values[np.uint64(middle)] < target
        start, end = (middle + 1, end) if below else (start, middle)
    return start


@jit
def _mirror_rows(
    first: int, last: int, offsets: np.ndarray, neighbours: np.ndarray, counts: np.ndarray
) -> None:
    for v in range(first, last):
        for slot in range(offsets[v], offsets[v + 1]):
            u = neighbours[slot]
            if u > v:
                break
            counts[slot] = counts[lower_bound(neighbours, offsets[u], offsets[u + 1], v)]
