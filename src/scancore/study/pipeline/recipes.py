"""Each rule's recipe: what its job is told, and what its outputs depend on."""

import re
from dataclasses import asdict, replace
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from scancore.formats.folders import input_files
from scancore.scan.registry import KERNELS
from scancore.study.bench import fingerprints
from scancore.study.bench.fingerprints import of_input, of_modules
from scancore.study.bench.kernel_files import BUILD, made_from
from scancore.study.datasets.catalogue import VERSIONS, download_urls, pinned_checksum
from scancore.study.network.tools import installed_for
from scancore.study.pipeline import builds, cells
from scancore.study.pipeline.cells import (
    ANSWER,
    DOWNLOAD,
    EMULATED_ROUND,
    FAULTS,
    ROUND,
    STORE,
    Cell,
    Setting,
)
from scancore.study.pipeline.config import Config
from scancore.study.pipeline.config_files import ConfigError
from scancore.study.pipeline.jobs import address_variable
from scancore.study.pipeline.resources import Wildcards
from scancore.study.pipeline.schedule import Schedule
from scancore.study.pipeline.stale_outputs import Recipe, flaw_of_record, flaw_of_store
from scancore.study.pipeline.turns import Turns
from scancore.study.report.sources import record_files
from scancore.support.addresses import identity

# The library finds its kernels by name, so its imports do not lead to them.
_LIBRARY = ("api.functions", "cpu.pivot", "cuda.pivot")


class Recipes:
    def __init__(self, config: Config, schedule: Schedule, home: Path) -> None:
        self._config, self._schedule, self._home = config, schedule, home
        self._code, self._store = cache(self._digest_code), cache(self._digest_store)
        self._build = cache(self._describe_build)
        self._turns = Turns(
            config, schedule, self._is_current, lambda cell: self._variant_run(cell._asdict())["code"]
        )

    def download(self, wildcards: Wildcards) -> Recipe:
        """An entry's checksum is that of its first file."""
        urls, path = self._urls(wildcards.dataset), DOWNLOAD.format(**wildcards)
        sha256 = self._config.catalogue[wildcards.dataset].get("sha256") if path == next(iter(urls)) else None

        def is_proven() -> bool:
            found = pinned_checksum(Path(path), urls[path])
            return found is not None and found == (sha256 or found).lower()

        entry = {"url": identity(urls[path]), "sha256": sha256}
        return Recipe("download", path, None, entry, is_proven=is_proven)

    def secret_addresses(self) -> dict[str, str]:
        """For the environment. A job's own arguments would show in logs and in the list of processes."""
        urls = (pair for dataset in self._config.addresses for pair in self._urls(dataset).items())
        return {address_variable(path): url for path, url in urls if url != identity(url)}

    def graph(self, wildcards: Wildcards) -> Recipe:
        return self._graph(wildcards.dataset)

    def downloads(self, wildcards: Wildcards) -> list[str]:
        """A user's own file is no input: its fingerprint is watched, and not its date."""
        return (
            [] if "path" in self._config.catalogue[wildcards.dataset] else self._files_of(wildcards.dataset)
        )

    def reorder(self, wildcards: Wildcards) -> Recipe:
        return self._reordered(wildcards.dataset, wildcards.order)

    def answer(self, wildcards: Wildcards) -> Recipe:
        """A right answer stays right, whatever is edited."""
        path = ANSWER.format(**wildcards)
        flaw = partial(flaw_of_record, path, self._config.retry)
        entry, upstream = {"cell": dict(wildcards)}, self._store(wildcards.dataset)
        return Recipe("answer", path, VERSIONS["answer"], entry, upstream=upstream, flaw=flaw)

    def build(self, wildcards: Wildcards) -> Recipe:
        return self._build(BUILD.format(**wildcards))

    def builds(self, wildcards: Wildcards) -> list[str]:
        variant = self._config.kernels[wildcards.variant]
        return [builds.path_of(variant)] if variant.build else []

    def every_build(self, _: Wildcards) -> list[str]:
        """Also those of cells that cannot run here, so that a mistake shows before a cluster's queue."""
        in_use = (self._config.kernels[name] for name in self._config.variants)
        return list(dict.fromkeys(builds.path_of(variant) for variant in in_use if variant.build))

    def measure(self, wildcards: Wildcards) -> Recipe:
        cell, number = Cell.of(wildcards), int(wildcards.round)
        own = self._round(cell, number)
        return replace(own, flaw=lambda: own.flaw() or self._turns.why_again(cell, number))

    def emulate(self, wildcards: Wildcards) -> Recipe:
        path, run = EMULATED_ROUND.format(**wildcards), self._variant_run(dict(wildcards))
        flaw = partial(flaw_of_record, path, self._config.retry)
        upstream = self._store(wildcards.dataset)
        return Recipe("emulate", path, run["code"], upstream=upstream, extra=run, flaw=flaw)

    def timings(self, wildcards: Wildcards) -> Recipe:
        """`merging` reads the plan."""
        config, entries = self._config, self._schedule.entries
        codes = {
            f"{name} {task} {over_mpi}": self._code(name, task, over_mpi)
            for name, over_mpi in {(cell.variant, cell.ranks > 1) for cell in self._schedule.timed}
            for task in config.kernels[name].tasks
        }
        baselines = [config.baseline] if config.baseline else config.variants
        plan = {"cells": entries, "codes": codes, "baselines": baselines}

        def flaw() -> str | None:
            if _exists(FAULTS) and Path(FAULTS).stat().st_size:  # so that every run fails until it is mended
                return "an answer was wrong"
            merged = (entry["path"] for entry in entries if any(map(_exists, entry["rounds"][:1])))
            return next((f"{path} is missing or damaged" for path in merged if flaw_of_record(path)), None)

        code = of_modules("study.pipeline.merging", "study.report.timings", "study.report.sources")
        entry = {"plan": plan, "others": self.other_records(wildcards)}
        stores = [self._store(dataset, order) for dataset in config.datasets for order in config.orders]
        upstream = stores, config.repeats, config.gpu_memory
        return Recipe("timings", "results/timings.csv", code, entry, upstream=upstream, flaw=flaw)

    def agreement(self, _: Wildcards) -> Recipe:
        return Recipe("agreement", "results/records/agreed.txt", None)

    def other_records(self, _: Wildcards) -> list[str]:
        """Those of the folders that the config names, and the single records that ship with the project."""
        shipped = (self._home / "results/measured").resolve()
        studies = [config_file.parent for config_file in shipped.rglob("config.yaml")]
        found = [path for folder in self._config.records for path in record_files(Path(folder).resolve())]
        found += [path for path in record_files(shipped) if not any(map(path.is_relative_to, studies))]
        own = Path("results/records").resolve()
        return [str(path) for path in dict.fromkeys(found) if not path.is_relative_to(own)]

    def tables(self, wildcards: Wildcards) -> Recipe:
        return self._report(wildcards, "tables", "results/tables/summary.md")

    def plots(self, wildcards: Wildcards) -> Recipe:
        return self._report(wildcards, "plots", "results/plots/captions.md")

    def page(self, wildcards: Wildcards) -> Recipe:
        return self._report(wildcards, "page", "results/report.html")

    def bundle(self, wildcards: Wildcards) -> Recipe:
        config = self._config
        own = [config.kernels[name] for name in config.variants if name not in KERNELS]
        datasets = {name: self._files_of(name) for name in config.datasets}
        entry = {"config": config.resolved, "kernels": list(map(asdict, own)), "datasets": datasets}
        # A new comment changes no record, but it does belong in the bundle.
        sources = [of_input(str(file)) for variant in own for file in fingerprints.own_files(variant)]
        code, upstream = of_modules("study.pipeline.bundle"), self.timings(wildcards).digests()
        return Recipe("bundle", "results/bundle.zip", code, entry, sources, upstream)

    def cluster(self, wildcards: Wildcards) -> Recipe:
        path, entry = cells.CLUSTERS.format(**wildcards), {"eps": wildcards.eps, "mu": int(wildcards.mu)}
        return Recipe("cluster", path, of_modules(*_LIBRARY), entry, upstream=self._store(wildcards.dataset))

    def sweep(self, wildcards: Wildcards) -> Recipe:
        path, entry = cells.SWEEP.format(**wildcards), self._config.sweep
        return Recipe("sweep", path, of_modules(*_LIBRARY), entry, upstream=self._store(wildcards.dataset))

    def score_labelled(self, wildcards: Wildcards) -> Recipe:
        entry = self._config.catalogue[wildcards.dataset]
        for key in (key for key in ("path", "labels") if key in entry and not _exists(entry[key])):
            problem = f"there is no file {Path(entry[key]).absolute()}"
            raise ConfigError(problem, "catalogue", wildcards.dataset, key)
        path, settings = cells.LABELLED.format(**wildcards), {"labels": entry["labels"], **wildcards}
        labels, upstream = of_input(entry["labels"]), self._store(wildcards.dataset)
        graph = self._graph(wildcards.dataset)
        source = graph.entry | graph.extra
        return Recipe("score_labelled", path, _quality_code(), settings, labels, upstream, extra=source)

    def score_lfr(self, wildcards: Wildcards) -> Recipe:
        entry = self._config.quality | {"mixing": float(wildcards.mixing)}
        return Recipe("score_lfr", cells.PLANTED.format(**wildcards), _quality_code(), entry)

    def quality(self, _: Wildcards) -> Recipe:
        return Recipe("quality", "results/quality/quality.csv", _quality_code(), {"scores": self.scores()})

    def scores(self) -> list[str]:
        config = self._config
        labelled = (name for name, entry in config.catalogue.items() if "labels" in entry)
        return [
            *(cells.LABELLED.format(dataset=name) for name in labelled),
            *(cells.PLANTED.format(mixing=mixing) for mixing in config.quality["mixing"]),
        ]

    def network(self, wildcards: Wildcards) -> Recipe:
        """Installing a part's tool makes it again."""
        part, dataset = wildcards.get("part") or "graph_traffic", wildcards.get("dataset")
        path = f"results/network/{part}/{dataset}.md" if dataset else f"results/network/{part}.md"
        code = of_modules("study.network.list_exchange", "study.network.reordering"), installed_for(part)
        return Recipe("network", path, code, {"part": part}, upstream=dataset and self._store(dataset))

    def _graph(self, dataset: str) -> Recipe:
        entry, path = dict(self._config.catalogue[dataset]), _original(dataset)
        entry.pop("labels", None)
        files = of_input(entry["path"]) if "path" in entry else None
        source = {"file": entry["path"] if "path" in entry else self._files_of(dataset)[0]}
        version, flaw = VERSIONS[entry.get("generator", "read")], partial(flaw_of_store, path)
        return Recipe("prepare", path, version, {"entry": entry}, files, extra=source, flaw=flaw)

    def _reordered(self, dataset: str, order: str) -> Recipe:
        path, upstream = STORE.format(dataset=dataset, order=order), self._store(dataset)
        flaw = partial(flaw_of_store, path)
        return Recipe("reorder", path, VERSIONS[order], {"order": order}, upstream=upstream, flaw=flaw)

    def _digest_store(self, dataset: str, order: str = "original") -> dict[str, Any]:
        return (self._graph(dataset) if order == "original" else self._reordered(dataset, order)).digests()

    def _report(self, wildcards: Wildcards, part: str, output: str) -> Recipe:
        return Recipe(
            part, output, of_modules(f"study.report.{part}"), upstream=self.timings(wildcards).digests()
        )

    def _describe_build(self, path: str) -> Recipe:
        in_use = (self._config.kernels[name] for name in self._config.variants)
        variants = [variant for variant in in_use if variant.build and builds.path_of(variant) == path]
        sources = {str(file): of_input(str(file)) for variant in variants for file in made_from(variant)}
        flaw, extra = partial(builds.flaw_of_build, path, self._config.retry), list(map(asdict, variants))
        return Recipe("build", path, None, files=sources, extra={"variants": extra}, flaw=flaw)

    def _round(self, cell: Cell, number: int) -> Recipe:
        config, path, run = self._config, cell.path(ROUND, round=number), self._variant_run(cell._asdict())
        entry = {"repeats": config.repeats, "gpu_memory": config.gpu_memory if cell.gpus else None}
        flaw = partial(flaw_of_record, path, config.retry, partial(self._schedule.available, cell))
        upstream = self._store(cell.dataset, cell.order)
        return Recipe("measure", path, run["code"], entry, upstream=upstream, extra=run, flaw=flaw)

    def _is_current(self, cell: Cell, number: int) -> bool:
        variant, recipes = self._config.kernels[cell.variant], [self._round(cell, number)]
        recipes += [self._build(builds.path_of(variant))] if variant.build else []
        return all(_exists(recipe.output) and not recipe.why_stale() for recipe in recipes)

    def _variant_run(self, cell: dict[str, Any]) -> dict[str, Any]:
        code = self._code(cell["variant"], Setting.named(cell["setting"]).task, cell.get("ranks", 1) > 1)
        return {"cell": cell, "variant": asdict(self._config.kernels[cell["variant"]]), "code": code}

    def _digest_code(self, variant: str, task: str, over_mpi: bool) -> str:
        return fingerprints.of_variant(self._config.kernels[variant], task, over_mpi)

    def _files_of(self, dataset: str) -> list[str]:
        entry = self._config.catalogue[dataset]
        if "path" in entry:
            return [str(file) for file in input_files(Path(entry["path"]))]
        return list(self._urls(dataset)) or [_original(dataset)]

    def _urls(self, dataset: str) -> dict[str, str]:
        """By the file that each is fetched into."""
        typed = {"url": self._config.addresses[dataset]} if dataset in self._config.addresses else {}
        urls = download_urls({**self._config.catalogue[dataset], **typed})
        return {DOWNLOAD.format(dataset=dataset, file=_file_name(url)): url for url in urls}


def _quality_code() -> tuple[str, bool]:
    return of_modules("study.quality", "graph.generators.lfr", *_LIBRARY), bool(find_spec("igraph"))


def _original(dataset: str) -> str:
    return STORE.format(dataset=dataset, order="original")


def _exists(path: str) -> bool:
    return Path(path).exists()


def _file_name(url: str) -> str:
    return re.sub(r"^\W|[^\w.-]", "_", unquote(urlsplit(url).path).rpartition("/")[2]) or "graph"
