"""Catalogue entries: where a dataset comes from and how large it is. Light enough for the Snakefile."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml

from scancore.formats.folders import input_files
from scancore.graph.generators.spec import planned_size

Entry = Mapping[str, Any]

PUBLISHED: dict[str, dict[str, Any]] = yaml.safe_load(
    files("scancore.datasets").joinpath("published.yaml").read_bytes()
)

_GUESSED_EDGES = 20_000_000
_EDGES_PER_VERTEX = 8
# On the low side, so that the estimate errs towards more memory.
_FILE_BYTES_PER_EDGE = {".gz": 3, ".bz2": 2, ".xz": 2, ".zst": 3, ".zip": 3, ".parquet": 3, ".graph": 0.4}
_PLAIN_BYTES_PER_EDGE = 8


def download_urls(entry: Entry) -> list[str]:
    """What to fetch, the graph's own file first. A BVGraph needs its properties beside it."""
    if "url" not in entry:
        return []
    url = entry["url"]
    if entry.get("format") == "bvgraph":
        parts = urlsplit(url)
        return [url, parts._replace(path=parts.path.removesuffix(".graph") + ".properties").geturl()]
    return [url]


def estimate_size(entry: Entry) -> tuple[int, int]:
    """(vertices, edges) for planning a job: as stated or generated, else guessed from a file's size."""
    if "generator" in entry:
        return planned_size(entry)
    edges = entry["edges"] if "edges" in entry else _guess_edges(entry)
    return entry.get("vertices", edges // _EDGES_PER_VERTEX + 1), edges


def counts_are_exact(entry: Entry) -> bool:
    """Whether a count that differs from the entry's is an error. Under the published cleaning it is not."""
    return not entry.get("forward_arcs_only")


def _guess_edges(entry: Entry) -> int:
    if "path" not in entry or not (path := Path(entry["path"])).exists():
        return _GUESSED_EDGES
    size = sum(part.stat().st_size for part in input_files(path))
    return int(size / _FILE_BYTES_PER_EDGE.get(path.suffix.lower(), _PLAIN_BYTES_PER_EDGE))
