"""A job's request on Slurm: its need, cut to the partition that it goes to, with the user's own resources."""

import math
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from scancore.pipeline import slurm
from scancore.pipeline.config_schema import mistakes_at

if TYPE_CHECKING:
    from scancore.pipeline.needs import Need

# The user's resources that a rule builds on.
EXTENDED = {"measure_cpu": ["slurm_extra"], "measure_gpu": ["slurm_extra", "gres"]}

_GPU_GRES = re.compile(r"(gpu(?::(?!\d+$)[^:]+)?)(?::(\d+))?")
_SHARED_NODE_CORES = 16


class Site:
    def __init__(
        self, settings: dict[str, str | None], users_resources: Mapping[str, Mapping[str, str]]
    ) -> None:
        """`settings` is the config's `slurm`; see `Snakemake.users_resources` for the rest."""
        self._settings, self._users_resources = settings, users_resources
        self.gres = self._extended("measure_gpu", "gres")
        self.gpu_gres = _GPU_GRES.fullmatch(self.gres)  # the kind and any count; it replaces --gpus

    def request(self, need: "Need", asked: dict[str, int], rule: str) -> dict[str, Any]:
        """Each of a list of partitions can run it. Ranks go to different nodes as far as there are nodes."""
        if need.timed:
            rule = "measure_gpu" if need.gpus else "measure_cpu"
        partitions = self._partition(rule, need.gpus > 0)
        choices = [slurm.candidates(slurm.all_nodes(), name, need.gpus) for name in partitions.split(",")]
        nodes = [node for choice in choices for node in choice]
        spread = min(need.ranks, *map(len, choices), *(node.most_nodes for node in nodes))
        ranks_per_node = math.ceil(need.ranks / spread)
        cores = max(min(node.cpus for node in nodes) // ranks_per_node, 1)
        gpus = min(need.gpus, min(node.gpus for node in nodes) // ranks_per_node)
        most_mb = min(sorted(node.mem_mb for node in choice)[-spread] for choice in choices)
        request: dict[str, Any] = {
            "slurm_partition": partitions,
            "threads": min(cores, need.threads or (cores if need.timed else _SHARED_NODE_CORES)),
            "mem_mb": min(asked["mem_mb"] * ranks_per_node, most_mb),
            "runtime": min(asked["runtime"], *(node.minutes for node in nodes)),
            "slurm_extra": f"{self._extended(rule, 'slurm_extra')} --exclusive".lstrip(),
            "nodes": spread,
        }
        if need.ranks > 1:
            request |= {"mpi": "srun", "tasks": need.ranks, "tasks_per_gpu": 1 if gpus else None}
        if need.gpus and (gres := self.gpu_gres):
            for_each_node = int(gres[2] or gpus * ranks_per_node)
            gpus = min(gpus, for_each_node // ranks_per_node)
            request |= {"gres": f"{gres[1]}:{for_each_node}", "tasks_per_gpu": 0}
        return request | {"gpu": gpus * need.ranks or None}

    def check_partitions(self) -> None:
        """Raise for a partition that the user named, and the cluster does not have."""
        named = {f"slurm.{key}": self._settings[key] for key in ("partition", "gpu_partition")}
        for rule, resources in self._users_resources.items():
            option = f"--set-resources {rule}:" if rule else "--default-resources "
            named[f"{option}slurm_partition"] = resources.get("slurm_partition")
        for place, partitions in named.items():
            for partition in partitions.split(",") if partitions else []:
                with mistakes_at(*place.split(".")):
                    slurm.candidates(slurm.all_nodes(), partition, gpus=0)

    def _users(self, rule: str, key: str) -> str | None:
        return self._users_resources.get(rule, {}).get(key)

    def _extended(self, rule: str, key: str) -> str:
        return self._users(rule, key) or self._users("", key) or ""

    def _partition(self, rule: str, gpu: bool) -> str:
        if rule and (chosen := self._users(rule, "slurm_partition")):
            return chosen
        usual = self._settings["partition"] or self._users("", "slurm_partition")
        return slurm.partition_for(slurm.all_nodes(), self._settings | {"partition": usual}, gpu)
