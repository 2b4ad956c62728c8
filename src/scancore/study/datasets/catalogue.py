"""Where each dataset comes from, how large it is, and its published timings. It loads no numba."""

import csv
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml

from scancore.formats.folders import input_files
from scancore.graph.generators.spec import planned_size
from scancore.support.addresses import identity

Entry = Mapping[str, Any]

PUBLISHED: dict[str, dict[str, Any]] = yaml.safe_load(Path(__file__).with_name("published.yaml").read_bytes())

# Raise a number when the same entry gives another graph or answer, and every results folder makes it again.
# tests/study/test_golden.py says when. A digest of the code would repeat a study after each refactoring.
VERSIONS = {
    **{"read": 3, "barabasi_albert": 1, "lfr": 1, "rmat": 1, "uniform": 1},
    **{"random": 1, "rev_deg": 1, "answer": 1},
}

_GUESSED_EDGES = 20_000_000
_EDGES_PER_VERTEX = 8
# On the low side, so that the estimate errs towards more memory.
_FILE_BYTES_PER_EDGE = {".gz": 3, ".bz2": 2, ".xz": 2, ".zst": 3, ".zip": 3, ".parquet": 3, ".graph": 0.4}
_PLAIN_BYTES_PER_EDGE = 8
CITATION = (
    'Che, Lai, Sun, Luo and Wang, "Accelerating All-Edge Common Neighbor Counting on Three Processors" '
    "(ICPP 2019); timing tables from RapidsAtHKUST/AccTriCnt"
)
MACHINE = "NVIDIA TITAN Xp (12 GB)"
EPS, MU = "0.2", 5
ORDERS = ("original", "rev_deg")


def download_urls(entry: Entry) -> list[str]:
    """What to fetch, the graph's own file first. A BVGraph needs its properties beside it."""
    if "url" not in entry:
        return []
    url = entry["url"]
    if entry.get("format") == "bvgraph":
        parts = urlsplit(url)
        return [url, parts._replace(path=parts.path.removesuffix(".graph") + ".properties").geturl()]
    return [url]


def checksum_file(download: Path) -> Path:
    return download.with_name(f"{download.name}.sha256")


def pinned_checksum(download: Path, url: str) -> str | None:
    """The SHA-256 checksum that the file had when it last came from that address."""
    record = checksum_file(download)
    heading, _, line = (record.read_text("utf-8") if record.exists() else "").partition("\n")
    return line[:64] if heading in (f"# {identity(url)}", f"# {url}") else None


def estimate_size(entry: Entry) -> tuple[int, int]:
    """(vertices, edges) for planning a job: as stated or generated, else guessed from a file's size."""
    if "generator" in entry:
        return planned_size(entry)
    edges = entry.get("edges", _GUESSED_EDGES)
    if "edges" not in entry and "path" in entry and (path := Path(entry["path"])).exists():
        size = sum(part.stat().st_size for part in input_files(path))
        edges = int(size / _FILE_BYTES_PER_EDGE.get(path.suffix.lower(), _PLAIN_BYTES_PER_EDGE))
    return entry.get("vertices", edges // _EDGES_PER_VERTEX + 1), edges


def counts_are_exact(entry: Entry) -> bool:
    """Whether a count that differs from the entry's is an error. Under the published cleaning it is not."""
    return not entry.get("forward_arcs_only")


@cache
def published_timings() -> dict[tuple[str, str, str], dict[str, float]]:
    """Seconds by time column, for each (dataset, order, variant)."""
    lines = Path(__file__).with_name("published_timings.csv").read_text("utf-8").splitlines()
    timings = {}
    for row in csv.DictReader(line for line in lines if not line.startswith("#")):
        cell = row.pop("dataset"), row.pop("order"), row.pop("variant")
        timings[cell] = {column: float(seconds) for column, seconds in row.items()}
    return timings
