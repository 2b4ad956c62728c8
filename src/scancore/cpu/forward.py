"""What the two published CPU kernels share: each edge is counted once, at its smaller end."""

from collections.abc import Callable

import numpy as np

from scancore.graph.csr import Graph
from scancore.kernel.contract import KernelRun, Options
from scancore.kernel.rank import NOT_OWNED, rows_of
from scancore.support.memory import require_memory
from scancore.support.parallel import row_ranges, run_pieces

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
