"""Rank reordering: hop-bytes before and after it and beside Scotch's mapper, and simulated times."""

import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from scancore.network.patterns import PATTERNS, hop_bytes, level_distances, steps
from scancore.network.placement import LAYOUTS, initial_layout, reorder
from scancore.network.tree import Fabric, Tree
from scancore.study.network import findings, simulator, tools
from scancore.study.network.findings import Bars, Findings
from scancore.support.errors import ScancoreError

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
    tables, panels = {}, []
    for tree in findings.clusters(most_ranks):
        title = f"{tree}, {tree.leaves:,} ranks"
        frame = tables[f"Hop-bytes on {title}"] = pd.DataFrame(_rows(tree, mapper))
        panels.append(after_over_before(title, frame, "hop-bytes after / before"))
    notes = _HOP_NOTES if mapper else [*_HOP_NOTES, tools.NO_SCOTCH]
    return Findings("Rank reordering: hop-bytes", notes, tables, panels)


def patterns_for(tree: Tree) -> list[str]:
    return [name for name in PATTERNS if name != "recursive-doubling" or tree.leaves.bit_count() == 1]


def after_over_before(title: str, frame: pd.DataFrame, label: str) -> Bars:
    """A bar for each layout, and for Scotch against the first layout."""
    ratios = frame.assign(ratio=frame["after"] / frame["before"])
    bars = ratios.pivot_table("ratio", "pattern", "layout", sort=False)
    if "Scotch" in frame:
        first = frame[frame["layout"] == LAYOUTS[0]].set_index("pattern")
        bars[f"Scotch, from {LAYOUTS[0]}"] = first["Scotch"] / first["before"]
    return Bars(f"{title} (below 1 is a gain)", bars, label)


def _rows(tree: Tree, mapper: str | None) -> Iterator[dict[str, Any]]:
    for pattern in patterns_for(tree):
        scotch = (
            {"Scotch": hop_bytes(tree, pattern, scotch_placement(mapper, tree, pattern))} if mapper else {}
        )
        for layout in LAYOUTS:
            _, before, after = reorder(tree, pattern, initial_layout(tree, layout))
            yield {"pattern": pattern, "layout": layout, "before": before, "after": after, **scotch}


def simulated_reordering(most_ranks: int) -> Findings:
    tables, panels = {}, []
    for tree in findings.clusters(min(most_ranks, findings.MOST_SIMULATED)):
        title = f"{tree}, {tree.leaves:,} ranks"
        frame = pd.DataFrame(
            _row(tree, pattern, layout) for pattern in patterns_for(tree) for layout in LAYOUTS
        )
        tables[f"Simulated time on {title}, ms"] = frame
        panels.append(after_over_before(title, frame, "simulated time after / before"))
    return Findings("Rank reordering: simulated time", _SIMULATION_NOTES, tables, panels)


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


def _row(tree: Tree, pattern: str, layout: str) -> dict[str, Any]:
    given = initial_layout(tree, layout)
    placements = {"before": given, "after": reorder(tree, pattern, given).placement}
    times = {when: milliseconds(tree, pattern, placement) for when, placement in placements.items()}
    return {"pattern": pattern, "layout": layout, **times}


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
