"""Open a graph file of any supported format."""

from pathlib import Path

import numpy as np

from scancore.graph import store
from scancore.graph.build import from_arcs
from scancore.graph.csr import Graph


def read(
    path: str | Path,
    format: str | None = None,
    columns: str | None = None,
    forward_arcs_only: bool = False,
    threads: int | None = None,
) -> Graph:
    if Path(path).suffix == store.SUFFIX:
        return store.load(path, threads)
    arcs = np.loadtxt(path, np.int64, comments=("#", "%"), usecols=(0, 1), ndmin=2)
    return from_arcs(arcs[:, 0], arcs[:, 1], threads=threads)
