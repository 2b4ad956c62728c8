"""Inputs that list their vertices, or label a matrix. An arc's ends are places in those lists."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scancore.formats.kinds import counts_up, excerpt
from scancore.formats.parser.edge_builder import ids_of_labels
from scancore.formats.request import Request
from scancore.formats.stream import Shape, from_ends, with_attributes
from scancore.formats.two_mode import BOTH_MODES
from scancore.graph.build import check_vertex_limit, require_vertices
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

Margins = tuple[list[str], list[str]]  # the labels at the left of a matrix, and those above it

# A slip in a size must not fill the memory with isolated vertices. Names take far more than numbers.
_FREE_VERTICES, _FREE_NAMES, _VERTICES_PER_ENTRY = 1 << 25, 1 << 20, 100

_TOTAL = re.compile(r"(?i:(grand )?totals?:?|sum)|All")  # the last is pandas's


def require_declared(vertices: int, entries: int, line: int, are_named: bool = False) -> None:
    check_vertex_limit(vertices)
    if vertices > (limit := (_FREE_NAMES if are_named else _FREE_VERTICES) + _VERTICES_PER_ENTRY * entries):
        raise InputError(
            f"line {line}: {vertices:,} vertices are more than the limit of {limit:,} for so few edges"
        )
    require_vertices(vertices)


def rectangular(rows: int, columns: int) -> str:
    return (
        f"the matrix is rectangular ({rows} x {columns}), so it is truncated or has two modes; "
        "if its rows and columns are different kinds of thing, use --two-mode"
    )


def is_stored(values: Any) -> Any:
    """A dense matrix has a cell for every pair, so 0 and nothing are no entries, even with --no-weights."""
    return (values != 0) & (values == values)


def one_by_default(weights: list, request: Request) -> Any:
    """As GEXF and Pajek specify."""
    is_weighted = request.values.filters or weights.count(None) < len(weights)
    return [1 if weight is None else weight for weight in weights] if is_weighted else None


def from_declared(
    own_ids: Sequence,
    labels: Sequence,
    arcs: ArrayLike,
    values: Any,
    request: Request,
    shape: Shape = "list",
    attributes: tuple = ((), ()),
    columns: tuple[Sequence, Sequence] | None = None,
) -> Graph:
    """`attributes` are those of the first vertices and of the first arcs.

    In a graph of two modes, `columns` holds the own ids and the labels of the targets.
    """
    ids, of_row = _ids_of(own_ids, labels, request)
    column_ids, of_column = _ids_of(*columns, request) if columns else (None, of_row)
    sources, targets = np.asarray(arcs, np.int64).reshape(-1, 2).T
    ends, name = np.stack([of_row[sources], of_column[targets]]), request.values.column
    place = "the matrix" if shape == "matrix" else repr(name) if name else "the file"
    request = replace(request, two_mode=True) if columns else request
    graph = from_ends(ends, values, ids, request, place, shape=shape, column_ids=column_ids)
    return with_attributes(graph, ids, of_row, ends, *attributes)


def from_matrix(
    size: Sequence[int],
    labels: Margins,
    arcs: ArrayLike,
    values: Any,
    request: Request,
    first_id: int = 0,
    says_two_modes: bool = False,
    shape: Shape = "matrix",
) -> Graph:
    """The labels at the left and above, either of which may be empty, tell whether it has one mode or two."""
    (left, above), ends = labels, np.asarray(arcs, np.int64).reshape(-1, 2)
    numbers = [range(first_id, first_id + count) for count in size]
    plain = [list(map(_plain, side)) for side in labels]
    for side in labels:
        if side[2:] and _TOTAL.fullmatch(side[-1]):
            raise InputError(
                f"the matrix ends with {side[-1]!r}, which may be a margin; delete it, or rename it"
            )
    two_mode = request.two_mode or (request.two_mode is None and says_two_modes)
    if left and above and plain[0] != plain[1] and not two_mode:
        # R and pandas rewrite headings, so the spelling counts only where it must.
        keys = (
            labels if set(left) == set(above) or any(len(set(side)) < len(side) for side in plain) else plain
        )
        known = set(keys[0])
        shared = next((label for label, key in zip(above, keys[1], strict=True) if key in known), None)
        may_be_unlabelled = shared is None and size[0] == size[1] and (_counts(plain) or _is_symmetric(ends))
        if request.two_mode is None and known != set(keys[1]):
            if shared or may_be_unlabelled:
                cause = f"{excerpt(shared)} labels both" if shared else "it is square"
                raise InputError(
                    f"the rows and the columns of the matrix have different labels, yet {cause}; "
                    f"if it is not truncated, {BOTH_MODES}"
                )
            two_mode = True
        elif not may_be_unlabelled:
            spelling = dict(zip(keys[1], above, strict=True)) | dict(zip(keys[0], left, strict=True))
            place = {key: index for index, key in enumerate(spelling)}
            of_row, of_column = (np.array([place[key] for key in side]) for side in keys)
            ends = np.stack([of_row[ends[:, 0]], of_column[ends[:, 1]]], 1)
            return from_declared(range(len(place)), list(spelling.values()), ends, values, request, shape)
        elif _counts(plain[:1]):
            left = above
    if two_mode:
        return from_declared(numbers[0], left, ends, values, request, shape, columns=(numbers[1], above))
    if size[0] != size[1]:
        raise InputError(rectangular(*size))
    return from_declared(numbers[0], left or above, ends, values, request, shape)


def from_dense(matrix: np.ndarray, labels: Margins, request: Request, first_id: int = 0) -> Graph:
    stored = is_stored(matrix)
    return from_matrix(matrix.shape, labels, np.argwhere(stored), matrix[stored], request, first_id)


def _ids_of(own_ids: Sequence, labels: Sequence, request: Request) -> tuple[np.ndarray, np.ndarray]:
    """Vertices are called by their labels if each has one of its own, and otherwise by the input's ids."""
    texts = [str(label) for label in labels if label not in (None, "")]
    if len(set(texts)) == len(own_ids):
        return ids_of_labels(texts)
    if texts:
        request.remark("some labels are missing or repeated, so the vertices keep the file's ids")
    if isinstance(own_ids, range):
        return np.arange(own_ids.start, own_ids.stop), np.arange(len(own_ids), dtype=np.uint32)
    return ids_of_labels(list(map(str, own_ids)))


def _plain(label: str) -> str:
    """Ann Lee becomes Ann.Lee, and 7 becomes X7 or V7."""
    return re.sub(r"^[XV](?=\d)|\W|_", "", label).casefold()


def labels_agree(above: list[str], left: list[str]) -> bool:
    return 2 * len(set(map(_plain, left)) & set(map(_plain, above))) > len(left)


def _counts(sides: list[list[str]]) -> bool:
    return any(counts_up(side) or counts_up(side, 1) for side in sides)


def _is_symmetric(ends: np.ndarray) -> bool:
    return np.array_equal(np.sort(ends[:, 0] << 32 | ends[:, 1]), np.sort(ends[:, 1] << 32 | ends[:, 0]))
