"""Graphs whose two ends are different kinds of thing. A vertex's id starts with its kind: userId:1."""

from collections.abc import Callable, Iterable

import numpy as np

from scancore.formats.kinds import Doubt
from scancore.formats.tabular import column_names
from scancore.graph.build import Arcs
from scancore.support.errors import InputError
from scancore.support.memory import require_memory

BOTH_MODES = "use --two-mode if they are different kinds of thing, or --one-mode if equal ids are one vertex"

_BYTES_PER_NAME = 130
_TELLING_LOOPS = 5  # where chance would give so many, it gives none less than once in 100 times
_TELLING_ROWS = 10


def kinds_named(headings: tuple[str, str] | None) -> tuple[str, str]:
    first, second = (
        column_names.id_space(heading) or heading.replace(":", " ").strip()
        for heading in headings or ("", "")
    )
    return (first, second) if first and second and first != second else ("row", "column")


def join(
    kinds: tuple[str, str], row_ids: np.ndarray, column_ids: np.ndarray, used: np.ndarray | None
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


def mentions(vertices: int, arcs: Callable[[], Iterable[Arcs]]) -> tuple[np.ndarray, int, int]:
    """How often each vertex is a source and a target, the loops, and the arcs to a smaller id."""
    counts, loops, backward = np.zeros((2, vertices), np.int64), 0, 0
    for sources, targets in arcs():
        np.add.at(counts[0], sources, 1)
        np.add.at(counts[1], targets, 1)
        loops += int(np.count_nonzero(sources == targets))
        backward += int(np.count_nonzero(sources > targets))
    return counts, loops, backward


def ask_if_two_kinds(
    headings: tuple[str, str], ids: np.ndarray, arcs: Callable[[], Iterable[Arcs]]
) -> list[str]:
    """Refuse a table in which an id of both columns may be two vertices."""
    if column_names.name_one_kind(headings):
        return []
    counts, loops, backward = mentions(len(ids), arcs)
    if not (shared := np.flatnonzero(counts.all(axis=0))).size:
        return []
    question = (
        f"{ids[shared[:1]].tolist()[0]!r} stands under both {headings[0]!r} and {headings[1]!r}; {BOTH_MODES}"
    )
    kinds = set(map(column_names.kind_named, headings))
    if column_names.THING in kinds and None not in kinds:
        if ids.dtype == object and not all(map(column_names.id_space, headings)):
            return [Doubt(f"took equal names as one vertex: {question}")]
        raise InputError(question)
    # Two numberings meet in a row by chance. Ends of edges do so far less or more often, or come in order.
    rows = int(counts[0].sum())
    fewer, more = sorted((loops, counts[0].astype(float) @ counts[1] / rows))
    is_ordered = not loops and rows >= _TELLING_ROWS and backward in (0, rows)
    is_one_kind = is_ordered or 4 * fewer + _TELLING_LOOPS <= more
    if ids.dtype == object or is_one_kind:
        return []
    most = np.count_nonzero(counts, axis=1).max()
    are_keys = all(column_names.words(heading)[-1:] == ["id"] for heading in headings)
    if are_keys or column_names.THING in kinds or 2 * len(shared) < most >= _TELLING_ROWS:
        raise InputError(question)
    # Two kinds of thing are seldom equally many.
    if loops and len(shared) < 0.9 * most:
        raise InputError(question)
    return [Doubt(f"took equal numbers as one vertex: {question}")] if loops else []
