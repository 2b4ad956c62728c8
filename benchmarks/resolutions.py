"""The modularity that `communities` reaches at each resolution, beside igraph's Leiden with three iterations.

python benchmarks/resolutions.py GRAPH ...

Both work on scancore's edge weights. The figures are means over the graphs, as in docs/analysis.md.
"""

import random
import sys
from collections import defaultdict

import igraph
import numpy as np
import scipy.sparse

import scancore
from scancore.analysis.communities.ladder import rungs
from scancore.analysis.communities.links import links_of

found = defaultdict(list)
for path in sys.argv[1:]:
    counts = scancore.count(path)
    links = links_of(counts.graph, counts.entry_counts, counts.threads)
    matrix = scipy.sparse.csr_matrix((links.weights, links.neighbours, links.offsets), (counts.vertices,) * 2)
    theirs = igraph.Graph.Weighted_Adjacency(matrix, "upper")
    random.seed(1)
    for rung in rungs(links, counts.threads):
        peer = theirs.community_leiden("modularity", "weight", rung.resolution, n_iterations=3).membership
        found[rung.resolution].append(
            [theirs.modularity(one, "weight", rung.resolution) for one in (rung.labels, peer)]
        )

print("| Resolution | scancore | igraph | Worst difference |\n|--:|--:|--:|--:|")
for resolution, pairs in sorted(found.items()):
    ours, peer = np.transpose(pairs)
    print(f"| {resolution:g} | {ours.mean():.4f} | {peer.mean():.4f} | {(ours - peer).min():+.4f} |")
