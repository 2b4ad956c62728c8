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
from scancore.support.memory import require_memory
from scancore.support.parallel import row_ranges, run_pieces

_VERTEX_BYTES = 16  # ranks, spans and list headers
_VERTEX_BYTES_PER_THREAD = 5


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
    hubs = int((graph.degrees >= TALLY_LIMIT).sum()) if largest_degree >= TALLY_LIMIT else 0
    scratches = [Scratch.allocate(graph.vertices, largest_degree, hubs) for _ in range(threads)]
    unowned = 0 if options.rows is None else NOT_OWNED

    def count_piece(worker: int, rows: tuple[int, int]) -> int:
        return count_pivots(*rows, share, counts, unowned, orientation, scratches[worker])

    return sum(run_pieces(count_piece, row_ranges(graph.offsets, threads, share.rows), threads, "Counting"))
