"""A stamp is a digest of the settings and the code that make a file.

It is a param of the file's rule, so Snakemake makes the file again when it changes. The file holds it too,
and so says what made it even where Snakemake has lost its notes.
"""

# ruff: noqa: B019 (a process has one Stamps, so the caches keep nothing else alive)

import json
from functools import cache
from typing import Any

from scancore.study.bench import fingerprints
from scancore.study.bench.kernel_files import made_from
from scancore.study.datasets.catalogue import VERSIONS
from scancore.study.pipeline.cells import Cell
from scancore.study.pipeline.config import Config
from scancore.support.addresses import identity
from scancore.support.source_digest import digest_of


class Stamps:
    def __init__(self, config: Config) -> None:
        self._config = config

    def entry(self, dataset: str) -> dict[str, Any]:
        """The keys that bear on the graph."""
        entry = self._config.catalogue[dataset]
        return {key: entry[key] for key in entry if key not in ("labels", "public", "url")}

    def download(self, dataset: str, path: str) -> str:
        return stamp_of(identity(self._config.downloads(dataset)[path]))

    def answer(self, dataset: str) -> str:
        """A right answer stays right, whatever is edited."""
        return stamp_of(self.graph(dataset), VERSIONS["answer"])

    def round(self, cell: Cell) -> str:
        gpu_memory = self._config.gpu_memory if cell.gpus else None
        code = self.code(cell.variant, cell.task, cell.ranks > 1)
        return stamp_of(self.graph(cell.dataset, cell.order), code, self._config.repeats, gpu_memory)

    def emulation(self, cell: Cell) -> str:
        return stamp_of(self.graph(cell.dataset), self.code(cell.variant, cell.task, False))

    @cache
    def graph(self, dataset: str, order: str = "original") -> str:
        if order != "original":
            return stamp_of(self.graph(dataset), order, VERSIONS[order])
        entry = self._config.catalogue[dataset]
        source = fingerprints.of_input(entry["path"]) if "path" in entry else identity(entry.get("url", ""))
        return stamp_of(self.entry(dataset), source, VERSIONS[entry.get("generator", "read")])

    @cache
    def build(self, path: str) -> str:
        files = (str(file) for variant in self._config.builds[path] for file in made_from(variant))
        return stamp_of({file: fingerprints.of_input(file) for file in files})

    @cache
    def code(self, variant: str, task: str, over_mpi: bool) -> str:
        return fingerprints.of_variant(self._config.kernels[variant], task, over_mpi)


def stamp_of(*parts: Any) -> str:
    return digest_of([json.dumps(parts, sort_keys=True).encode()])
