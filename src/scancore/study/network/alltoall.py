"""The all-to-all schedules: their load on the links, and their simulated times on even and real traffic."""

from collections.abc import Callable
from functools import cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from scancore.cpu import pivot
from scancore.graph.csr import Graph
from scancore.kernel.contract import Options
from scancore.mpi.mirror import is_sparse
from scancore.mpi.partition import cut_rows
from scancore.network import model
from scancore.network.routes import contention_free_routes
from scancore.network.schedules import (
    SCHEDULES,
    load_bound,
    make_schedule,
    phase_table,
    schedules_for,
    worst_load,
)
from scancore.network.tree import Fabric, Tree
from scancore.study.network import simulator
from scancore.study.network.findings import LOAD_TREES, MOST_SIMULATED, Findings, bars, fabrics
from scancore.study.report.plots.sheet import Panel

COLOURED = "optimal, coloured routes"
TIMED = [*SCHEDULES, COLOURED]  # the columns that every table of times has

_LOAD_NOTES = [
    "A tree m1xm2x... has m1 ranks under each lowest switch, m2 of those under the next, and so on. "
    "Uplinks per switch follow in brackets. A load is the most messages that leave one subtree in one phase.",
    "Times are modelled, not measured: a phase lasts as long as its busiest link, and the unit is one "
    "message over one link. Routing is D-mod-k; coloured routes are taken to load uplinks evenly. "
    "The default is what scancore picks under D-mod-k, where mpi is the library's own all-to-all.",
]
AT_ONCE = "all at once"
SIMULATION_NOTE = (
    "Times are simulated with SimGrid, not measured: 1 GB/s links, no latency, a barrier between phases, and "
    "D-mod-k routing unless the column says otherwise. Uplinks per switch are in brackets. The flow model "
    "has no queues, which flatters all at once; that is left out where it would take SimGrid too long."
)

_MESSAGE_BYTES = 10**6
_MOST_AT_ONCE = 64
_COUNT_BYTES, _TRIPLE_BYTES = 4, 12


def link_load(most_ranks: int) -> Findings:
    trees = (tree for tree in map(Tree.parse, LOAD_TREES) if tree.leaves <= most_ranks)
    loads = pd.DataFrame(_loads(tree) for tree in trees).set_index("tree")
    by_level = loads.map(lambda load: ", ".join(map(str, load)), na_action="ignore").reset_index()
    top = loads.map(lambda load: load[-1], na_action="ignore")
    times = pd.DataFrame(map(_modelled_times, fabrics(most_ranks)))
    return Findings(
        "All-to-all: link load and modelled time",
        _LOAD_NOTES,
        {"Worst load by level": by_level, "Modelled time": times},
        [
            bars("Load below the top switch", top[[*SCHEDULES]].div(top["bound"], axis=0), "load / bound"),
            against_shift("Modelled time (below 1 is a gain)", times),
        ],
    )


def against_shift(title: str, times: pd.DataFrame) -> Panel:
    columns = times.set_index("tree").filter([*TIMED, AT_ONCE])
    return bars(title, columns.div(columns["shift"], axis=0), "time / time of shift")


def _names(fabric: Fabric) -> dict[str, Any]:
    return {"tree": f"{fabric.tree} ({', '.join(map(str, fabric.uplinks))})", "ranks": fabric.tree.leaves}


def _loads(tree: Tree) -> dict[str, Any]:
    loads = {name: worst_load(tree, make_schedule(name, tree)) for name in schedules_for(tree)}
    return {"tree": str(tree), "bound": load_bound(tree), **loads}


def _modelled_times(fabric: Fabric) -> dict[str, Any]:
    tree = fabric.tree
    return {
        **_names(fabric),
        **{name: model.exchange_time(fabric, make_schedule(name, tree)) for name in schedules_for(tree)},
        COLOURED: model.exchange_time(fabric, make_schedule("optimal", tree), "coloured"),
        "default": model.choose_schedule(fabric)[0],
    }


def simulated_alltoall(most_ranks: int) -> Findings:
    title = "All-to-all of 1 MB messages: simulated time"
    return _simulated(
        title, [SIMULATION_NOTE], lambda ranks: np.full((ranks, ranks), _MESSAGE_BYTES), most_ranks
    )


def _simulated(
    title: str, notes: list[str], traffic: Callable[[int], np.ndarray], most_ranks: int
) -> Findings:
    """traffic(ranks)[source, target] is in bytes."""
    rows = [milliseconds(one, traffic(one.tree.leaves)) for one in fabrics(min(most_ranks, MOST_SIMULATED))]
    times = pd.DataFrame(rows, columns=["tree", "ranks", *TIMED, AT_ONCE])
    panels = [against_shift("Simulated time (below 1 is a gain)", times)] if times["shift"].any() else []
    return Findings(title, notes, {"Simulated time, ms": times}, panels)


def milliseconds(fabric: Fabric, traffic: np.ndarray) -> dict[str, Any]:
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
    return _names(fabric) | times


def graph_traffic(graph: Graph, name: str, most_ranks: int) -> Findings:
    note = (
        f"The traffic is that of scancore count --mpi with cpu-pivot on {name} ({graph.edges:,} edges): "
        "the mirrored counts. Its messages are uneven, and a phase waits for its longest."
    )
    traffic = cache(partial(traffic_matrix, graph, owned_counts(graph)))
    title = "All-to-all of a partitioned graph: simulated time"
    return _simulated(title, [note, SIMULATION_NOTE], traffic, most_ranks)


def owned_counts(graph: Graph) -> np.ndarray:
    """Which entry of an edge is owned does not depend on the number of ranks, so one count serves all."""
    return pivot.count(graph, Options(1, rows=(0, graph.vertices)), None).counts


def traffic_matrix(graph: Graph, owned: np.ndarray, ranks: int) -> np.ndarray:
    """Bytes from each rank to each."""
    cuts = cut_rows(graph, "cpu-pivot", ranks)
    least, size = (
        (1, _TRIPLE_BYTES) if is_sparse(graph, int(np.count_nonzero(owned > 0))) else (0, _COUNT_BYTES)
    )
    holders = np.repeat(np.arange(ranks), np.diff(cuts))
    sent = (
        graph.neighbours[start:end][owned[start:end] >= least] for start, end in pairwise(graph.offsets[cuts])
    )
    return size * np.array([np.bincount(holders[others], minlength=ranks) for others in sent])
