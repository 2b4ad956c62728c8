"""What a Slurm cluster has to offer. Requests are cut to fit it, since sbatch refuses those that cannot."""

import argparse
import math
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from scancore.study.pipeline.config_files import ConfigError, mistakes_at
from scancore.study.pipeline.snakemake_internals import check_request
from scancore.support.errors import InputError, UnavailableError

ALONE = "--exclusive"

_GPU_GRES = re.compile(r"gpu(?::(?!\d+$)(?P<kind>[\w.+-]+))?(?::(?P<count>\d+))?")
_SHARED_NODE_CORES = 16


@dataclass(frozen=True)
class Node:
    partition: str
    is_default: bool
    cpus: int
    mem_mb: int
    gpus: int
    minutes: int
    most_nodes: int = sys.maxsize  # for one job in its partition
    kinds: tuple[tuple[str, int], ...] = ()  # of its GPUs, each with their number
    is_open: bool = True  # whether its partition may be chosen for a user who names none

    @classmethod
    def parse(cls, line: str) -> "Node":
        """From a line of `sinfo --Node --format '%P|%c|%m|%G|%l'`."""
        partition, cpus, memory, generic, limit = line.strip().split("|")
        kinds = tuple(
            (kind, int(count)) for kind, count in re.findall(r"\bgpu(?::([^:,(]+))?:(\d+)(?=$|[,(])", generic)
        )
        sizes = int(cpus), int(memory), sum(count for _, count in kinds), _minutes(limit)
        return cls(partition.rstrip("*"), partition.endswith("*"), *sizes, kinds=kinds)

    def with_only(self, kind: str | None) -> "Node":
        return replace(self, gpus=sum(count for own, count in self.kinds if kind in (None, own)))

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


class Share(NamedTuple):
    """What a job can have, whichever of its partitions it goes to."""

    partitions: str | None
    nodes: int
    cores: int  # for each rank
    gpus: int  # for each rank
    mem_mb: int = sys.maxsize  # on each node
    minutes: int = sys.maxsize


@dataclass(frozen=True)
class Site:
    settings: Mapping[str, Any]  # the config's `slurm`, with the `kind` and the `count` of its gres
    nodes: list[Node]
    silence: str = ""  # why there are no nodes

    @classmethod
    def ask(cls, settings: Mapping[str, Any]) -> "Site":
        """Raises for a partition that the user named, and the cluster does not have."""
        if not (gres := _GPU_GRES.fullmatch(settings["gres"] or "gpu")):
            raise ConfigError(
                f"expected gpu or a kind such as gpu:a100, not {settings['gres']!r}", "slurm", "gres"
            )
        with mistakes_at("slurm", "extra"):
            settings = _with_own_keys(settings) | gres.groupdict()
            check_request({"slurm_extra": settings["extra"]})
        try:
            nodes = [node.with_only(gres["kind"]) for node in all_nodes()]
        except (UnavailableError, FileNotFoundError) as error:
            return cls(settings, [], f"Slurm does not answer ({error})")
        for key in ("partition", "gpu_partition"):
            for partition in filter(None, (settings[key] or "").split(",")):
                with mistakes_at("slurm", key):
                    candidates(nodes, partition, gpus=0)
        if gres["kind"] and not any(node.gpus for node in nodes):
            known = ", ".join(sorted({kind for node in nodes for kind, _ in node.kinds if kind})) or "none"
            raise ConfigError(
                f"no node has GPUs of the kind {gres['kind']}; the kinds are: {known}", "slurm", "gres"
            )
        return cls(settings, nodes)

    def is_shared(self, gpus: int) -> bool:
        """Whether a timed job with so many GPUs shares its node."""
        return gpus > 0 and not self.settings["exclusive"]

    def require_cluster(self) -> None:
        if not self.nodes:
            raise UnavailableError(self.silence)
        if " " in sys.executable:
            raise InputError(
                f"Snakemake does not quote {sys.executable} for Slurm; install under a path without spaces"
            )

    def share(self, gpus: int, ranks: int) -> Share:
        """Ranks go to different nodes as far as there are nodes."""
        if not self.nodes:
            named = self.settings["gpu_partition"] if gpus else None
            return Share(named or self.settings["partition"], ranks, _SHARED_NODE_CORES, gpus)
        partitions = partition_for(self.nodes, self.settings, gpus > 0)
        choices = [candidates(self.nodes, name, gpus) for name in partitions.split(",")]
        nodes = [node for choice in choices for node in choice]
        spread = min(ranks, *map(len, choices), *(node.most_nodes for node in nodes))
        ranks_per_node = math.ceil(ranks / spread)

        def sharers(node: Node) -> int:
            return max(ranks_per_node, node.gpus // gpus if self.is_shared(gpus) else 1)

        return Share(
            partitions,
            spread,
            cores=max(min(node.cpus // sharers(node) for node in nodes), 1),
            gpus=min(
                gpus,
                min(int(self.settings["count"] or sys.maxsize), *(node.gpus for node in nodes))
                // ranks_per_node,
            ),
            mem_mb=min(sorted(node.mem_mb for node in choice)[-spread] for choice in choices),
            minutes=min(node.minutes for node in nodes),
        )

    def request(
        self, asked: dict[str, int], threads: int | None, gpus: int, ranks: int, alone: bool
    ) -> dict[str, Any]:
        """`asked`, cut to fit, and with the resources that only Slurm knows."""
        share = self.share(gpus, ranks)
        ranks_per_node = math.ceil(ranks / share.nodes)
        reservation = (
            self.settings["reservation"] and f"--reservation={shlex.quote(self.settings['reservation'])}"
        )
        options = [self.settings["extra"], reservation, ALONE if alone and not self.is_shared(gpus) else None]
        request: dict[str, Any] = asked | {
            "slurm_partition": share.partitions,
            "threads": min(share.cores, threads or (share.cores if alone else _SHARED_NODE_CORES)),
            "mem_mb": min(asked["mem_mb"] * ranks_per_node, share.mem_mb),
            "runtime": min(asked["runtime"], share.minutes),
            "nodes": share.nodes,
            "gpu": share.gpus * ranks or None,
            "tasks_per_gpu": 0,  # or the plugin would multiply the tasks by the GPUs
            "qos": self.settings["qos"],
            "constraint": (gpus and self.settings["gpu_constraint"]) or self.settings["constraint"],
        }
        if ranks > 1:
            request |= {"mpi": "srun", "tasks": ranks}
        if gpus and self.settings["gres"]:
            count = self.settings["count"] or str(share.gpus * ranks_per_node)
            cards = ":".join(filter(None, [self.settings["kind"], count]))
            is_plain = re.fullmatch(r"[\w.:]+", cards)  # the plugin takes no other sign in --gres
            request |= {"gpu": None, "gres": f"gpu:{cards}" if is_plain else None}
            options.append(None if is_plain else f"--gpus-per-node={cards}")
        elif share.gpus and ranks > 1:
            options.append(f"--gpus-per-task={share.gpus}")
        return request | {"slurm_extra": " ".join(filter(None, options)) or None}


def _with_own_keys(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The plugin takes a QOS and a constraint only as resources, so they move out of `extra`."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--qos", "-q", default=settings["qos"])
    parser.add_argument("--constraint", "-C", default=settings["constraint"])
    try:
        taken, others = parser.parse_known_args(shlex.split(settings["extra"] or ""))
    except (argparse.ArgumentError, ValueError) as error:
        raise InputError(str(error)) from None
    return {**settings, **vars(taken), "extra": shlex.join(others)}
