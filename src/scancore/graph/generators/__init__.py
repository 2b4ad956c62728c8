"""Seeded synthetic graphs. The same spec gives the same graph on any number of threads."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from scancore.graph.csr import Graph
from scancore.graph.generators.spec import check_spec
from scancore.graph.store import fingerprinted
from scancore.support.parallel import thread_count

# Loaded on first use, since NetworKit and numba are slow to import.
_GENERATORS = {
    "barabasi_albert": "barabasi_albert:generate",
    "lfr": "lfr:generate",
    "rmat": "random_arcs:rmat",
    "uniform": "random_arcs:uniform",
}


def generate(spec: Mapping[str, Any], threads: int | None = None) -> Graph:
    """Build a synthetic graph.

    Parameters
    ----------
    spec
        The generator's name and its parameters, as in a catalogue entry.
    threads
        CPU threads. None takes every core.

    Returns
    -------
    Graph
        Its `notes` hold the spec, with the defaults filled in.

    Examples
    --------
    >>> from scancore.graph.generators import generate
    >>> generate({"generator": "rmat", "scale": 8, "edge_factor": 16, "seed": 1}).vertices
    256
    """
    name, parameters = check_spec(spec)
    graph = resolve_name(f"{__name__}.{_GENERATORS[name]}")(**parameters, threads=thread_count(threads))
    notes = {
        "spec": {"generator": name, **parameters},
        "mean_degree": round(2 * graph.edges / graph.vertices, 3),
    }
    return fingerprinted(graph.but(notes=notes | graph.notes))
