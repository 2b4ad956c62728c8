"""Graphs whose two ends are different kinds of thing. A vertex's id starts with its kind: userId:1."""

from itertools import accumulate

import numpy as np

from scancore.formats.request import Request
from scancore.formats.tabular import column_names
from scancore.graph.build import Chunks
from scancore.graph.csr import Graph
from scancore.support.errors import InputError
from scancore.support.memory import require_memory

BOTH_MODES = "use --two-mode if they are different kinds of thing, or --one-mode if equal ids are one vertex"

_BYTES_PER_NAME = 130
_TELLING = 7  # what chance gives e^-7 of the time, or once in 1,000 tables, is taken for no chance


def kinds_named(headings: list[str] | None) -> list[str]:
    first, second = (
        column_names.id_space(heading) or heading.replace(":", " ").strip()
        for heading in headings or ("", "")
    )
    return [first, second] if first and second and first != second else ["row", "column"]


def join(
    kinds: list[str], row_ids: np.ndarray, column_ids: np.ndarray, used: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The ascending ids of both kinds, and the positions in them of the rows and of the columns."""
    require_memory(_BYTES_PER_NAME * (size := len(row_ids) + len(column_ids)), f"naming {size:,} vertices")
    is_vertex = np.ones(size, bool) if used is None else used.ravel()
    sides = zip(kinds, (row_ids, column_ids), np.split(is_vertex, [len(row_ids)]), strict=True)
    names = [f"{kind}:{own}" for kind, ids, flags in sides for own in ids[flags].tolist()]
    if len(set(names)) < len(names):
        raise InputError("two vertices of one kind have the same id as text")
    order = sorted(range(len(names)), key=names.__getitem__)
    positions = np.zeros(size, np.uint32)
    positions[np.flatnonzero(is_vertex)[order]] = np.arange(len(names))
    return np.array(names, object)[order], positions[: len(row_ids)], positions[len(row_ids) :]


def mentions(vertices: int, arcs: Chunks) -> np.ndarray:
    """How often each vertex is a source, a target, and both at once."""
    counts = np.zeros((3, vertices), np.int64)
    for sources, targets in arcs():
        for row, ends in zip(counts, (sources, targets, sources[sources == targets]), strict=True):
            np.add.at(row, ends, 1)
    return counts


def ask_if_two_kinds(headings: list[str] | None, graph: Graph, arcs: Chunks, request: Request) -> None:
    """Refuse a table in which an id of both columns may be two vertices."""
    are_names = graph.ids.dtype == object
    if column_names.name_one_kind(headings) if headings else are_names or not _is_lopsided(graph, arcs):
        return None
    counts = mentions(graph.vertices, arcs)
    if not (shared := graph.ids[counts[:2].all(axis=0)][:1].tolist()):
        return None
    where = "under both {!r} and {!r}".format(*headings) if headings else "in both columns"
    question = f"{shared[0]!r} stands {where}; {BOTH_MODES}"
    kinds = set(map(column_names.kind_named, headings or ()))
    if headings and column_names.THING in kinds and None not in kinds:
        if are_names and not all(map(column_names.id_space, headings)):
            return request.doubt(f"took equal names as one vertex: {question}")
    elif are_names or _show_one_kind(counts, arcs):
        return None
    raise InputError(question)


def _is_lopsided(graph: Graph, arcs: Chunks) -> bool:
    """Without headings one kind is the custom, unless one column's numbers stop well short of the other's.

    That takes a pass, so it is asked only of rows with loops, or with two for each id, as incidences have.
    """
    loops = graph.notes["loops_dropped"]
    is_twice = graph.edges + loops + graph.notes["repeats_dropped"] == 2 * graph.vertices > 0
    if loops < _TELLING and not (is_twice and (mentions(graph.vertices, arcs) == 2).all(axis=1).any()):
        return False
    highest = accumulate(([ends.max(initial=0) for ends in pair] for pair in arcs()), np.maximum)
    return all(min(so_far) < 0.9 * (graph.vertices - 1) for so_far in highest)


def _show_one_kind(counts: np.ndarray, arcs: Chunks) -> bool:
    """Two numberings meet in a row by chance. Ends do so far less or more often, or come in order."""
    as_source, as_target, as_loop = counts
    rows, looped = as_source.sum(), np.count_nonzero(as_loop)
    fewer, more = sorted((looped, -np.expm1(-as_source / rows * as_target).sum()))
    if 4 * fewer + _TELLING <= more or (not looped and counts[:2].all()):
        return True
    falling = sum(np.count_nonzero(sources > targets) for sources, targets in arcs())
    smaller, greater = (as_target, as_source) if falling else (as_source, as_target)
    chance_of_order = (np.cumsum(smaller) - (0 if looped else smaller)) / rows @ greater / rows
    return falling in (0, rows - as_loop.sum()) and chance_of_order**rows < np.exp(-_TELLING)
