"""`scancore network`: schedules and rank placements for a tree, worked out without running anything."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scancore.support.errors import InputError

if TYPE_CHECKING:
    from scancore.network.tree import Tree

MAX_SCHEDULED_RANKS = 8192

app = typer.Typer(help="Plan collectives for a fat tree.", no_args_is_help=True, rich_markup_mode=None)

TreeOption = Annotated[
    str | None,
    typer.Option(metavar="M1xM2x...", help="Ranks under a lowest switch, those under the next, ..."),
]
TopologyOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A Slurm topology.conf, or saved `scontrol show topology`."),
]
UplinksOption = Annotated[
    str | None,
    typer.Option(metavar="W1,W2,...", help="Uplinks of a switch at each level below the top, lowest first."),
]
RoutingOption = Annotated[
    str, typer.Option(help="d-mod-k, or coloured where the fabric has routes made for the schedule.")
]
_Nodes = Annotated[str | None, typer.Option(metavar="HOSTLIST", help="Use only these nodes of --topology.")]
_Cores = Annotated[
    str | None, typer.Option(metavar="CORESxSOCKETS", help="Make each leaf a node with these cores.")
]
_Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


@app.command()
def alltoall(
    tree: TreeOption = None,
    topology: TopologyOption = None,
    nodes: _Nodes = None,
    cores: _Cores = None,
    schedule: Annotated[str, typer.Option(help="optimal, skew, shift or xor.")] = "optimal",
    uplinks: UplinksOption = None,
    routing: RoutingOption = "d-mod-k",
    routes: Annotated[bool, typer.Option("--routes", help="Also find contention-free routes.")] = False,
    as_json: _Json = False,
) -> None:
    """An all-to-all schedule, and its load on each level against the lower bound."""
    from scancore.network import model, schedules
    from scancore.network.routes import contention_free_routes, fewest_uplinks
    from scancore.network.tree import Fabric

    machine = _tree(tree, topology, nodes, cores)
    if machine.leaves > MAX_SCHEDULED_RANKS:
        raise InputError(f"alltoall lists at most {MAX_SCHEDULED_RANKS} ranks, not {machine.leaves}")
    plan, fabric = schedules.make_schedule(schedule, machine), Fabric.parse(machine, uplinks)
    model.check_routing(routing)
    load, bound = schedules.worst_load(machine, plan), schedules.load_bound(machine)
    figures: dict[str, Any] = {"tree": str(machine), "schedule": schedule, "load": load, "bound": bound}
    lines = [f"{schedule} all-to-all on {machine}: {machine.leaves} ranks and phases"]
    for level, (worst, least) in enumerate(zip(load, bound, strict=True), 1):
        lines.append(
            f"level {level}: at most {worst} messages leave a subtree in a phase; the bound is {least}"
        )
    if machine.shape is None:
        lines.append("the tree is uneven, so no schedule is sure to meet the bound")
    if uplinks:
        time, (default, reason) = (
            model.exchange_time(fabric, plan, routing),
            model.choose_schedule(fabric, routing),
        )
        figures |= {"modelled_time": time, "default": default}
        lines += [
            f"modelled time under {routing} routing: {time} message times",
            f"default: {default} ({reason})",
        ]
    if routes:
        fabric = fabric if uplinks else Fabric(machine, fewest_uplinks(machine, load))
        found = contention_free_routes(fabric, schedules.phase_table(machine, plan))
        figures |= {"uplinks": fabric.uplinks, "routes": found.tolist()}
        lines.append(f"contention-free routes exist with uplinks {list(fabric.uplinks)}; --json lists them")
    if as_json:
        print(json.dumps({"phases": schedules.phase_table(machine, plan).tolist(), **figures}))
    else:
        print("\n".join(lines))


@app.command()
def reorder(
    tree: TreeOption = None,
    topology: TopologyOption = None,
    nodes: _Nodes = None,
    cores: _Cores = None,
    distances: Annotated[
        str | None,
        typer.Option(help="Distance between cores that meet at each level.  [default: 1,2,4,6,...]"),
    ] = None,
    pattern: Annotated[
        str, typer.Option(help="recursive-doubling, ring, bruck, binomial-broadcast or binomial-gather.")
    ] = "ring",
    layout: Annotated[
        str, typer.Option(help="block-bunch, block-scatter, cyclic-bunch or cyclic-scatter.")
    ] = "block-bunch",
    as_json: _Json = False,
) -> None:
    """Place ranks on cores so that a collective's data travels less far."""
    from scancore.network import placement

    machine = _tree(tree, topology, nodes, cores)
    given = placement.initial_layout(machine, layout)
    best, before, after = placement.reorder(machine, pattern, given, _numbers(distances))
    if as_json:
        print(json.dumps({"placement": best.tolist(), "before": before, "after": after}))
    elif after < before:
        print(f"{pattern} on {machine}, {layout}: hop-bytes fall from {before:,} to {after:,}")
        print("core of each rank:", *best.tolist())
    else:
        print(f"{pattern} on {machine}, {layout}: no better layout found; hop-bytes stay at {before:,}")


def _tree(shape: str | None, topology: Path | None, nodes: str | None, cores: str | None) -> "Tree":
    from scancore.network.slurm import allocation_tree, read_topology
    from scancore.network.tree import Tree

    if shape is not None and topology is not None:
        raise InputError("give --tree or --topology, not both")
    if topology is not None:
        tree = read_topology(topology).tree(nodes)
    elif nodes is not None:
        raise InputError("--nodes needs --topology")
    else:
        tree = allocation_tree() if shape is None else Tree.parse(shape)
    return tree if cores is None else tree.with_cores(cores)


def _numbers(text: str | None) -> list[float] | None:
    if text is None:
        return None
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        raise InputError(f"distances are written like 1,2,4,6, not {text!r}") from None
    return [int(number) if number.is_integer() else number for number in numbers]
