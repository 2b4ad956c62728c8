"""What a Slurm cluster has to offer. Requests are cut to fit it, since sbatch refuses those that cannot."""

import os
import re
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

from scancore.support.errors import InputError, UnavailableError


@dataclass(frozen=True)
class Node:
    partition: str
    is_default: bool
    cpus: int
    mem_mb: int
    gpus: int
    minutes: int
    most_nodes: int = sys.maxsize  # for one job in its partition
    is_open: bool = True  # whether its partition may be chosen for a user who names none

    @classmethod
    def parse(cls, line: str) -> "Node":
        """From a line of `sinfo --Node --format '%P|%c|%m|%G|%l'`."""
        partition, cpus, memory, generic, limit = line.strip().split("|")
        gpus = sum(map(int, re.findall(r"\bgpu(?::[^:,(]+)?:(\d+)(?=$|[,(])", generic)))
        return cls(
            partition.rstrip("*"), partition.endswith("*"), int(cpus), int(memory), gpus, _minutes(limit)
        )

    def within(self, settings: Mapping[str, str]) -> "Node":
        """What a job may have of it. `settings` are scontrol's, for the node and its partition."""

        def limit(key: str) -> int:
            return int(text) if (text := settings.get(key, "")).isdecimal() and int(text) else sys.maxsize

        kept_cpus = int(settings.get("CoreSpecCount", 0)) * int(settings.get("ThreadsPerCore", 1))
        # Slurm states CPUEfctv since 22.05. It allows for CpuSpecList too.
        cpus = min(int(settings.get("CPUEfctv", self.cpus - kept_cpus)), limit("MaxCPUsPerNode"))
        unreserved_mb = self.mem_mb - int(settings.get("MemSpecLimit", 0))
        mem_mb = min(unreserved_mb, limit("MaxMemPerNode"), cpus * limit("MaxMemPerCPU"))
        return replace(self, cpus=cpus, mem_mb=mem_mb, most_nodes=limit("MaxNodes"))


@cache
def all_nodes() -> list[Node]:
    """A node appears once for each of its partitions, hidden ones included."""
    listing = _ask("sinfo", "--all", "--Node", "--noheader", "--format", "%N|%P|%c|%m|%G|%l")
    if not listing:
        raise UnavailableError("sinfo lists no Slurm nodes")
    nodes, partitions = _described("--all", "show", "node"), _partition_settings()
    open_partitions = {
        name
        for name, settings in _described("show", "partition").items()  # those that this user is shown
        if (settings["State"], settings["Hidden"]) == ("UP", "NO") and int(settings["MinNodes"]) <= 1
    }
    parsed = [(name, Node.parse(rest)) for name, rest in (line.split("|", 1) for line in listing)]
    places = {name: place for place, name in enumerate(partitions)}
    parsed.sort(key=lambda pair: places.get(pair[1].partition, len(places)))  # sinfo's own order varies
    return [
        replace(
            node.within(nodes.get(name, {}) | partitions.get(node.partition, {})),
            is_open=node.partition in open_partitions,
        )
        for name, node in parsed
    ]


def _partition_settings() -> dict[str, dict[str, str]]:
    """A partition without a limit on memory has the cluster's."""
    config = "\n".join(_ask("scontrol", "show", "config"))
    clusters_limit = dict(re.findall(r"^(MaxMemPer\w+) += (\d+)", config, re.MULTILINE))
    return {
        name: settings | (clusters_limit if settings.get("MaxMemPerNode") == "UNLIMITED" else {})
        for name, settings in _described("--all", "show", "partition").items()
    }


def _described(*arguments: str) -> dict[str, dict[str, str]]:
    """The settings of each node or partition, by its name."""
    lines = [re.findall(r"(\w+)=(\S*)", line) for line in _ask("scontrol", "--oneliner", *arguments)]
    return {pairs[0][1]: dict(pairs) for pairs in lines if pairs}


def _ask(*command: str) -> list[str]:
    # A user's SINFO_PARTITION would hide the others.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SINFO_")}
    answer = subprocess.run(command, capture_output=True, text=True, check=False, env=environment)
    if answer.returncode:
        raise UnavailableError(f"{command[0]} lists no Slurm nodes: {' '.join(answer.stderr.split())}")
    return answer.stdout.splitlines()


def partition_for(nodes: list[Node], site: Mapping[str, str | None], gpu: bool) -> str:
    """The one that the user named; else the default, or for GPU jobs the first that has GPUs."""
    usual = site["partition"] or next((node for node in nodes if node.is_default), _open(nodes)[0]).partition
    if not gpu:
        return usual
    with_gpus = {node.partition for node in nodes if node.gpus}
    return (
        site["gpu_partition"]
        or ",".join(name for name in usual.split(",") if name in with_gpus)
        or next((node.partition for node in _open(nodes) if node.gpus), usual)
    )


def candidates(nodes: list[Node], partition: str, gpus: int) -> list[Node]:
    """The partition's nodes with that many GPUs, or with as many as any has."""
    inside = [node for node in nodes if node.partition == partition]
    if not inside:
        known = ", ".join(sorted({node.partition for node in _open(nodes)}))
        raise InputError(f"there is no partition {partition!r}; choose from {known}")
    enough = min(gpus, max(node.gpus for node in inside))
    return [node for node in inside if node.gpus >= enough]


def _open(nodes: list[Node]) -> list[Node]:
    return [node for node in nodes if node.is_open] or nodes


def _minutes(limit: str) -> int:
    if not (match := re.fullmatch(r"(?:(?:(\d+)-)?(\d+):)?(\d+):\d+", limit)):
        return sys.maxsize  # "infinite"
    days, hours, minutes = (int(part or 0) for part in match.groups())
    return (days * 24 + hours) * 60 + minutes
