"""Simulated times of the all-to-all schedules, for equal messages and for any traffic matrix."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from scancore.network.fabric import Fabric
from scancore.network.routes import contention_free_routes
from scancore.network.schedules import SCHEDULES, make_schedule, phase_table, schedules_for
from scancore.network_study import cases, simulator
from scancore.network_study.findings import Findings
from scancore.network_study.link_load import COLOURED, against_shift

AT_ONCE = "all at once"
NOTE = (
    "Times are simulated with SimGrid, not measured: 1 GB/s links, no latency, a barrier between phases, and "
    "D-mod-k routing unless the column says otherwise. Uplinks per switch are in brackets. The flow model "
    "has no queues, which flatters all at once; that is left out where it would take SimGrid too long."
)

_MESSAGE_BYTES = 10**6
_MOST_AT_ONCE = 64


def evaluate(most_ranks: int) -> Findings:
    title = "All-to-all of 1 MB messages: simulated time"
    return findings(title, [NOTE], lambda ranks: np.full((ranks, ranks), _MESSAGE_BYTES), most_ranks)


def findings(title: str, notes: list[str], traffic: Callable[[int], np.ndarray], most_ranks: int) -> Findings:
    """traffic(ranks)[source, target] is in bytes."""
    fabrics = cases.fabrics(min(most_ranks, cases.MOST_SIMULATED))
    rows = [_milliseconds(fabric, traffic(fabric.tree.leaves)) for fabric in fabrics]
    times = pd.DataFrame(rows, columns=["tree", "ranks", *SCHEDULES, COLOURED, AT_ONCE])
    panels = [against_shift("Simulated time (below 1 is a gain)", times)] if times["shift"].any() else []
    return Findings(title, notes, {"Simulated time, ms": times}, panels)


def _milliseconds(fabric: Fabric, traffic: np.ndarray) -> dict[str, Any]:
    tree = fabric.tree
    # Without latency, time is proportional to size. Tiny messages would fall below SimGrid's precision.
    scale = max(_MESSAGE_BYTES // max(int(traffic.mean()), 1), 1)

    def flows(destinations: np.ndarray) -> np.ndarray:
        sources = np.broadcast_to(np.arange(tree.leaves), destinations.shape)
        return np.stack([sources, destinations, scale * traffic[sources, destinations]], axis=-1)

    def time(platform: simulator.Platform, phases: np.ndarray) -> float:
        return float(f"{1000 * simulator.simulate(platform, tree.leaves, phases).sum() / scale:.6g}")

    tables = {name: phase_table(tree, make_schedule(name, tree)) for name in schedules_for(tree)}
    times = {name: time(simulator.fat_tree(fabric), flows(table)) for name, table in tables.items()}
    optimal, routes = flows(tables["optimal"]), contention_free_routes(fabric, tables["optimal"])
    times[COLOURED] = time(simulator.routed(fabric, optimal.reshape(-1, 3), routes.ravel()), optimal)
    if tree.leaves <= _MOST_AT_ONCE:
        times[AT_ONCE] = time(simulator.fat_tree(fabric), optimal.reshape(1, -1, 3))
    return {"tree": cases.label(fabric), "ranks": tree.leaves, **times}
