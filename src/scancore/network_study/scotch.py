"""Scotch's general graph mapper, as a yardstick for the reordering heuristics."""

import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from scancore.network.patterns import level_distances, steps
from scancore.network.tree import Tree
from scancore.support.errors import ScancoreError

_STRICT_BALANCE = ("-b0", "-cbq")
_DETERMINISTIC = "-Cd"


def scotch_placement(mapper: str, tree: Tree, pattern: str) -> np.ndarray:
    """The core of each rank, on an even tree."""
    with TemporaryDirectory() as folder:
        graph, target, mapping = (Path(folder, name) for name in ("ranks.grf", "tree.tgt", "cores.map"))
        graph.write_text(_source_graph(pattern, tree.leaves))
        target.write_text(_target(tree))
        command = [mapper, graph, target, mapping, *_STRICT_BALANCE, _DETERMINISTIC]
        finished = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
        if finished.returncode:
            raise ScancoreError(f"{mapper} failed: {finished.stderr.strip()}")
        ranks, cores = np.loadtxt(mapping, np.int64, skiprows=1, ndmin=2).T
    if len(set(cores)) != tree.leaves:
        raise ScancoreError(f"{mapper} put two ranks on one core, for {pattern} on {tree}")
    return cores[np.argsort(ranks)]


def _source_graph(pattern: str, ranks: int) -> str:
    traffic: dict[int, Counter[int]] = defaultdict(Counter)
    for step in steps(pattern, ranks):
        for source, target, blocks in np.broadcast(step.sources, step.targets, step.blocks * step.repeats):
            traffic[int(source)][int(target)] += int(blocks)
            traffic[int(target)][int(source)] += int(blocks)
    rows = (
        " ".join([str(len(traffic[rank])), *(f"{blocks} {other}" for other, blocks in traffic[rank].items())])
        for rank in range(ranks)
    )
    # Version 0; vertices and arcs; numbered from 0, with weights on the edges alone.
    return "\n".join(["0", f"{ranks} {sum(map(len, traffic.values()))}", "0 010", *rows, ""])


def _target(tree: Tree) -> str:
    """From the root down, each level's children and what it adds to the distance."""
    levels = zip(tree.shape or (), np.diff(level_distances(tree), prepend=0), strict=True)
    return f"tleaf {tree.levels} " + " ".join([f"{children} {cost}" for children, cost in levels][::-1])
