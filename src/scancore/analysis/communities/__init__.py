"""Communities without a parameter.

1. Lowering eps from 1 to 0 joins the vertices into a tree. Its branches that last until they have a few
   vertices are the seeds, and every other vertex hangs on the seed to which it is most similar (`seeds`).
2. Each vertex moves to the group that is most like it, first by similarity and then by edges (`moves`).
3. Groups merge at ever coarser scales. The scale that describes the graph most briefly is kept (`merging`),
   and the vertices move once more.
4. A vertex that two communities claim alike is a hub, and one that none claims is an outlier (`roles`).

Steps that depend on an order run on one thread, in the order of the ids, so the result is always the same.
"""

import numpy as np

from scancore.analysis.communities.merging import Groups, best_merger
from scancore.analysis.communities.moves import UNWEIGHTED, move, renumber
from scancore.analysis.communities.roles import settle
from scancore.analysis.communities.seeds import seeds, similarities
from scancore.graph.csr import Graph
from scancore.support.memory import require_memory


def communities(graph: Graph, counts: np.ndarray, threads: int) -> tuple[np.ndarray, np.ndarray]:
    """For each vertex, the smallest vertex of its community or -1, and whether it is a hub."""
    require_memory(16 * graph.edges + 72 * graph.vertices, "finding communities")
    rows = graph.offsets, graph.neighbours
    similarity, strengths = similarities(graph, counts, threads)
    labels = seeds(graph, similarity, threads)
    if graph.edges:
        move(*rows, similarity, strengths, labels, 1.0)
        del similarity
        degrees = graph.degrees.astype(np.float64)
        move(*rows, UNWEIGHTED, degrees, labels, Groups.of(graph, renumber(labels), threads).resolution())
        labels, resolution = best_merger(graph, renumber(labels), threads)
        move(*rows, UNWEIGHTED, degrees, labels, resolution)
    return settle(graph, labels, threads)
