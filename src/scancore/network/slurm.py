"""The switches above each node, from topology.conf, `scontrol show topology` or a task's environment."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import product
from math import prod
from pathlib import Path
from typing import NamedTuple

from scancore.network.tree import MAX_LEAVES, MAX_LEVELS, Tree
from scancore.support.errors import InputError, UnavailableError

MAX_FILE_BYTES = 1 << 24

_SETTING = re.compile(r'\s*(\w+)\s*=\s*(?:"([^"]*)"|([^\s"]*))')
_KEYS = {"switchname", "nodes", "switches", "linkspeed", "level"}
_RANGE = r"[0-9]{1,18}(?:-[0-9]{1,18})?"
_HOST = re.compile(rf"(?:[^\[\],;=\s]|\[{_RANGE}(?:,{_RANGE})*\])+")


class _Switch(NamedTuple):
    nodes: list[str]
    switches: list[str]


@dataclass(frozen=True)
class Topology:
    source: str
    paths: dict[str, tuple[str, ...]]  # for each node, its switch at every level from the top down

    def paths_below_top(self, nodes: Sequence[str]) -> list[tuple[str, ...]]:
        """The paths of some nodes, as `Tree.from_paths` takes them. A name may carry its domain."""
        paths = [self.paths.get(node) or self.paths.get(node.partition(".")[0], ()) for node in nodes]
        for node, path in zip(nodes, paths, strict=True):
            if not path:
                raise InputError(f"{self.source} does not list the node {node}")
            if path[0] != paths[0][0]:
                raise InputError(f"{self.source} has no switch that joins the nodes {nodes[0]} and {node}")
        return [path[1:] for path in paths]

    def tree(self, nodes: str | None = None) -> Tree:
        """The tree over a host list, or over every node."""
        names = list(self.paths if nodes is None else dict.fromkeys(expand_hosts(nodes)))
        if not names:
            raise InputError("the list of nodes is empty")
        return Tree.from_paths(self.paths_below_top(names))[0]


def read_topology(path: str | Path) -> Topology:
    with Path(path).open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(MAX_FILE_BYTES + 1)
    if len(text) > MAX_FILE_BYTES:
        raise InputError(f"{path} is past the limit of {MAX_FILE_BYTES >> 20} MiB for a topology file")
    return parse_topology(text, str(path))


def allocation_tree() -> Tree:
    """The tree over the nodes of the Slurm job that this process runs in."""
    if not (nodes := os.environ.get("SLURM_JOB_NODELIST")):
        raise InputError("give --tree or --topology, or run inside a Slurm job")
    shown = subprocess.run(["scontrol", "show", "topology"], capture_output=True, text=True, check=False)
    if shown.returncode:
        raise UnavailableError(f"scontrol show topology failed: {shown.stderr.strip()}")
    return parse_topology(shown.stdout, "scontrol show topology").tree(nodes)


def task_switches(environment: Mapping[str, str]) -> tuple[str, ...]:
    """The switches above this srun task, from the top down. The node's name, which follows, may hold dots."""
    depth = environment.get("SLURM_TOPOLOGY_ADDR_PATTERN", "").count(".")
    return tuple(environment.get("SLURM_TOPOLOGY_ADDR", "").split(".")[:depth])


def parse_topology(text: str, source: str) -> Topology:
    switches: dict[str, _Switch] = {}
    listed = 0
    for number, line in _logical_lines(text):
        try:
            name, switch = _parse_switch(line)
            if name in switches:
                raise InputError(f"the switch {name} is defined twice")
            if (listed := listed + len(switch.nodes) + len(switch.switches)) > MAX_LEAVES:
                raise InputError(f"the switches list more than {MAX_LEAVES} names")
        except InputError as error:
            raise InputError(f"{source}, line {number}: {error}") from None
        switches[name] = switch
    paths = _node_paths(switches, _heights(switches, source))
    if not paths:
        raise InputError(f"{source} lists no nodes; it needs lines like SwitchName=s0 Nodes=tux[0-3]")
    return Topology(source, paths)


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Numbered lines without comments. A backslash at the end continues a line."""
    pending = ""
    for number, line in enumerate([*text.splitlines(), ""], 1):
        pending += line.partition("#")[0].rstrip()
        if pending.endswith("\\"):
            pending = pending[:-1]
        elif pending:
            yield number, pending
            pending = ""


def _parse_switch(line: str) -> tuple[str, _Switch]:
    settings, position = {}, 0
    while position < len(line):
        if not (match := _SETTING.match(line, position)):
            raise InputError(f"expected settings like SwitchName=s0, found {line[position:].strip()[:40]!r}")
        key, position = match[1].lower(), match.end()
        if key not in _KEYS:
            raise InputError(f"{match[1][:40]} is not a setting of Slurm's topology/tree plugin")
        if key in settings:
            raise InputError(f"{match[1]} is given twice")
        settings[key] = (match[2] or match[3] or "").replace("(null)", "")
    if not settings.get("switchname") or not settings.keys() & {"nodes", "switches"}:
        raise InputError("a switch needs a SwitchName, and Nodes or Switches")
    return settings["switchname"], _Switch(*(expand_hosts(settings.get(key, "")) for key in _Switch._fields))


def _heights(switches: dict[str, _Switch], source: str) -> dict[str, int]:
    """Each switch's level, 0 for one that has only nodes."""
    heights: dict[str, int] = {}
    try:
        for name in TopologicalSorter({name: s.switches for name, s in switches.items()}).static_order():
            if name not in switches:
                raise InputError(f"{source} lists the switch {name} but does not define it")
            heights[name] = max((heights[child] + 1 for child in switches[name].switches), default=0)
            if heights[name] >= MAX_LEVELS:
                raise InputError(f"{source} has more than {MAX_LEVELS} levels of switches")
    except CycleError as error:
        raise InputError(f"{source}: the switch {error.args[1][0]} lies below itself") from None
    return heights


def _node_paths(switches: dict[str, _Switch], heights: dict[str, int]) -> dict[str, tuple[str, ...]]:
    """Switches of one level that share anything below, as the spines of a fat tree do, count as one."""
    above: dict[str, str] = {}  # each says its kind, since a node and a switch may share a name

    def top(item: str) -> str:
        while item in above:
            above[item] = item = above.get(above[item], above[item])
        return item

    paths: dict[str, tuple[str, ...]] = {node: () for switch in switches.values() for node in switch.nodes}
    for level in range(max(heights.values(), default=0) + 1):
        for name, switch in switches.items():
            if heights[name] == level:
                for child in [f"node {n}" for n in switch.nodes] + [f"switch {s}" for s in switch.switches]:
                    if (root := top(child)) != f"switch {name}":
                        above[root] = f"switch {name}"
        paths = {node: (top(f"node {node}"), *path) for node, path in paths.items()}
    return paths


def expand_hosts(text: str) -> list[str]:
    if _HOST.sub("", text).replace(",", "").strip():
        raise InputError(f"{text[:80]!r} is not a host list like tux[0-3,12],x1")
    hosts: list[str] = []
    for host in _HOST.findall(text):
        parts = re.split(r"[\[\]]", host)
        spans = [_spans(part) for part in parts[1::2]]
        if len(hosts) + prod(sum(len(numbers) for numbers, _ in bracket) for bracket in spans) > MAX_LEAVES:
            raise InputError(f"{text[:80]!r} lists more than {MAX_LEAVES} hosts")
        choices = [[part] for part in parts]
        choices[1::2] = [
            [f"{n:0{width}}" for numbers, width in bracket for n in numbers] for bracket in spans
        ]
        hosts += map("".join, product(*choices))
    return hosts


def _spans(bracket: str) -> list[tuple[range, int]]:
    """The ranges in 0-3,08-12, each with the width to which its numbers are padded."""
    spans = []
    for span in bracket.split(","):
        low, _, high = span.partition("-")
        if int(high or low) < int(low):
            raise InputError(f"the range [{span}] runs backwards")
        spans.append((range(int(low), int(high or low) + 1), len(low)))
    return spans
