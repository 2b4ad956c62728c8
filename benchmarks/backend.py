"""NetworkX with and without the backend, on a graph of a million edges.

python benchmarks/backend.py [GRAPH] [--names]

A first call includes the conversion, and a later one finds it in NetworkX's cache. The kernels are loaded.
"""

import argparse
import warnings
from functools import partial

import networkx as nx
import numpy as np
from analysis import clocked

import scancore
from scancore.graph.generators import generate

CALLS = {"triangles": (), "clustering": (), "k_truss": (5,), "core_number": ()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", nargs="?")
    parser.add_argument("--names", action="store_true", help="nodes are text, not integers")
    options = parser.parse_args()
    spec = {"generator": "lfr", "n": 50_000, "k": 40, "clustering": 0.3}
    ours = scancore.read(options.graph) if options.graph else generate(spec)
    ends = np.column_stack([np.repeat(np.arange(ours.vertices), ours.degrees), ours.neighbours])
    graph = nx.Graph(ends[ends[:, 0] < ends[:, 1]].astype(str if options.names else int).tolist())
    warnings.filterwarnings("ignore", "Note. conversions")
    print(graph, "\n| Function | NetworkX (s) | First call | Later calls |\n|---|--:|--:|--:|")
    for name, arguments in CALLS.items():
        call = partial(getattr(nx, name), graph, *arguments)
        call(backend="scancore")
        theirs, expected = clocked(call)
        graph.__networkx_cache__.clear()
        (first, result), (later, _) = (clocked(partial(call, backend="scancore")) for _ in range(2))
        assert nx.utils.graphs_equal(result, expected) if name == "k_truss" else result == expected
        print(f"| {name} | {theirs:.1f} | {theirs / first:.1f}x | {theirs / later:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
