"""Exact common-neighbour counting and SCAN clustering on big graphs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from scancore.support.errors import InputError, OutOfMemoryError, ScancoreError, UnavailableError

if TYPE_CHECKING:
    from scancore.api.clustering import Clustering
    from scancore.api.counts import Counts
    from scancore.api.functions import cluster, count, sweep
    from scancore.api.grid import Sweep
    from scancore.api.interop import as_graph
    from scancore.formats.read import read
    from scancore.graph.csr import Graph

__version__ = "0.1.0"
__all__ = [
    "Clustering",
    "Counts",
    "Graph",
    "InputError",
    "OutOfMemoryError",
    "ScancoreError",
    "Sweep",
    "UnavailableError",
    "as_graph",
    "cluster",
    "count",
    "read",
    "sweep",
]

# Loaded on first use, so that --help and the Snakefile do not wait for numba.
_HOMES = {
    "Clustering": "api.clustering",
    "Counts": "api.counts",
    "Graph": "graph.csr",
    "Sweep": "api.grid",
    "as_graph": "api.interop",
    "cluster": "api.functions",
    "count": "api.functions",
    "read": "formats.read",
    "sweep": "api.functions",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'scancore' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"scancore.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
