"""What the rules ask about the experiment: each job's files and parameters."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from scancore.bench.peers import PEERS
from scancore.bench.record import TOO_FEW_GPUS, Record
from scancore.datasets.catalogue import download_urls
from scancore.kernel.registry import KERNELS, is_cuda
from scancore.pipeline import cells, config, fingerprints, redo
from scancore.pipeline.claim import claim_directory
from scancore.pipeline.engine import Engine
from scancore.pipeline.errors import one_line_errors
from scancore.pipeline.measuring import Allowance
from scancore.pipeline.needs import MARGIN_MINUTES, Need, Needs, Wildcards


class Experiment:
    def __init__(self, workflow: Any, given: Mapping[str, Any]) -> None:
        self._engine = Engine(workflow)
        with one_line_errors("config: "):
            self.config = config.load(given, self._engine.home / "workflow/schemas/config.schema.yaml")
        self.needs = Needs(self.config, self._engine.on_slurm)
        self._partitions_checked = False

    def names(self, *sources: str) -> str:
        """A wildcard constraint for the datasets that come from one of `sources`."""
        catalogue = self.config.catalogue
        return "|".join(re.escape(name) for name in catalogue if catalogue[name].keys() & set(sources))

    def variants(self, gpu: bool) -> str:
        """A wildcard constraint for the variants that do, or do not, run on a GPU."""
        return "|".join(variant for variant in (*KERNELS, *PEERS) if is_cuda(variant) == gpu)

    def entry(self, wildcards: Wildcards) -> str:
        return json.dumps(self.config.catalogue[wildcards.dataset], sort_keys=True)

    def source_inputs(self, wildcards: Wildcards) -> list[str]:
        """Snakemake would take braces for a wildcard. Such a file is watched by its fingerprint alone."""
        return [path for path in self.source_files(wildcards) if "{" not in path]

    def source_files(self, wildcards: Wildcards) -> list[str]:
        """The graph's own file first."""
        entry = self.config.catalogue[wildcards.dataset]
        names = [_file_name(url) for url in download_urls(entry)]
        downloads = [cells.DOWNLOAD.format(dataset=wildcards.dataset, file=name) for name in names]
        return downloads or [entry["path"]]

    def source_fingerprint(self, wildcards: Wildcards) -> str:
        path = self.config.catalogue[wildcards.dataset].get("path")
        with one_line_errors():
            return fingerprints.of_input(path) if path else ""

    def download(self, wildcards: Wildcards) -> list[str]:
        """The file's address, then its checksum if known. An entry's checksum is that of its first file."""
        entry = self.config.catalogue[wildcards.dataset]
        urls = download_urls(entry)
        url = {_file_name(url): url for url in urls}[wildcards.file]
        return [url, "--sha256", entry["sha256"]] if url == urls[0] and "sha256" in entry else [url]

    def store(self, order: str | None = None) -> Callable[[Wildcards], str]:
        """An input function for the dataset's store, in `order` or else in the job's own."""

        def whole_store(wildcards: Wildcards) -> str:
            self._check_partitions()
            path = cells.STORE.format(dataset=wildcards.dataset, order=order or wildcards.order)
            self._engine.redo(path, redo.why_redo_store(path))
            return path

        return whole_store

    def task(self, wildcards: Wildcards) -> str:
        """All that decides a cell's record, apart from its graph."""
        cell, settings = dict(wildcards.items()), self.config
        variant, over_mpi = cell["variant"], cell.get("ranks", "1") != "1"
        task = {"cell": cell, "eps": settings.eps, "mu": settings.mu}
        task |= {"code": fingerprints.of_variant(variant, over_mpi, settings.ppscan)}
        if "order" in cell:  # and so is timed, not emulated
            task |= {"repeats": settings.repeats}
            task |= {"gpu_memory": settings.gpu_memory} if is_cuda(variant) else {}
            task |= {"ppscan": settings.ppscan} if variant == "ppscan" else {}
        return json.dumps(task)

    def allowance(self, wildcards: Wildcards, resources: Any) -> str:
        """Snakemake reruns nothing when a param that takes `resources` changes."""
        granted_s = 60 * max(resources.runtime - MARGIN_MINUTES, resources.runtime / 2)
        allowed = Allowance(min(self.config.timeout_s or granted_s, granted_s))
        if self._engine.on_slurm():
            asked = self.needs.request(self.needs.measure(wildcards))
            allowed = replace(
                allowed,
                slurm_mpi=self.config.slurm["mpi"],
                slurm_gpus=(asked["gpu"] or 0) // int(wildcards.ranks),
                slurm_cores=asked["threads"],
                attempt=resources.nth_attempt,
                attempts=self._engine.retries + 1,
            )
        return allowed.to_json()

    def records(self, _: Wildcards) -> list[str]:
        return self._own_records

    def other_records(self, _: Wildcards) -> list[str]:
        """Those that ship with the project, and those of the folders that the config names."""
        folders = [self._engine.home / "results/measured", *map(Path, self.config.records)]
        found = {path.resolve() for folder in folders for path in folder.rglob("[!.]*.json")}
        return sorted(map(str, found - {Path(path).resolve() for path in self._own_records}))

    def start(self) -> None:
        """Once for each run, before its first job."""
        with one_line_errors():
            claim_directory()
            if self._engine.on_slurm():
                self._engine.prepare_submission()

    def _check_partitions(self) -> None:
        """Ahead of a job's resources, from where Snakemake would show the mistake with a traceback."""
        if self._engine.on_slurm() and not self._partitions_checked:
            with one_line_errors("config: "):
                for gpus in (0, 1):
                    self.needs.request(Need(0, 0, 0, gpus=gpus))
            self._partitions_checked = True

    @cached_property
    def _own_records(self) -> list[str]:
        paths = [
            *(cell.path for cell in cells.timed_cells(self.config)),
            *cells.emulated_records(self.config),
        ]
        with one_line_errors():
            for path in paths:
                self._engine.redo(path, redo.why_redo_record(path, self.config, self._on_offer))
        return paths

    def _on_offer(self, record: Record) -> int:
        """How many of the GPUs or cores that a record lacked each of its ranks would get now."""
        lacked_gpus = record.status == TOO_FEW_GPUS
        if self._engine.on_slurm():
            asked = self.needs.request(Need(0, 0, 0, gpus=record.gpus, ranks=record.ranks, timed=True))
            return (asked["gpu"] or 0) // record.ranks if lacked_gpus else asked["threads"]
        if not lacked_gpus:
            return self._engine.cores // record.ranks
        from scancore.cuda.device import gpu_names

        return len(gpu_names()) // record.ranks


def _file_name(url: str) -> str:
    return re.sub(r"^\W|[^\w.-]", "_", unquote(urlsplit(url).path).rpartition("/")[2]) or "graph"
