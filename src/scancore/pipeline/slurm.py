"""What a Slurm cluster has to offer. Requests are cut to fit it, since sbatch refuses those that cannot."""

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

    @classmethod
    def parse(cls, line: str) -> "Node":
        """From a line of `sinfo --Node --format '%P|%c|%m|%G|%l'`."""
        partition, cpus, memory, generic, limit = line.strip().split("|")
        gpus = sum(map(int, re.findall(r"\bgpu(?::[^:,(]+)?:(\d+)(?=$|[,(])", generic)))
        return cls(
            partition.rstrip("*"), partition.endswith("*"), int(cpus), int(memory), gpus, _minutes(limit)
        )

    def less_reserved(self, settings: Mapping[str, str]) -> "Node":
        """sinfo counts the cores and the memory that are kept for the system. `settings` are scontrol's."""
        kept_cpus = int(settings.get("CoreSpecCount", 0)) * int(settings.get("ThreadsPerCore", 1))
        # Slurm states CPUEfctv since 22.05. It allows for CpuSpecList too.
        cpus = int(settings.get("CPUEfctv", self.cpus - kept_cpus))
        if (limit := settings.get("MaxCPUsPerNode", "")).isdecimal():
            cpus = min(cpus, int(limit))
        return replace(self, cpus=cpus, mem_mb=self.mem_mb - int(settings.get("MemSpecLimit", 0)))


@cache
def all_nodes() -> list[Node]:
    listing = _ask("sinfo", "--Node", "--noheader", "--format", "%N|%B|%P|%c|%m|%G|%l")
    described = (
        dict(re.findall(r"(\w+)=(\S*)", line)) for line in _ask("scontrol", "--oneliner", "show", "node")
    )
    settings = {node.get("NodeName"): node for node in described}
    return [
        Node.parse(rest).less_reserved(settings.get(name, {}) | {"MaxCPUsPerNode": cpu_limit})
        for name, cpu_limit, rest in (line.split("|", 2) for line in listing)
    ]


def _ask(*command: str) -> list[str]:
    answer = subprocess.run(command, capture_output=True, text=True, check=False)
    if answer.returncode or not answer.stdout.strip():
        raise UnavailableError(f"{command[0]} lists no Slurm nodes: {answer.stderr.strip()}")
    return answer.stdout.splitlines()


def partition_for(nodes: list[Node], site: Mapping[str, str | None], gpu: bool) -> str:
    """The one that the user named; else the default, or for GPU jobs the first that has GPUs."""
    usual = site["partition"] or next((node for node in nodes if node.is_default), nodes[0]).partition
    if not gpu:
        return usual
    with_gpus = [node.partition for node in nodes if node.gpus] or [usual]
    return (
        site["gpu_partition"]
        or ",".join(name for name in usual.split(",") if name in with_gpus)
        or with_gpus[0]
    )


def candidates(nodes: list[Node], partition: str, gpus: int) -> list[Node]:
    """The partition's nodes with that many GPUs, or with as many as any has."""
    inside = [node for node in nodes if node.partition == partition]
    if not inside:
        known = ", ".join(sorted({node.partition for node in nodes}))
        raise InputError(f"there is no partition {partition!r}; choose from {known}")
    enough = min(gpus, max(node.gpus for node in inside))
    return [node for node in inside if node.gpus >= enough]


def _minutes(limit: str) -> int:
    if not (match := re.fullmatch(r"(?:(?:(\d+)-)?(\d+):)?(\d+):\d+", limit)):
        return sys.maxsize  # "infinite"
    days, hours, minutes = (int(part or 0) for part in match.groups())
    return (days * 24 + hours) * 60 + minutes
