"""Each job's cores, memory, disk and time, estimated from its dataset's size and cut to what exists."""

import math
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from scancore.study.datasets.catalogue import estimate_size, published_timings
from scancore.study.pipeline.cells import ALL_CORES, STORE, Cell, Limits
from scancore.study.pipeline.config import Config
from scancore.study.pipeline.merging import read_if_whole
from scancore.study.pipeline.slurm import ALONE, Site
from scancore.study.pipeline.snakemake_internals import check_request
from scancore.study.report.grouping import TOTAL, timing
from scancore.support.errors import InputError

Wildcards = Any

_MARGIN_MINUTES = 2  # between a cell's own time-out and the scheduler's, to write its record
EVERY_CORE = 1 << 16  # Snakemake cuts it to --cores, so the job runs alone
_BASE_MB, _BASE_MINUTES = 1100, 10
_TEXT_BYTES_PER_EDGE = 18
# Peak memory in CSRs. Peers hold 64-bit ids, and several copies while the graph is handed over.
_BUILDING, _COUNTING, _LFR, _PEER = 1.5, 3, 3, 16
# A tenth of the usual speeds or less, so that only a hopeless job is cut off.
_SLOWEST_EDGES_PER_S = {"download": 1e5, "build": 3e5, "lfr": 4e4, "count": 2e5, "infomap": 200}


class Need(NamedTuple):
    mem_mb: float
    disk_mb: float
    minutes: float
    threads: int | None = None  # for each rank; None takes what there is
    gpus: int = 0  # for each rank
    ranks: int = 1
    timed: bool = False


Estimate = Callable[[Wildcards], Need]


class Needs:
    def __init__(self, config: Config, site: Site | None = None) -> None:
        self._config, self._site = config, site
        self._estimates = cache(lambda dataset: estimate_size(config.catalogue[dataset]))
        self.retries = config.slurm["retries"] if site else 0  # of a job that is watched for lack of memory

    def download(self, wildcards: Wildcards) -> Need:
        edges, _ = self._size(wildcards.dataset)
        return Need(_BASE_MB, _text_mb(edges), _minutes(edges, "download"), threads=1)

    def convert(self, wildcards: Wildcards) -> Need:
        """Converting or reordering; either may spill a second copy to disk."""
        return self._in_csrs(wildcards, "build", _BUILDING, disk=3)

    def generate(self, wildcards: Wildcards) -> Need:
        if self._config.catalogue[wildcards.dataset]["generator"] != "lfr":
            return self.convert(wildcards)
        return self._in_csrs(wildcards, "lfr", _LFR, disk=2)

    def scan(self, wildcards: Wildcards) -> Need:
        return self._in_csrs(wildcards, "count", _COUNTING, disk=1)

    def quality(self, wildcards: Wildcards) -> Need:
        """igraph's methods take most of it."""
        return self._in_csrs(wildcards, "infomap", 4 * _PEER, disk=0)

    def answer(self, wildcards: Wildcards) -> Need:
        need = self.scan(wildcards)
        return need._replace(minutes=need.minutes + _MARGIN_MINUTES)

    def measure(self, wildcards: Wildcards) -> Need:
        cell = Cell.of(wildcards)
        variant = self._config.kernels[cell.variant]
        edges, csr_mb = self._size(cell.dataset)
        limit_s = self._config.timeout_s
        minutes = limit_s / 60 if limit_s else _minutes(edges * (self._config.repeats + 1), "count")
        return Need(
            mem_mb=_BASE_MB + (_COUNTING if variant.ours else _PEER) * csr_mb,
            disk_mb=2 * _text_mb(edges) if variant.command else 1,
            minutes=minutes + _MARGIN_MINUTES,
            threads=None if cell.threads == ALL_CORES else int(cell.threads),
            gpus=cell.gpus,
            ranks=cell.ranks,
            timed=True,
        )

    def threads(self, estimate: Estimate) -> Callable[[Wildcards], int]:
        """A rule's `threads:`."""
        return lambda wildcards: self.request(estimate(wildcards))["threads"]

    def resources(self, estimate: Estimate, timed: bool = False, gpu: bool = False) -> dict[str, Any]:
        """A rule's `resources:`. What the config leaves unset can come from --default-resources."""
        settings, keys = self._site.settings if self._site else {}, ["mem_mb", "disk_mb", "runtime"]
        if gpu:
            keys.append("gres" if settings.get("gres") else "gpu")
        if self._site:
            keys.append("nth_attempt")
            keys += ["mpi", "tasks", "nodes"] if timed else []
            keys += ["tasks_per_gpu"] if gpu else []
            keys += ["slurm_extra"] if timed or settings["extra"] or settings["reservation"] else []
            keys += ["qos"] if settings["qos"] else []
            keys += ["constraint"] if settings["constraint"] or (gpu and settings["gpu_constraint"]) else []
            keys += ["slurm_partition"] if gpu or settings["partition"] else []

        def resource(key: str) -> Callable[[Wildcards, int], Any]:
            return lambda wildcards, attempt: self.request(estimate(wildcards), attempt).get(key)

        account = {"slurm_account": settings["account"]} if settings.get("account") else {}
        expected = {
            "expected_s": lambda wildcards: self._expected(Cell.of(wildcards))[0],
            "expected_from": lambda wildcards: self._expected(Cell.of(wildcards))[1],
        }
        return account | {key: resource(key) for key in keys} | (expected if timed else {})

    def limits(self, wildcards: Wildcards, granted: Any, run: str) -> Limits:
        """For a round or an answer. `granted` are its resources, after any --set-resources."""
        granted_s = 60 * max(granted.runtime - _MARGIN_MINUTES, granted.runtime / 2)
        cell = Cell.of(wildcards) if wildcards.get("round") else None
        timeout_s = self._config.timeout_s if cell else None
        limits = Limits(min(timeout_s or granted_s, granted_s), run)
        if self._site:
            limits = limits._replace(attempt=granted.nth_attempt, attempts=self.retries + 1)
            check_request(dict(granted.items()))
        if self._site and cell:
            is_shared = self._site.is_shared(cell.gpus)
            _refuse_overrides(granted, is_shared)
            share = self._site.share(cell.gpus, cell.ranks)
            cores = min(share.cores, cell.threads_with(share.cores))
            limits = limits._replace(
                slurm_mpi=self._config.slurm["mpi"],
                slurm_gpus=share.gpus,
                slurm_cores=cores,
                shared_node=is_shared,
            )
        return limits

    def fixed(self, mem_mb: int, minutes: int) -> dict[str, Any]:
        """The `resources:` of a rule whose size depends on no dataset."""
        return self.resources(lambda _: Need(mem_mb, 1, minutes, threads=1))

    def request(self, need: Need, attempt: int = 1) -> dict[str, Any]:
        """What to ask for. Each further attempt doubles the memory."""
        asked = {
            "mem_mb": math.ceil(need.mem_mb) << (attempt - 1),
            "disk_mb": math.ceil(need.disk_mb),
            "runtime": math.ceil(need.minutes),
            "gpu": need.gpus * need.ranks,
            "nth_attempt": attempt,
        }
        if self._site:
            return self._site.request(asked, need.threads, need.gpus, need.ranks, alone=need.timed)
        return asked | {"threads": EVERY_CORE if need.timed else need.threads or EVERY_CORE}

    @cache  # noqa: B019 (a process has one Needs)
    def _expected(self, cell: Cell) -> tuple[int | None, str | None]:
        """Its seconds, warm-up included, and what they rest on. A dry run adds them up."""
        runs = self._config.repeats + 1
        if (record := read_if_whole(cell.path())) and (time := timing(record)):
            return round(runs * time.seconds), "records"
        if row := published_timings().get((cell.dataset, cell.order, cell.variant)):
            return round(runs * row[TOTAL]), "published"
        return None, None

    def _in_csrs(self, wildcards: Wildcards, work: str, memory: float, disk: int) -> Need:
        edges, csr_mb = self._size(wildcards.dataset)
        return Need(_BASE_MB + memory * csr_mb, disk * csr_mb or 1, _minutes(edges, work))

    def _size(self, dataset: str) -> tuple[int, float]:
        """Edges, and megabytes of the CSR: from the store once it exists, else from the catalogue."""
        vertices, edges = self._estimates(dataset)
        is_guess = not self._config.catalogue[dataset].keys() & {"generator", "edges"}
        if is_guess and (store := Path(STORE.format(dataset=dataset, order="original"))).exists():
            vertices, edges = 0, store.stat().st_size // 8
        return edges, 8 * (vertices + edges) / 2**20


def _refuse_overrides(granted: Any, is_shared: bool) -> None:
    """--set-resources replaces a rule's value, where the config's keys add to it."""
    if not is_shared and ALONE not in str(granted.get("slurm_extra")):
        raise InputError(
            f"a timed job needs {ALONE}, which your slurm_extra replaces; use the key slurm.extra"
        )
    if granted.get("gpu") and "gpu" in str(granted.get("gres")):
        raise InputError("your gres would ask for the GPUs a second time; use the key slurm.gres")


def _minutes(edges: int, work: str) -> float:
    return _BASE_MINUTES + edges / _SLOWEST_EDGES_PER_S[work] / 60


def _text_mb(edges: int) -> float:
    return edges * _TEXT_BYTES_PER_EDGE / 2**20
