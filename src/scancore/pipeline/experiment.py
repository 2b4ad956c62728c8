"""What the rules ask about the experiment: each job's files and parameters."""

import json
import os
import re
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from scancore.datasets.catalogue import download_urls
from scancore.formats.folders import input_files
from scancore.pipeline import cells, config, fingerprints, redo, slurm
from scancore.pipeline.claim import claim_directory
from scancore.pipeline.config_schema import ConfigError
from scancore.pipeline.errors import one_line_errors
from scancore.pipeline.measuring import RUN_ID, Limits
from scancore.pipeline.needs import MARGIN_MINUTES, Needs, Wildcards
from scancore.pipeline.schedule import Schedule
from scancore.pipeline.slurm_plugin_internals import notice_jobs_that_left_the_queue
from scancore.pipeline.slurm_site import EXTENDED
from scancore.pipeline.snakemake_internals import Snakemake
from scancore.report.sources import record_files
from scancore.support.errors import UnavailableError

_SCHEMA = "workflow/schemas/config.schema.yaml"


class Experiment:
    def __init__(self, workflow: Any, given: Mapping[str, Any]) -> None:
        self._snakemake = Snakemake(workflow)
        with one_line_errors():
            self._layers = self._snakemake.config_layers(given)
            self.config = config.load_layers(self._layers, self._snakemake.home / _SCHEMA)
        self._snakemake.keep_names_as_text()
        resources = self._snakemake.users_resources()
        for rule, keys in EXTENDED.items():
            for key in resources.get(rule, {}).keys() & keys:
                self._snakemake.leave_to_rule(rule, key)
        self.needs = Needs(self.config, self._snakemake.on_slurm, resources)
        self._why_redo_store = cache(redo.why_redo_store)
        self.schedule = Schedule(self.config, self._snakemake, self.needs, self._check_partitions)
        self._partitions_checked = False

    def names(self, *sources: str) -> str:
        """A wildcard constraint for the datasets that come from one of `sources`."""
        catalogue = self.config.catalogue
        return "|".join(re.escape(name) for name in catalogue if catalogue[name].keys() & set(sources))

    def variants(self, gpu: bool) -> str:
        """A wildcard constraint for the variants that do, or do not, run on a GPU."""
        return "|".join(
            re.escape(name) for name, variant in self.config.kernels.items() if variant.gpu == gpu
        )

    def entry(self, wildcards: Wildcards) -> str:
        """What the graph depends on."""
        entry = self.config.catalogue[wildcards.dataset]
        return json.dumps({key: entry[key] for key in entry if key != "labels"}, sort_keys=True)

    def labelled(self) -> list[str]:
        return [name for name, entry in self.config.catalogue.items() if "labels" in entry]

    def labels_file(self, wildcards: Wildcards) -> str:
        with one_line_errors(), config.naming_the_source(self._layers):
            entry = self.config.catalogue[wildcards.dataset]
            for key in (key for key in ("path", "labels") if key in entry and not Path(entry[key]).exists()):
                raise ConfigError(
                    f"there is no file {Path(entry[key]).absolute()}", "catalogue", wildcards.dataset, key
                )
            return entry["labels"]

    def quality_fingerprint(self, wildcards: Wildcards) -> list[str]:
        """Of the methods, of whether igraph is there to compare with, and of any labels."""
        labels = [fingerprints.of_input(self.labels_file(wildcards))] if wildcards.get("dataset") else []
        code = fingerprints.of_modules(
            "scancore.quality.scores", "scancore.quality.labels", "scancore.graph.generators.planted"
        )
        return [code, str(bool(find_spec("igraph"))), *labels]

    def source_inputs(self, wildcards: Wildcards) -> list[str]:
        """Snakemake would expand {name} and <name>. Such a file is watched by its fingerprint alone."""
        return [path for path in self.source_files(wildcards) if "{" not in path and "<" not in path]

    def source_files(self, wildcards: Wildcards) -> list[str]:
        """The graph's own file first."""
        entry = self.config.catalogue[wildcards.dataset]
        return [entry["path"]] if "path" in entry else self._files_of(wildcards.dataset)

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
            if self._snakemake.plans_the_run:
                self._snakemake.redo(path, self._why_redo_store(path))
            return path

        return whole_store

    def limits(self, wildcards: Wildcards, resources: Any) -> str:
        """Snakemake reruns nothing when a param that takes `resources` changes."""
        is_timed = "round" in wildcards.keys()  # noqa: SIM118  wildcards are a list of the values
        granted_s = 60 * max(resources.runtime - MARGIN_MINUTES, resources.runtime / 2)
        limits = Limits(min(self.config.timeout_s or granted_s, granted_s) if is_timed else granted_s)
        if self._snakemake.on_slurm():
            limits = replace(limits, attempt=resources.nth_attempt, attempts=self._snakemake.retries + 1)
            if is_timed:
                asked, mpi = self.needs.request(self.needs.measure(wildcards)), self.config.slurm["mpi"]
                gpus = (asked["gpu"] or 0) // int(wildcards.ranks)
                limits = replace(limits, slurm_mpi=mpi, slurm_gpus=gpus, slurm_cores=asked["threads"])
        return limits.to_json()

    def other_records(self, _: Wildcards) -> list[str]:
        """Those of the folders that the config names, and the single records that ship with the project."""
        shipped = (self._snakemake.home / "results/measured").resolve()
        studies = [config_file.parent for config_file in shipped.rglob("config.yaml")]
        found = [path for folder in self.config.records for path in record_files(Path(folder).resolve())]
        found += [path for path in record_files(shipped) if not any(map(path.is_relative_to, studies))]
        own = Path("results/records").resolve()
        return [str(path) for path in dict.fromkeys(found) if not path.is_relative_to(own)]

    def bundle_contents(self, _: Wildcards) -> str:
        """What `pipeline.bundle` packs beside the records."""
        config = self.config
        own = [config.kernels[name] for name in config.variants if not config.kernels[name].ours]
        files = {variant.name: [str(file) for file in fingerprints.own_files(variant)] for variant in own}
        datasets = {name: self._files_of(name) for name in config.datasets}
        # A new comment changes no record, but it does belong in the bundle.
        contents = [fingerprints.of_input(file) for paths in files.values() for file in paths]
        return json.dumps(
            {"config": config.resolved, "kernels": files, "datasets": datasets, "contents": contents}
        )

    def _files_of(self, dataset: str) -> list[str]:
        entry = self.config.catalogue[dataset]
        if "path" in entry:
            return [str(file) for file in input_files(Path(entry["path"]))]
        downloads = [
            cells.DOWNLOAD.format(dataset=dataset, file=_file_name(url)) for url in download_urls(entry)
        ]
        return downloads or [cells.STORE.format(dataset=dataset, order="original")]

    def start(self) -> None:
        """Once for each run, before its first job."""
        with one_line_errors():
            claim_directory()
            os.environ[RUN_ID] = secrets.token_hex(4)
            if self._snakemake.on_slurm():
                self._snakemake.prepare_submission()
                notice_jobs_that_left_the_queue()
            redo.AFTER_FAILURE.unlink(missing_ok=True)

    def fail(self) -> None:
        """Once for each run in which a job has failed."""
        with suppress(OSError):  # a full disk may be why
            redo.AFTER_FAILURE.touch()

    def _check_partitions(self) -> None:
        """Ahead of a job's resources, from where Snakemake would show the mistake with a traceback."""
        if not self._partitions_checked and self._snakemake.may_be_for_slurm():
            with one_line_errors(), config.naming_the_source(self._layers):
                if self._snakemake.on_slurm():
                    slurm.all_nodes()
                with suppress(UnavailableError):  # a dry run beside a Slurm that does not answer
                    self.needs.site.check_partitions()
        self._partitions_checked = True


def _file_name(url: str) -> str:
    return re.sub(r"^\W|[^\w.-]", "_", unquote(urlsplit(url).path).rpartition("/")[2]) or "graph"
