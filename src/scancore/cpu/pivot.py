"""cpu-pivot: the end of an edge with more neighbours marks them, and the other end's are looked up.

There are two layouts. Oriented lists (`pivot_lists`) suit most graphs. Rows packed into words
(`pivot_words`) suit those whose neighbours have nearby ids. A sample of the edges picks one.
"""

import numpy as np

from scancore.cpu.orientation import orient
from scancore.cpu.pivot_lists import TALLY_LIMIT, Scratch, count_pivots
from scancore.cpu.pivot_words import count_by_words, packs_well
from scancore.cpu.symmetry import symmetrise
from scancore.graph.csr import Graph
from scancore.kernel.contract import NOT_OWNED, KernelRun, Options
from scancore.kernel.rule import CoreRule
from scancore.support.intrinsics import unchecked
from scancore.support.jit import jit
from scancore.support.memory import require_memory
from scancore.support.parallel import over_rows, row_ranges, run_pieces

_VERTEX_BYTES = 16  # ranks, spans and list headers
_VERTEX_BYTES_PER_THREAD = 5
_VISIT_COST = 40  # of fetching a list, in list elements


def count(graph: Graph, options: Options, rule: CoreRule | None) -> KernelRun:
    entries = len(graph.share(options.rows).neighbours)
    tables = (_VERTEX_BYTES + options.threads * _VERTEX_BYTES_PER_THREAD) * graph.vertices
    require_memory(4 * entries + 4 * graph.edges + tables, "counting")
    if options.rows is None and packs_well(graph):
        return KernelRun(count_by_words(graph, options.threads), details={"layout": "words"})
    return KernelRun(
        count_by_lists(graph, options), mirrored=options.rows is None, details={"layout": "lists"}
    )


def count_by_lists(graph: Graph, options: Options) -> np.ndarray:
    counts = np.empty(len(graph.share(options.rows).neighbours), np.int32)
    nonzero = _count_owned(graph, options, counts)
    if options.rows is None:
        symmetrise(graph, counts, nonzero, options.threads)
    return counts


def _count_owned(graph: Graph, options: Options, counts: np.ndarray) -> int:
    share, threads = graph.share(options.rows), options.threads
    orientation, largest_degree = orient(graph, options, counts)
    hubs = np.count_nonzero(graph.degrees >= TALLY_LIMIT) if largest_degree >= TALLY_LIMIT else 0
    scratches = [Scratch.allocate(graph.vertices, largest_degree, hubs) for _ in range(threads)]
    unowned = 0 if options.rows is None else NOT_OWNED

    def count_piece(worker: int, rows: tuple[int, int]) -> int:
        return count_pivots(*rows, share, counts, unowned, orientation, scratches[worker])

    return sum(run_pieces(count_piece, row_ranges(graph.offsets, threads, share.rows), threads, "Counting"))


def row_costs(graph: Graph, threads: int, rows: tuple[int, int] | None = None) -> np.ndarray:
    """An estimate of the work at each of `rows`, for sharing rows out."""
    share = graph.share(rows)
    costs = np.empty(share.last - share.first, np.int64)
    arguments = (graph.offsets, graph.neighbours, graph.degrees.astype(np.uint32), costs, share.first)
    over_rows(_estimate_costs, graph.offsets, threads, *arguments, rows=share.rows)
    return costs


@jit
def _estimate_costs(
    first: int,
    last: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    degrees: np.ndarray,
    costs: np.ndarray,
    first_cost: int,
) -> None:
    for pivot in range(first, last):
        cost, degree = 1, np.int64(degrees[pivot])
        for slot in range(offsets[pivot], offsets[pivot + 1]):
            other = np.int64(unchecked(degrees)[unchecked(neighbours)[slot]])
            # An oriented list holds up to half of a short row, and ever less of a long one.
            cost += _VISIT_COST // 2 + (other <= degree) * (_VISIT_COST + min(other // 2, 64 + other // 16))
        costs[pivot - first_cost] = cost
