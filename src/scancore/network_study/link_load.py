"""Each schedule's load against the bound, and the time that the load model gives it."""

from typing import Any

import pandas as pd

from scancore.network import model
from scancore.network.fabric import Fabric
from scancore.network.schedules import SCHEDULES, load_bound, make_schedule, schedules_for, worst_load
from scancore.network.tree import Tree
from scancore.network_study import cases
from scancore.network_study.findings import Bars, Findings

COLOURED = "optimal, coloured routes"

_NOTES = [
    "A tree m1xm2x... has m1 ranks under each lowest switch, m2 of those under the next, and so on. "
    "Uplinks per switch follow in brackets. A load is the most messages that leave one subtree in one phase.",
    "Times are modelled, not measured: a phase lasts as long as its busiest link, and the unit is one "
    "message over one link. Routing is D-mod-k; coloured routes are taken to load uplinks evenly. "
    "The default is what scancore picks under D-mod-k, where mpi is the library's own all-to-all.",
]


def evaluate(most_ranks: int) -> Findings:
    loads = {str(tree): _loads(tree) for tree in cases.load_trees(most_ranks)}
    by_level = pd.DataFrame(
        {"tree": tree} | {name: ", ".join(map(str, load)) for name, load in row.items()}
        for tree, row in loads.items()
    )
    top = pd.DataFrame(
        {tree: {name: load[-1] for name, load in row.items()} for tree, row in loads.items()}
    ).T
    times = pd.DataFrame(map(_modelled_times, cases.fabrics(most_ranks)))
    return Findings(
        "All-to-all: link load and modelled time",
        _NOTES,
        {"Worst load by level": by_level, "Modelled time": times},
        [
            Bars("Load below the top switch", top[[*SCHEDULES]].div(top["bound"], axis=0), "load / bound"),
            against_shift("Modelled time (below 1 is a gain)", times.drop(columns="default")),
        ],
    )


def against_shift(title: str, times: pd.DataFrame) -> Bars:
    columns = times.set_index("tree").drop(columns="ranks")
    return Bars(title, columns.div(columns["shift"], axis=0), "time / time of shift")


def _loads(tree: Tree) -> dict[str, list[int]]:
    loads = {name: worst_load(tree, make_schedule(name, tree)) for name in schedules_for(tree)}
    return {"bound": load_bound(tree), **loads}


def _modelled_times(fabric: Fabric) -> dict[str, Any]:
    tree = fabric.tree
    return {
        "tree": cases.label(fabric),
        "ranks": tree.leaves,
        **{name: model.exchange_time(fabric, make_schedule(name, tree)) for name in schedules_for(tree)},
        COLOURED: model.exchange_time(fabric, make_schedule("optimal", tree), "coloured"),
        "default": model.choose_schedule(fabric)[0],
    }
