"""Clustering for one (eps, mu), without most of the counts.

An edge is skipped only when it cannot be similar, when neither end can be a core, or when its ends are cores
of one cluster already.
"""

from functools import cache
from itertools import pairwise

from scancore.graph.csr import Graph
from scancore.kernel.rule import CoreRule
from scancore.scan.pruned.rules import Scratch, Search, decide_edges
from scancore.scan.pruned.signatures import bits_per_neighbour, sign
from scancore.scan.similar_edges import VERTEX_BYTES, SimilarEdges, most_pending
from scancore.scan.similarity import Bound, degree_table
from scancore.support.memory import require_memory
from scancore.support.parallel import Rows, progress_label, row_ranges, run_pieces

# Small pivots go first: the clusters that they form cheaply spare the large ones most of their edges.
_DEGREE_BANDS = (128, 1024)


def similar_edges(graph: Graph, rule: CoreRule, threads: int, with_signatures: bool) -> SimilarEdges:
    vertices, bound = graph.vertices, Bound.of(rule)
    bits = bits_per_neighbour(bound.eps) if with_signatures else 0.0
    tables = int(bits * graph.edges / 2) + (VERTEX_BYTES + threads // 8) * vertices
    require_memory(12 * most_pending(graph, rule.mu) + tables, "clustering")
    degrees, largest_degree = degree_table(graph, threads)
    similar = SimilarEdges.none_yet(graph, rule.mu, threads)
    search = Search(graph.offsets, graph.neighbours, degrees, bound, sign(graph, bits, threads), similar)
    scratch = cache(lambda _: Scratch.allocate(vertices, largest_degree))

    def decide(worker: int, piece: tuple[Rows, tuple[int, int]]) -> None:
        decide_edges(*piece[0], piece[1], search, scratch(worker))

    cuts = [rule.mu, *(cut for cut in (*_DEGREE_BANDS, 2**31) if cut > rule.mu)]
    ranges = row_ranges(graph.offsets, threads)
    pieces = [(rows, band) for band in pairwise(cuts) if band[0] <= largest_degree for rows in ranges]
    run_pieces(decide, pieces, threads, progress_label("Clustering", graph.edges))
    return similar
