"""cpu-pivot: count each edge at its end of higher degree, the pivot.

Rank the vertices by degree, and let N+(u) be the neighbours that outrank u. These lists are short even where
rows are long (`orientation`). A pivot y marks its neighbours, and scans N+(u) for each neighbour u that it
outranks:

    common(y, u) = marked vertices in N+(u) + times that u turned up in y's other scans

So every count is complete at its pivot, and threads share nothing (`lists`). A last pass copies each count to
the edge's other entry (`mirror`). Where neighbours have nearby ids, as in a web crawl, it is quicker to skip
the ranking and intersect whole rows packed into machine words (`words`). A sample decides (`layout`).
"""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from scancore.cpu.pivot import batch
from scancore.cpu.pivot.lists import Lists, packs_well
from scancore.cpu.pivot.mirror import mirror_from_pivots
from scancore.cpu.pivot.words import Words
from scancore.graph.csr import Graph
from scancore.kernel.contract import KernelRun, Options
from scancore.kernel.details import Details
from scancore.kernel.rank import NOT_OWNED, Rank, rows_of
from scancore.kernel.rule import CoreRule
from scancore.support.memory import require_memory
from scancore.support.parallel import Rows, row_ranges, run_pieces

Result = TypeVar("Result")


def count(graph: Graph, options: Options, rule: CoreRule | None) -> KernelRun:
    threads, mpi = options.threads, options.mpi
    require_memory(graph.share(rows_of(mpi)).neighbours.nbytes + bytes_needed(graph, threads), "counting")
    if not mpi and packs_well(graph):
        return KernelRun(count_by_words(graph, threads), details={"layout": "words"})
    return KernelRun(count_by_lists(graph, threads, mpi), mirrored=not mpi, details={"layout": "lists"})


def bytes_needed(graph: Graph, threads: int) -> int:
    """Besides the graph and its counts, whichever tables are chosen."""
    per_thread = 4 * graph.vertices + batch.BYTES * (graph.edges >= batch.FEWEST_EDGES)
    return int(4.25 * graph.edges) + 26 * graph.vertices + threads * per_thread


def count_by_words(graph: Graph, threads: int) -> np.ndarray:
    words, counts = Words(graph, threads), np.empty(len(graph.neighbours), np.int32)
    ranges = row_ranges(graph.offsets, threads)
    run_pieces(lambda worker, rows: words.count(worker, rows, counts, True), ranges, threads, "Counting")
    return counts


def count_by_lists(graph: Graph, threads: int, mpi: Rank | None = None) -> np.ndarray:
    counts = np.empty(len(graph.share(rows_of(mpi)).neighbours), np.int32)
    nonzero, outranked = _count_at_pivots(graph, counts, threads, mpi)  # the lists are freed before mirroring
    if not mpi:
        mirror_from_pivots(graph, counts, outranked, nonzero, threads)
    return counts


def _count_at_pivots(
    graph: Graph, counts: np.ndarray, threads: int, mpi: Rank | None
) -> tuple[int, np.ndarray]:
    share, lists = graph.share(rows_of(mpi)), Lists(graph, threads, mpi, spare=counts)

    def count_piece(worker: int, rows: Rows) -> int:
        own = counts[graph.offsets[rows[0]] - share.base : graph.offsets[rows[1]] - share.base]
        return lists.count(worker, rows, own, NOT_OWNED if mpi else 0)

    nonzero = sum(
        run_pieces(count_piece, row_ranges(graph.offsets, threads, share.rows), threads, "Counting")
    )
    return nonzero, lists.orientation.outranked


def count_in_pieces(
    graph: Graph, threads: int, use: Callable[[Rows, np.ndarray], Result]
) -> tuple[list[Result], Details]:
    """Call use(rows, counts) for ranges of rows, on any thread, and keep no counts.

    One entry of each edge has its count, and the other NOT_OWNED.
    """
    counter = Words(graph, threads) if packs_well(graph) else Lists(graph, threads)

    def count_piece(worker: int, rows: Rows) -> Result:
        counts = np.empty(graph.offsets[rows[1]] - graph.offsets[rows[0]], np.int32)
        if isinstance(counter, Words):
            counts.fill(NOT_OWNED)
            counter.count(worker, rows, counts, False)
        else:
            counter.count(worker, rows, counts, NOT_OWNED)
        return use(rows, counts)

    results = run_pieces(count_piece, row_ranges(graph.offsets, threads), threads, "Counting")
    return results, {"layout": "words" if isinstance(counter, Words) else "lists"}
