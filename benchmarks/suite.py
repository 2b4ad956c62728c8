"""Graphs for benchmarks, made once and kept as stores in a folder.

python benchmarks/suite.py FOLDER [--casts actor.dat.gz] [--only lfr rmat]
"""

import argparse
import gzip
from pathlib import Path

import numpy as np

from scancore.graph import store
from scancore.graph.build import from_arcs
from scancore.graph.generators import generate

GENERATED = {
    "lfr": {"generator": "lfr", "n": 500_000, "k": 40, "clustering": 0.3},
    "rmat": {"generator": "rmat", "scale": 19, "edge_factor": 20},
    "uniform": {"generator": "uniform", "n": 500_000, "k": 40},
    "barabasi-albert-100m": {"generator": "barabasi_albert", "n": 5_000_000, "m": 20},
}


def costars(path):
    """Each line is a film's cast; every two of its actors are joined."""
    with gzip.open(path, "rt") as lines:
        casts = [np.array(line.split(), np.int32) for line in lines]
    pairs = np.hstack([cast[np.array(np.triu_indices(len(cast), 1))] for cast in casts])
    return from_arcs(*pairs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--casts", type=Path)
    parser.add_argument("--only", nargs="*", choices=GENERATED, default=list(GENERATED))
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in options.only:
        store.save(generate(GENERATED[name]), options.folder / f"{name}.csr")
    if options.casts:
        store.save(costars(options.casts), options.folder / "actor.csr")


if __name__ == "__main__":
    main()
