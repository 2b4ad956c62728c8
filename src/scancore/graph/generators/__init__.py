"""Seeded synthetic graphs. The same spec gives the same graph on any number of threads."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from scancore.graph.csr import Graph
from scancore.graph.fingerprint import fingerprinted
from scancore.graph.generators.spec import check_spec
from scancore.support.parallel import thread_count


def generate(spec: Mapping[str, Any], threads: int | None = None) -> Graph:
    """Build the graph of a spec such as {"generator": "rmat", "scale": 16, "edge_factor": 16, "seed": 1}."""
    name, parameters = check_spec(spec)
    graph = resolve_name(f"{__name__}.{name}:generate")(**parameters, threads=thread_count(threads))
    notes = {
        "spec": {"generator": name, **parameters},
        "mean_degree": round(2 * graph.edges / graph.vertices, 3),
    }
    return fingerprinted(graph.with_notes(notes | graph.notes))
