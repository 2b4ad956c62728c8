"""Simulated times of each collective before and after its ranks are reordered."""

from typing import Any

import numpy as np
import pandas as pd

from scancore.network.fabric import Fabric
from scancore.network.patterns import steps
from scancore.network.placement import LAYOUTS, initial_layout, reorder
from scancore.network.tree import Tree
from scancore.network_study import cases, simulator
from scancore.network_study.findings import Findings
from scancore.network_study.hop_bytes import after_over_before, patterns_for

_BLOCK_BYTES = 10**6
_NOTES = [
    "Times are simulated with SimGrid, not measured: blocks of 1 MB, no latency and a barrier between steps. "
    "Trees read cores x sockets x nodes x switches. A core's link carries 10 GB/s, a socket's 5 GB/s, and a "
    "node's and each uplink 1 GB/s. Switches have as many links up as down, and route by D-mod-k.",
    "Reordering lowers hop-bytes, which do not see contention, so a time can rise.",
]


def evaluate(most_ranks: int) -> Findings:
    tables, panels = {}, []
    for tree in cases.clusters(min(most_ranks, cases.MOST_SIMULATED)):
        title = f"{tree}, {tree.leaves:,} ranks"
        frame = pd.DataFrame(
            _row(tree, pattern, layout) for pattern in patterns_for(tree) for layout in LAYOUTS
        )
        tables[f"Simulated time on {title}, ms"] = frame
        panels.append(after_over_before(title, frame, "simulated time after / before"))
    return Findings("Rank reordering: simulated time", _NOTES, tables, panels)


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
