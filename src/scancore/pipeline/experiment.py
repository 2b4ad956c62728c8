"""What the rules ask about the experiment: each job's files and parameters."""

import json
import os
import re
import shutil
import sys
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from scancore.bench.peers import PEERS
from scancore.datasets.catalogue import download_urls
from scancore.kernel.registry import KERNELS, is_cuda
from scancore.pipeline import cells, config, fingerprints, redo
from scancore.pipeline.cells import Cell
from scancore.pipeline.errors import one_line_errors
from scancore.pipeline.needs import Need, Needs, Wildcards


class Experiment:
    def __init__(self, workflow: Any, given: Mapping[str, Any]) -> None:
        """`workflow` is Snakemake's object of that name. No other module touches it."""
        self._workflow, self._home = workflow, Path(workflow.basedir)
        with one_line_errors("config: "):
            self.config = config.load(given, self._home / "workflow/schemas/config.schema.yaml")
        self.needs = Needs(self.config, self._on_slurm)
        # Rules say `python3`, which must be the interpreter that has scancore, activated or not.
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def names(self, *sources: str) -> str:
        """A wildcard constraint for the datasets that come from one of `sources`."""
        catalogue = self.config.catalogue
        return "|".join(re.escape(name) for name in catalogue if catalogue[name].keys() & set(sources))

    def variants(self, gpu: bool) -> str:
        """A wildcard constraint for the variants that do, or do not, run on a GPU."""
        return "|".join(variant for variant in (*KERNELS, *PEERS) if is_cuda(variant) == gpu)

    def entry(self, wildcards: Wildcards) -> str:
        return json.dumps(self.config.catalogue[wildcards.dataset], sort_keys=True)

    def source_files(self, wildcards: Wildcards) -> list[str]:
        entry = self.config.catalogue[wildcards.dataset]
        names = [_file_name(url) for url in download_urls(entry)]
        return [cells.DOWNLOAD.format(dataset=wildcards.dataset, file=name) for name in names] or [
            entry["path"]
        ]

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
            path = cells.STORE.format(dataset=wildcards.dataset, order=order or wildcards.order)
            self._redo(path, redo.why_redo_store(path))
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

    def allowance(self, wildcards: Wildcards, resources: Any) -> list[str]:
        """How a cell is run. Snakemake reruns nothing when a param that takes `resources` changes."""
        options = ["--minutes", str(resources.runtime), "--attempts-left", str(resources.attempts_left)]
        options += ["--timeout-s", str(self.config.timeout_s)] if self.config.timeout_s else []
        if self._on_slurm():
            options += [
                "--slurm-mpi",
                str(self.config.slurm["mpi"]),
                "--slurm-gpus",
                str(resources.get("gpu", 0)),
            ]
        return options

    def records(self, _: Wildcards) -> list[str]:
        return self._own_records

    def other_records(self, _: Wildcards) -> list[str]:
        """Those that ship with the project, and those of the folders that the config names."""
        folders = [self._home / "results/measured", *map(Path, self.config.records)]
        found = {path.resolve() for folder in folders for path in folder.rglob("[!.]*.json")}
        return sorted(map(str, found - {Path(path).resolve() for path in self._own_records}))

    @cached_property
    def _own_records(self) -> list[str]:
        timed = {cell.path: cell for cell in cells.timed_cells(self.config)}
        paths = [*timed, *cells.emulated_records(self.config)]
        with one_line_errors():
            for path in paths:
                self._redo(
                    path, redo.why_redo_record(path, self.config, partial(self._gpus, timed.get(path)))
                )
        return paths

    def _gpus(self, cell: Cell) -> int:
        """How many GPUs each of the cell's ranks would get."""
        if self._on_slurm():
            need = Need(0, 0, 0, gpus=cell.gpus, ranks=cell.ranks)
            return (self.needs.request(need)["gpu"] or 0) // cell.ranks
        from scancore.cuda.device import gpu_names

        return len(gpu_names()) // cell.ranks

    def _redo(self, path: str, reason: str | None) -> None:
        """As --forcerun does. Deleting the file instead would be wrong in a dry run."""
        forced = self._workflow.dag.forcefiles
        if reason and path not in forced and self._workflow.is_main_process:
            print(f"scancore: {path} will be made again: {reason}", file=sys.stderr)
            forced.add(path)

    def _on_slurm(self) -> bool:
        """Whether jobs are submitted, or this is a submitted job."""
        return bool((self._workflow.non_local_exec or self._workflow.remote_exec) and shutil.which("sinfo"))


def _file_name(url: str) -> str:
    return re.sub(r"^\W|[^\w.-]", "_", unquote(urlsplit(url).path).rpartition("/")[2]) or "graph"
