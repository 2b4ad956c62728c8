"""Exact common-neighbour counting and SCAN clustering on big graphs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from scancore.support.errors import (
    InputError,
    OutOfMemoryError,
    ReadingWarning,
    ScancoreError,
    UnavailableError,
)

if TYPE_CHECKING:
    from scancore.api.clustering import Clustering
    from scancore.api.communities import Communities
    from scancore.api.coreness import Coreness
    from scancore.api.counts import Counts
    from scancore.api.functions import cluster, communities, coreness, count, similar, sweep, triangles, truss
    from scancore.api.reading import as_graph, read
    from scancore.api.similar import Similar
    from scancore.api.sweep import Sweep
    from scancore.api.truss import Truss
    from scancore.graph.csr import Graph

__version__ = "0.3.0"
__all__ = [
    "Clustering",
    "Communities",
    "Coreness",
    "Counts",
    "Graph",
    "InputError",
    "OutOfMemoryError",
    "ReadingWarning",
    "ScancoreError",
    "Similar",
    "Sweep",
    "Truss",
    "UnavailableError",
    "as_graph",
    "cluster",
    "communities",
    "coreness",
    "count",
    "read",
    "similar",
    "sweep",
    "triangles",
    "truss",
]

# Loaded on first use, so that --help and the Snakefile do not wait for numba.
_HOMES = {
    "Clustering": "api.clustering",
    "Communities": "api.communities",
    "Coreness": "api.coreness",
    "Counts": "api.counts",
    "Graph": "graph.csr",
    "Similar": "api.similar",
    "Sweep": "api.sweep",
    "Truss": "api.truss",
    "as_graph": "api.reading",
    "cluster": "api.functions",
    "communities": "api.functions",
    "coreness": "api.functions",
    "count": "api.functions",
    "read": "api.reading",
    "similar": "api.functions",
    "sweep": "api.functions",
    "triangles": "api.functions",
    "truss": "api.functions",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'scancore' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"scancore.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
