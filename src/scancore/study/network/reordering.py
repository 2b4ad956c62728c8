"""Rank reordering: hop-bytes before and after it and beside Scotch's mapper, and simulated times."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from scancore.network.patterns import PATTERNS, hop_bytes, level_distances, steps
from scancore.network.placement import LAYOUTS, initial_layout, reorder
from scancore.network.tree import Fabric, Tree
from scancore.study.network import simulator, tools
from scancore.study.network.findings import CLUSTERS, MOST_SIMULATED, Findings, bars
from scancore.support.errors import ScancoreError

Cost = Callable[[Tree, str, np.ndarray], float]  # of a pattern on a tree, under a placement

_HOP_NOTES = [
    "Trees read cores x sockets x nodes x switches, with distances 1, 2, 4 and 6. "
    "Hop-bytes are blocks times the distance that they travel; they are counted, not timed.",
    "A layout that the heuristics cannot improve is kept. Scotch maps from scratch, and may lose to it.",
]
_BLOCK_BYTES = 10**6
_SIMULATION_NOTES = [
    "Times are simulated with SimGrid, not measured: blocks of 1 MB, no latency and a barrier between steps. "
    "Trees read cores x sockets x nodes x switches. A core's link carries 10 GB/s, a socket's 5 GB/s, and a "
    "node's and each uplink 1 GB/s. Switches have as many links up as down, and route by D-mod-k.",
    "Reordering lowers hop-bytes, which do not see contention, so a time can rise.",
]
_STRICT_BALANCE = ("-b0", "-cbq")
_DETERMINISTIC = "-Cd"


def hop_byte_counts(most_ranks: int) -> Findings:
    mapper = tools.scotch_mapper()
    notes = _HOP_NOTES if mapper else [*_HOP_NOTES, tools.NO_SCOTCH]
    return _findings("hop-bytes", notes, most_ranks, hop_bytes, mapper)


def simulated_reordering(most_ranks: int) -> Findings:
    return _findings(
        "simulated milliseconds", _SIMULATION_NOTES, min(most_ranks, MOST_SIMULATED), milliseconds
    )


def _findings(
    quantity: str, notes: list[str], most_ranks: int, cost: Cost, mapper: str | None = None
) -> Findings:
    tables, panels = {}, []
    for cores, nodes in CLUSTERS:
        if (tree := Tree.parse(nodes).with_cores(cores)).leaves <= most_ranks:
            title = f"{quantity.capitalize()} on {tree}, {tree.leaves:,} ranks"
            tables[title] = pd.DataFrame(_rows(tree, cost, mapper))
            panels.append(bars(f"{title} (below 1 is a gain)", _ratios(tables[title]), "after / before"))
    return Findings(f"Rank reordering: {quantity}", notes, tables, panels)


def _rows(tree: Tree, cost: Cost, mapper: str | None) -> Iterator[dict[str, Any]]:
    for pattern in PATTERNS:
        if pattern == "recursive-doubling" and tree.leaves.bit_count() > 1:
            continue
        scotch = {"Scotch": cost(tree, pattern, scotch_placement(mapper, tree, pattern))} if mapper else {}
        for layout in LAYOUTS:
            given = initial_layout(tree, layout)
            before, after = (
                cost(tree, pattern, given),
                cost(tree, pattern, reorder(tree, pattern, given).placement),
            )
            yield {"pattern": pattern, "layout": layout, "before": before, "after": after, **scotch}


def _ratios(frame: pd.DataFrame) -> pd.DataFrame:
    """After over before, for each layout, and for Scotch against the first layout."""
    wide = frame.pivot_table(index="pattern", columns="layout", sort=False)
    ratios = wide["after"] / wide["before"]
    if "Scotch" in frame:
        ratios[f"Scotch, from {LAYOUTS[0]}"] = (wide["Scotch"] / wide["before"])[LAYOUTS[0]]
    return ratios


def milliseconds(tree: Tree, pattern: str, placement: np.ndarray) -> float:
    fabric, plan = Fabric.parse(tree, None), steps(pattern, tree.leaves)
    phases = [
        np.column_stack(np.broadcast_arrays(placement[sources], placement[targets], blocks * _BLOCK_BYTES))
        for sources, targets, blocks, _ in plan
    ]
    flows = np.vstack(phases)
    platform = simulator.routed(fabric, flows, fabric.d_mod_k(flows[:, 1]))
    return round(
        1000 * float(simulator.simulate(platform, tree.leaves, phases) @ [s.repeats for s in plan]), 3
    )


def scotch_placement(mapper: str, tree: Tree, pattern: str) -> np.ndarray:
    """The core of each rank, on an even tree."""
    with TemporaryDirectory() as folder:
        graph, target, mapping = (Path(folder, name) for name in ("ranks.grf", "tree.tgt", "cores.map"))
        graph.write_text(_source_graph(pattern, tree.leaves))
        target.write_text(_target(tree))
        tools.run(mapper, [mapper, graph, target, mapping, *_STRICT_BALANCE, _DETERMINISTIC])
        ranks, cores = np.loadtxt(mapping, np.int64, skiprows=1, ndmin=2).T
    if len(set(cores)) != tree.leaves:
        raise ScancoreError(f"{mapper} put two ranks on one core, for {pattern} on {tree}")
    return cores[np.argsort(ranks)]


def _source_graph(pattern: str, ranks: int) -> str:
    traffic = [Counter[int]() for _ in range(ranks)]
    for sources, targets, sizes, repeats in steps(pattern, ranks):
        for source, target, blocks in np.broadcast(sources, targets, sizes * repeats):
            traffic[source][target] += blocks
            traffic[target][source] += blocks
    rows = (
        " ".join([str(len(own)), *(f"{blocks} {other}" for other, blocks in own.items())]) for own in traffic
    )
    # Version 0; vertices and arcs; numbered from 0, with weights on the edges alone.
    return "\n".join(["0", f"{ranks} {sum(map(len, traffic))}", "0 010", *rows, ""])


def _target(tree: Tree) -> str:
    """From the root down, each level's children and what it adds to the distance."""
    levels = zip(tree.shape or (), np.diff(level_distances(tree), prepend=0), strict=True)
    return f"tleaf {tree.levels} " + " ".join([f"{children} {cost}" for children, cost in levels][::-1])
