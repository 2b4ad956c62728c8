"""`read` and `as_graph`, which speak to Python: in its terms, and through warnings."""

import inspect
import os
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

from scancore.api.interop import from_object
from scancore.api.result import GraphResult
from scancore.formats.kinds import Doubt
from scancore.formats.request import Request
from scancore.graph.csr import Graph
from scancore.support.errors import InputError, ReadingWarning

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {*inspect.signature(Request.asked).parameters, "unknown"}
_SWITCHES = {
    **{"header": "header=True", "no-header": "header=False", "no-weights": "weights=False"},
    **{"two-mode": "two_mode=True", "one-mode": "two_mode=False"},
}
# What a message quotes from the input stays as it is.
_FLAG = re.compile(
    r"""(?<!\w)'[^']*'|"[^"]*"|(?<![\w/.-])--(?P<flag>[a-z-]+)"""
    r"""(?: (?P<value>\d+,\d+|(?<=--format )[\w-]+|zero|count))?"""
)


def read(
    path: str | Path,
    format: str | None = None,
    columns: str | Sequence | None = None,
    forward_arcs_only: bool = False,
    threads: int | None = None,
    *,
    header: bool | None = None,
    member: str | None = None,
    min_weight: float | None = None,
    weight: str | int | None = None,
    weights: bool = True,
    repeated: str = "sum",
    two_mode: bool | None = None,
) -> Graph:
    """Read a graph from a file, an archive or a folder.

    Parameters
    ----------
    path
        Where it is. It may be compressed.
    format
        Such as "edges" or "mtx". None recognises it.
    columns
        The two ends in a table, such as "from,to" or "2,3".
    forward_arcs_only
        Drop the arcs from a larger to a smaller id, in place of making edges of them.
    threads
        CPU threads. None takes every core.
    header
        Whether a table's first row is a header. None works it out.
    member
        A file of an archive, a sheet or an array.
    min_weight
        Drop the edges that are lighter than this.
    weight
        The column or attribute that holds the weights. None works it out.
    weights
        False ignores all values, so that every listed row or stored entry is an edge.
    repeated
        The weight of repeated rows is their "sum" or their "max". With "count", it is their number.
    two_mode
        Whether the two ends are different kinds of thing. None works it out.

    Returns
    -------
    Graph
        Its `notes` say what was dropped. A doubtful reading also gives a `ReadingWarning`.

    Examples
    --------
    >>> import pathlib, scancore
    >>> _ = pathlib.Path("calls.csv").write_text("source,target\\nann,bo\\nbo,cy\\n")
    >>> scancore.read("calls.csv").edges
    2
    """
    options = dict(locals())
    return graph_of(Path(options.pop("path")), keep_weights=True, **options)


def with_options_of(model: Callable[..., Any]) -> Callable[[Function], Function]:
    """Show and check a function's `**options` as the keywords that `model` has after its first parameter."""

    def decorate(function: Any) -> Any:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        _, *offered = inspect.signature(model).parameters.values()
        added = [
            one.replace(kind=one.KEYWORD_ONLY) for one in offered if one.name not in signature.parameters
        ]
        names = {parameter.name for parameter in own + added}

        @wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            if unknown := keywords.keys() - names:
                raise TypeError(f"{function.__name__}() got an unexpected keyword argument {min(unknown)!r}")
            return function(*arguments, **keywords)

        vars(checked)["__signature__"] = signature.replace(parameters=own + added)
        return checked

    return decorate


@with_options_of(read)
def as_graph(
    source: Any,
    threads: int | None = None,
    **options: Any,
) -> Graph:
    """Make a Graph of what you already hold. Directions, loops and repeats are dropped.

    Parameters
    ----------
    source
        A path; pairs, triples or records; a pandas, polars or pyarrow table; a dense or sparse matrix; or a
        NetworkX, igraph or NetworKit graph.
    threads
        CPU threads. None takes every core.
    format, columns, forward_arcs_only, header, member, min_weight, weight, weights, repeated, two_mode
        As for `read`.

    Returns
    -------
    Graph
        Every function takes it without converting again.

    Examples
    --------
    >>> import scancore
    >>> graph = scancore.as_graph([("ann", "bo", 2), ("bo", "ann", 2), ("bo", "cy", 5)])
    >>> graph.ids.tolist(), graph.edges, graph.weights.tolist()
    (['ann', 'bo', 'cy'], 2, [2.0, 2.0, 5.0, 5.0])
    """
    return graph_of(source, threads=threads, keep_weights=True, **options)


def graph_of(source: Any, **options: Any) -> Graph:
    """`options` are those of `Request.asked`."""
    with in_pythons_terms():
        request = Request.asked(**options)
        if isinstance(source, str | os.PathLike):
            from scancore.formats.read import read_path

            graph, origin = read_path(os.fspath(source), request), f"{source}: "
        else:
            graph, origin = from_object(source, request), ""
    if not isinstance(source, Graph | GraphResult) and (remarks := graph.notes.get("remarks")):
        for remark in remarks:
            if isinstance(remark, Doubt):
                warnings.warn(origin + _reworded(remark), ReadingWarning, _levels_to_the_caller())
        graph.notes["remarks"] = list(map(_reworded, remarks))
    return graph


@contextmanager
def in_pythons_terms() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.args = (_reworded(str(error)),)
        raise


def _reworded(message: str) -> str:
    def keyword(found: re.Match) -> str:
        flag, name = found["flag"], (found["flag"] or "").replace("-", "_")
        if flag not in _SWITCHES and name not in _OPTIONS:
            return found[0]
        return f'{name}="{found["value"]}"' if found["value"] else _SWITCHES.get(flag, f"`{name}`")

    return _FLAG.sub(keyword, message)


def _levels_to_the_caller() -> int:
    modules = (frame.frame.f_globals.get("__name__", "") for frame in inspect.stack(0))
    return next((level for level, name in enumerate(modules) if name.partition(".")[0] != "scancore"), 1)
