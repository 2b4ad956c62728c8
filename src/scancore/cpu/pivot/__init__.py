"""cpu-pivot: count each edge at its end of higher degree, the pivot.

Rank the vertices by degree, and let N+(u) be the neighbours that outrank u. These lists are short even where
rows are long (`orientation`). A pivot y marks its neighbours, and scans N+(u) for each neighbour u that it
outranks:

    common(y, u) = marked vertices in N+(u) + times that u turned up in y's other scans

So every count is complete at its pivot, and threads share nothing (`lists`). A last pass copies each count to
the edge's other entry (`mirror`). Where a sample shows that neighbours have nearby ids, as in a web crawl, it
is quicker to skip the ranking and intersect whole rows packed into machine words (`words`).
"""

import numpy as np

from scancore.cpu.pivot.lists import TALLY_LIMIT, Scratch, count_pivots
from scancore.cpu.pivot.mirror import mirror_from_pivots
from scancore.cpu.pivot.orientation import orient
from scancore.cpu.pivot.words import count_by_words, packs_well
from scancore.graph.csr import Graph
from scancore.kernel.contract import KernelRun, Options
from scancore.kernel.rank import NOT_OWNED, Rank, rows_of
from scancore.kernel.rule import CoreRule
from scancore.support.memory import require_memory
from scancore.support.parallel import Rows, row_ranges, run_pieces

_VERTEX_BYTES = 16  # ranks, spans and list headers
_VERTEX_BYTES_PER_THREAD = 5


def count(graph: Graph, options: Options, rule: CoreRule | None) -> KernelRun:
    threads, mpi = options.threads, options.mpi
    tables = (_VERTEX_BYTES + threads * _VERTEX_BYTES_PER_THREAD) * graph.vertices
    require_memory(graph.share(rows_of(mpi)).neighbours.nbytes + 4 * graph.edges + tables, "counting")
    if not mpi and packs_well(graph):
        return KernelRun(count_by_words(graph, threads), details={"layout": "words"})
    return KernelRun(count_by_lists(graph, threads, mpi), mirrored=not mpi, details={"layout": "lists"})


def count_by_lists(graph: Graph, threads: int, mpi: Rank | None = None) -> np.ndarray:
    counts = np.empty(len(graph.share(rows_of(mpi)).neighbours), np.int32)
    nonzero = _count_at_pivots(graph, counts, threads, mpi)  # its tables are freed before mirroring
    if not mpi:
        mirror_from_pivots(graph, counts, nonzero, threads)
    return counts


def _count_at_pivots(graph: Graph, counts: np.ndarray, threads: int, mpi: Rank | None) -> int:
    share = graph.share(rows_of(mpi))
    orientation, largest_degree = orient(graph, counts, threads, mpi)
    hubs = int((graph.degrees >= TALLY_LIMIT).sum()) if largest_degree >= TALLY_LIMIT else 0
    scratches = [Scratch.allocate(graph.vertices, largest_degree, hubs) for _ in range(threads)]

    def count_piece(worker: int, rows: Rows) -> int:
        return count_pivots(*rows, share, counts, NOT_OWNED if mpi else 0, orientation, scratches[worker])

    return sum(run_pieces(count_piece, row_ranges(graph.offsets, threads, share.rows), threads, "Counting"))
