"""cpu-pivot: count each edge at its end of higher degree, the pivot.

Rank the vertices by degree, and let N+(u) be the neighbours that outrank u. These lists are short even where
rows are long (`orientation`). A pivot y marks its neighbours, and scans N+(u) for each neighbour u that it
outranks:

    common(y, u) = marked vertices in N+(u) + times that u turned up in y's other scans

So every count is complete at its pivot, and threads share nothing (`lists`). A last pass copies each count to
the edge's other entry (`mirror`). Where neighbours have nearby ids, as in a web crawl, it is quicker to skip
the ranking and intersect whole rows packed into machine words (`words`), or as they are (`short_rows`).
The lists meet each triangle twice. Their total needs it only once (`once`), and so do the counts of a graph
that has few (`rare`). A sample decides (`layout`). Over several nodes, the lists travel (`exchange`).
"""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np

from scancore.cpu.pivot import exchange
from scancore.cpu.pivot.layout import choose_whole_rows
from scancore.cpu.pivot.lists import Lists
from scancore.cpu.pivot.mirror import mirror_from_pivots
from scancore.cpu.pivot.once import find_triangles
from scancore.cpu.pivot.rare import EDGES_PER_TRIANGLE, credit_rare_triangles
from scancore.cpu.pivot.short_rows import ShortRows
from scancore.cpu.pivot.words import Words
from scancore.graph.csr import Graph, Share
from scancore.kernel.contract import KernelRun, Options
from scancore.kernel.details import Details
from scancore.kernel.rank import NOT_OWNED, Rank, rows_of
from scancore.kernel.rule import CoreRule
from scancore.support.memory import require_memory
from scancore.support.parallel import Rows, for_one_pass, progress_label, row_ranges, run_pieces

Result = TypeVar("Result")


def count(graph: Graph, options: Options, rule: CoreRule | None) -> KernelRun:
    threads, mpi = options.threads, options.mpi
    require_memory(
        graph.share(rows_of(mpi)).neighbours.nbytes + bytes_needed(graph, threads, mpi), "counting"
    )
    if mpi:
        return KernelRun(count_by_lists(graph, threads, mpi), mirrored=False, details={"layout": "lists"})
    if layout := choose_whole_rows(graph):
        return KernelRun(count_by_rows(layout, graph, threads), details={"layout": layout.__name__.lower()})
    if rare := credit_rare_triangles(graph, threads):
        counts = np.empty(len(graph.neighbours), np.int32)
        _over_share(graph, graph.share(), counts, threads, rare.count, 0)
        return KernelRun(counts, details={"layout": "credits"})
    return KernelRun(count_by_lists(graph, threads), details={"layout": "lists"})


def triangles(graph: Graph, threads: int) -> int:
    """Their total, for which no count is kept."""
    require_memory(bytes_needed(graph, threads), "counting triangles")
    if choose_whole_rows(graph) is Words:
        return triangles_by_words(graph, threads)
    return find_triangles(graph, threads).total


def triangles_by_words(graph: Graph, threads: int) -> int:
    words = Words(graph, threads, halved=True)

    def sum_piece(worker: int, rows: Rows) -> int:
        return words.count(worker, rows, _room_for(graph, rows), False)

    return sum(run_pieces(sum_piece, row_ranges(graph.offsets, threads), threads, _label(graph)))


def bytes_needed(graph: Graph, threads: int, mpi: Rank | None = None) -> int:
    """Besides the graph and its counts, whichever tables are chosen."""
    lists = int(4.25 * graph.edges) + 12 * graph.edges // EDGES_PER_TRIANGLE
    if mpi and not mpi.is_one_node:
        lists = 4 * (1 + 2 * exchange.BUFFERS) * exchange.words_in_step(graph.edges, len(mpi.cuts) - 1)
    return lists + 26 * graph.vertices + threads * 4 * graph.vertices


def count_by_rows(layout: type[Words | ShortRows], graph: Graph, threads: int) -> np.ndarray:
    counter, counts = layout(graph, threads), np.empty(len(graph.neighbours), np.int32)
    ranges = row_ranges(graph.offsets, threads)
    run_pieces(lambda worker, rows: counter.count(worker, rows, counts, True), ranges, threads, _label(graph))
    return counts


def count_by_lists(graph: Graph, threads: int, mpi: Rank | None = None) -> np.ndarray:
    counts = np.empty(len(graph.share(rows_of(mpi)).neighbours), np.int32)
    lists = Lists(graph, threads, mpi)
    if mpi and not mpi.is_one_node:
        count_step = partial(_over_share, graph, lists.share, counts, threads, lists.count_with)
        exchange.count_in_steps(lists.share, lists.orientation, counts, count_step, threads, mpi)
        return counts
    nonzero = sum(_over_share(graph, lists.share, counts, threads, lists.count, NOT_OWNED if mpi else 0))
    outranked = lists.orientation.outranked
    del lists  # mirroring takes memory too
    if not mpi:
        mirror_from_pivots(graph, counts, outranked, nonzero, for_one_pass(threads, graph.edges))
    return counts


def _over_share(
    graph: Graph,
    share: Share,
    counts: np.ndarray,
    threads: int,
    count: Callable[..., Result],
    *arguments: object,
) -> list[Result]:
    def count_piece(worker: int, rows: Rows) -> Result:
        own = counts[share.offsets[rows[0]] - share.base : share.offsets[rows[1]] - share.base]
        return count(worker, rows, own, *arguments)

    return run_pieces(count_piece, row_ranges(share.offsets, threads, share.rows), threads, _label(graph))


def _room_for(graph: Graph, rows: Rows) -> np.ndarray:
    return np.empty(graph.offsets[rows[1]] - graph.offsets[rows[0]], np.int32)


def _label(graph: Graph) -> str | None:
    return progress_label("Counting", graph.edges)


def count_in_pieces(
    graph: Graph, threads: int, use: Callable[[Rows, np.ndarray], Result]
) -> tuple[list[Result], Details]:
    """Call use(rows, counts) for ranges of rows, on any thread, and keep no counts.

    One entry of each edge has its count, and the other NOT_OWNED.
    """
    layout = choose_whole_rows(graph)
    by_rows = layout(graph, threads) if layout else None
    counter = by_rows or credit_rare_triangles(graph, threads) or Lists(graph, threads)

    def count_piece(worker: int, rows: Rows) -> Result:
        counts = _room_for(graph, rows)
        if isinstance(counter, Words | ShortRows):
            counts.fill(NOT_OWNED)
            counter.count(worker, rows, counts, False)
        else:
            counter.count(worker, rows, counts, NOT_OWNED)
        return use(rows, counts)

    results = run_pieces(count_piece, row_ranges(graph.offsets, threads), threads, _label(graph))
    return results, {"layout": type(counter).__name__.lower()}
