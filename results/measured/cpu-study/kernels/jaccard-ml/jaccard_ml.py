"""Hand a graph store to Jaccard-ML's CPU program, and add up the triangles from its scores.

python jaccard_ml.py PROGRAM STORE SCRATCH
"""

import subprocess
import sys
from pathlib import Path

import numpy as np

from scancore.graph import store

program, graph, scratch = Path(sys.argv[1]).resolve(), store.load(sys.argv[2]), Path(sys.argv[3])
degrees = np.diff(graph.offsets)
rows = np.repeat(np.arange(graph.vertices, dtype=np.uint32), degrees)
reverse_edges = np.argsort(graph.neighbours, kind="stable")
with (scratch / "graph.met.bin").open("wb") as file:
    for part in ([graph.vertices, len(rows)], graph.offsets, graph.neighbours, reverse_edges, rows):
        np.asarray(part, np.uint32).tofile(file)
subprocess.run([program, "-i", "graph", "-j", "graph.json"], cwd=scratch, check=True)
jaccard = np.fromfile(scratch / "graph.corr.bin", np.float32).astype(np.float64)
common = np.rint(jaccard / (1 + jaccard) * (degrees[rows] + degrees[graph.neighbours]))
print(f"Triangles: {int(common.sum()) // 6}")
