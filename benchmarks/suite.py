"""Graphs for benchmarks, made once and kept as stores in a folder.

python benchmarks/suite.py FOLDER [--casts actor.dat.gz] [--copies FILE N] [--only lfr rmat]
"""

import argparse
import gzip
from pathlib import Path

import numpy as np

import scancore
from scancore.graph import store
from scancore.graph.build import from_arcs
from scancore.graph.generators import generate

GENERATED = {
    "lfr": {"generator": "lfr", "n": 500_000, "k": 40, "clustering": 0.3},
    "rmat": {"generator": "rmat", "scale": 19, "edge_factor": 20},
    "uniform": {"generator": "uniform", "n": 500_000, "k": 40},
    "barabasi-albert-100m": {"generator": "barabasi_albert", "n": 5_000_000, "m": 20},
}
NAMES = [*GENERATED, "hyperbolic"]


def costars(path):
    """Each line is a film's cast; every two of its actors are joined."""
    with gzip.open(path, "rt") as lines:
        casts = [np.array(line.split(), np.int32) for line in lines]
    pairs = np.hstack([cast[np.array(np.triu_indices(len(cast), 1))] for cast in casts])
    return from_arcs(*pairs)


def copies(path, number):
    """Disjoint copies, one after another, make a small graph long enough to time."""
    graph = scancore.read(path)
    sources, shifts = np.repeat(np.arange(graph.vertices), graph.degrees), graph.vertices * np.arange(number)
    return from_arcs(
        *(np.add.outer(shifts, ends).ravel().astype(np.int32) for ends in (sources, graph.neighbours))
    )


def hyperbolic():
    import networkit

    networkit.setNumberOfThreads(1)  # the graph then follows from the seed
    networkit.setSeed(2, False)
    return scancore.as_graph(networkit.generators.HyperbolicGenerator(400_000, 30, 2.7).generate())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--casts", type=Path)
    parser.add_argument("--only", nargs="*", choices=NAMES, default=NAMES)
    parser.add_argument("--copies", nargs=2, action="append", default=[], metavar=("FILE", "N"))
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in options.only:
        graph = generate(GENERATED[name]) if name in GENERATED else hyperbolic()
        store.save(graph, options.folder / f"{name}.csr")
    for path, number in options.copies:
        store.save(
            copies(path, int(number)), options.folder / f"{Path(path).name.split('.')[0]}-x{number}.csr"
        )
    if options.casts:
        store.save(costars(options.casts), options.folder / "actor.csr")


if __name__ == "__main__":
    main()
