"""Each job's cores, memory, disk and time, estimated from its dataset's size and cut to what exists."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from scancore.datasets.catalogue import estimate_size
from scancore.pipeline.cells import ALL_CORES, STORE, Cell
from scancore.pipeline.config import Config
from scancore.pipeline.slurm_site import Site

Wildcards = Any

MARGIN_MINUTES = 2  # between a cell's own time-out and the scheduler's, to write its record

_EVERY_CORE = 1 << 16  # Snakemake cuts it to --cores, so the job runs alone
_BASE_MB, _BASE_MINUTES = 1100, 10
_TEXT_BYTES_PER_EDGE = 18
# Peak memory in CSRs. Peers hold 64-bit ids, and several copies while the graph is handed over.
_BUILDING, _COUNTING, _LFR, _PEER = 1.5, 3, 3, 16
# A tenth of the usual speeds or less, so that only a hopeless job is cut off.
_SLOWEST_EDGES_PER_S = {"download": 1e5, "build": 3e5, "lfr": 4e4, "count": 2e5, "infomap": 1e3}


@dataclass(frozen=True)
class Need:
    mem_mb: float
    disk_mb: float
    minutes: float
    threads: int | None = None  # for each rank; None takes what there is
    gpus: int = 0  # for each rank
    ranks: int = 1
    timed: bool = False


Estimate = Callable[[Wildcards], Need]


class Needs:
    def __init__(
        self,
        config: Config,
        on_slurm: Callable[[], bool],
        users_resources: Mapping[str, Mapping[str, str]] | None = None,
    ) -> None:
        self._config, self._on_slurm = config, on_slurm
        self.site = Site(config.slurm, users_resources or {})

    def download(self, wildcards: Wildcards) -> Need:
        edges, _ = self._size(wildcards.dataset)
        return Need(_BASE_MB, _text_mb(edges), _minutes(edges, "download"), threads=1)

    def build(self, wildcards: Wildcards) -> Need:
        """Converting or reordering; either may spill a second copy to disk."""
        edges, csr_mb = self._size(wildcards.dataset)
        return Need(_BASE_MB + _BUILDING * csr_mb, 3 * csr_mb, _minutes(edges, "build"))

    def generate(self, wildcards: Wildcards) -> Need:
        if self._config.catalogue[wildcards.dataset]["generator"] != "lfr":
            return self.build(wildcards)
        edges, csr_mb = self._size(wildcards.dataset)
        return Need(_BASE_MB + _LFR * csr_mb, 2 * csr_mb, _minutes(edges, "lfr"))

    def scan(self, wildcards: Wildcards) -> Need:
        edges, csr_mb = self._size(wildcards.dataset)
        return Need(_BASE_MB + _COUNTING * csr_mb, csr_mb, _minutes(edges, "count"))

    def quality(self, wildcards: Wildcards) -> Need:
        """igraph's methods take most of it."""
        edges, csr_mb = self._size(wildcards.dataset)
        return Need(_BASE_MB + 4 * _PEER * csr_mb, 1, _minutes(edges, "infomap"))

    def answer(self, wildcards: Wildcards) -> Need:
        need = self.scan(wildcards)
        return replace(need, minutes=need.minutes + MARGIN_MINUTES)

    def measure(self, wildcards: Wildcards) -> Need:
        cell = Cell.of(wildcards)
        variant = self._config.kernels[cell.variant]
        edges, csr_mb = self._size(cell.dataset)
        limit_s = self._config.timeout_s
        minutes = limit_s / 60 if limit_s else _minutes(edges * (self._config.repeats + 1), "count")
        return Need(
            mem_mb=_BASE_MB + (_COUNTING if variant.ours else _PEER) * csr_mb,
            disk_mb=2 * _text_mb(edges) if variant.command else 1,
            minutes=minutes + MARGIN_MINUTES,
            threads=None if cell.threads == ALL_CORES else int(cell.threads),
            gpus=cell.gpus,
            ranks=cell.ranks,
            timed=True,
        )

    def threads(self, estimate: Estimate) -> Callable[..., int]:
        """A rule's `threads:`."""
        return lambda wildcards, rulename="": self.request(estimate(wildcards), rule=rulename)["threads"]

    def resources(
        self, estimate: Estimate, timed: bool = False, gpu: bool = False, supervised: bool = False
    ) -> dict[str, Any]:
        """A rule's `resources:`. Left unset, account and partition can come from --default-resources."""
        site, keys = self._config.slurm, ["mem_mb", "disk_mb", "runtime"]
        keys += ["nth_attempt"] if timed or supervised else []
        keys += ["slurm_extra", "mpi", "tasks", "nodes"] if timed else []
        keys += ["gres" if self.site.gpu_gres else "gpu", "tasks_per_gpu"] if gpu else []
        keys += ["slurm_partition"] if gpu or site["partition"] else []

        def resource(key: str) -> Callable[..., Any]:
            def of_job(wildcards: Wildcards, attempt: int, rulename: str = "") -> Any:
                return self.request(estimate(wildcards), attempt, rulename).get(key)

            return of_job

        account = {"slurm_account": site["account"]} if site["account"] else {}
        gres = {"gres": self.site.gres} if gpu and self.site.gres else {}
        return gres | account | {key: resource(key) for key in keys}

    def fixed(self, mem_mb: int, minutes: int) -> dict[str, Any]:
        """The `resources:` of a rule whose size depends on no dataset."""
        return self.resources(lambda _: Need(mem_mb, 1, minutes, threads=1))

    def request(self, need: Need, attempt: int = 1, rule: str = "") -> dict[str, Any]:
        """What to ask for. Each further attempt doubles the memory."""
        asked = {
            "mem_mb": math.ceil(need.mem_mb) << (attempt - 1),
            "disk_mb": math.ceil(need.disk_mb),
            "runtime": math.ceil(need.minutes),
            "gpu": need.gpus * need.ranks,
            "nth_attempt": attempt,
        }
        if self._on_slurm():
            return asked | self.site.request(need, asked, rule)
        threads = _EVERY_CORE if need.timed else need.threads or _EVERY_CORE
        return asked | {"threads": threads, "slurm_partition": "none"}

    def _size(self, dataset: str) -> tuple[int, float]:
        """Edges, and megabytes of the CSR: from the store once it exists, else from the catalogue."""
        vertices, edges = estimate_size(self._config.catalogue[dataset])
        store = Path(STORE.format(dataset=dataset, order="original"))
        if store.exists() and not self._config.catalogue[dataset].keys() & {"generator", "edges"}:
            vertices, edges = 0, store.stat().st_size // 8
        return edges, 8 * (vertices + edges) / 2**20


def _minutes(edges: int, work: str) -> float:
    return _BASE_MINUTES + edges / _SLOWEST_EDGES_PER_S[work] / 60


def _text_mb(edges: int) -> float:
    return edges * _TEXT_BYTES_PER_EDGE / 2**20
