"""communities, truss, similar and coreness against their peers: the speed tables of docs/analysis.md.

python benchmarks/analysis.py communities GRAPH ... --peer PROGRAM    against GVE-Leiden
python benchmarks/analysis.py truss GRAPH ... --peer PROGRAM          against AccTrussDecomposition
python benchmarks/analysis.py similar GRAPH ...                       the top 10, against scipy's product
python benchmarks/analysis.py coreness GRAPH ...                      against igraph's

The two sides take turns, from the graph in memory, and the median of each counts. Ours includes counting.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
import tracemalloc
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
import scipy.sparse

import scancore
from scancore.formats import ppscan
from scancore.formats.write import write
from scancore.graph.generators import generate

TOP, BLOCK_ROWS = 10, 2000


def clocked(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def gve_leiden(graph, options, folder):
    """Its own clock. Its number of threads is fixed when it is built."""
    write(graph, folder / "graph.mtx", "mtx")

    def run(_):
        log = subprocess.run(
            [options.peer, folder / "graph.mtx", "0"], capture_output=True, check=True
        ).stdout
        return float(re.search(rb"\{([\d.]+)ms.*leidenStatic", log)[1]) / 1000

    return run


def acc_truss(graph, options, folder):
    """Its own clocks for numbering the edges and for the decomposition."""
    ppscan.write(graph, folder / "graph")

    def run(ours):
        environment = os.environ | {"OMP_NUM_THREADS": str(options.threads)}
        done = subprocess.run(
            [options.peer, folder / "graph", "org"], env=environment, capture_output=True, check=True
        )
        log = (done.stdout + done.stderr).decode(errors="replace").replace(",", "")
        top = re.search(r"Max-truss: (\d+); #Edges in Max-truss: (\d+)", log).groups()
        assert tuple(map(int, top)) == (ours.max_trussness, ours.edges_at_max)
        return sum(
            float(re.search(rf"{name}: ([\d.]+)", log)[1]) for name in ("Init Eid Time", "Parallel K-Truss")
        )

    return run


def blocked_product(graph, *_):
    ones, degrees = np.ones(len(graph.neighbours), np.int32), graph.degrees
    matrix = scipy.sparse.csr_array((ones, graph.neighbours.view(np.int32), graph.offsets.astype(np.int32)))

    def sum_of_best():
        total = 0.0
        for first in range(0, graph.vertices, BLOCK_ROWS):
            block = matrix[first : first + BLOCK_ROWS] @ matrix
            rows = np.repeat(np.arange(first, first + block.shape[0]), np.diff(block.indptr))
            jaccard = (
                block.data / (degrees[rows] + degrees[block.indices] - block.data) * (rows != block.indices)
            )
            for row in np.split(jaccard, block.indptr[1:-1]):
                total += (np.partition(row, -TOP)[-TOP:] if len(row) > TOP else row).sum()
        return total

    def run(ours):
        seconds, total = clocked(sum_of_best)
        assert np.isclose(total, ours.jaccard.sum())
        return seconds

    return run


def igraph_coreness(graph, *_):
    import igraph

    ends = np.column_stack([np.repeat(np.arange(graph.vertices), graph.degrees), graph.neighbours])
    theirs = igraph.Graph(graph.vertices, ends[ends[:, 0] < ends[:, 1]])

    def run(ours):
        seconds, numbers = clocked(theirs.coreness)
        assert numbers == ours.coreness.tolist()
        return seconds

    return run


def bytes_per_edge(graph, work):
    """The graph, and the peak of what Python and numpy allocate."""
    tracemalloc.start()
    work(graph)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return (peak + graph.nbytes + graph.ids.nbytes) / graph.edges


def main():
    peers = {
        "communities": gve_leiden,
        "truss": acc_truss,
        "similar": blocked_product,
        "coreness": igraph_coreness,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", choices=peers)
    parser.add_argument("graphs", type=Path, nargs="+")
    parser.add_argument("--peer", type=Path, help="GVE-Leiden's main program, or pkt-inter-shrink")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--turns", type=int, default=3)
    options = parser.parse_args()
    arguments = {"threads": options.threads} | ({"top": TOP} if options.task == "similar" else {})

    def ours(graph):
        return getattr(scancore, options.task)(graph, **arguments)

    ours(generate({"generator": "rmat", "scale": 13}))
    print(
        "| Graph | Edges | Seconds | The peer's | Speed-up | Bytes for each edge |\n|---|--:|--:|--:|--:|--:|"
    )
    ratios = []
    for path in options.graphs:
        graph = scancore.read(path)
        memory = bytes_per_edge(graph, ours)  # it also compiles what this graph needs
        with tempfile.TemporaryDirectory() as folder:
            peer, turns = peers[options.task](graph, options, Path(folder)), []
            for _ in range(options.turns):
                seconds, result = clocked(lambda graph=graph: ours(graph))
                turns.append((seconds, peer(result)))
        own, theirs = map(median, zip(*turns, strict=True))
        ratios.append(theirs / own)
        print(
            f"| {path.stem} | {graph.edges:,} | {own:.2f} | {theirs:.2f} | {ratios[-1]:.2f} | {memory:.0f} |",
            flush=True,
        )
    print(f"The geometric mean of the speed-ups is {geometric_mean(ratios):.2f}.")


if __name__ == "__main__":
    main()
