"""Inputs that list their vertices, or label a matrix. An arc's ends are places in those lists."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scancore.formats.kinds import excerpt
from scancore.formats.parser.edge_builder import ids_of_labels
from scancore.formats.request import Request
from scancore.formats.stream import Shape, Stream, build, with_attributes
from scancore.formats.two_mode import BOTH_MODES
from scancore.graph.build import check_vertex_limit, require_vertices
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

Side = tuple[Sequence, Sequence]  # the input's own ids, and their labels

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
    remarks: Iterable[str] = (),
    attributes: tuple[Sequence[dict], Sequence[dict]] = ((), ()),
) -> Graph:
    """`attributes` are those of the first vertices and of the first arcs."""
    ids, positions = _ids_of((own_ids, labels), remarks := list(remarks))
    ends = positions[np.asarray(arcs, np.int64).reshape(-1, 2)]
    stream = Stream.of(ends[:, 0], ends[:, 1], _taken(values, shape, request), ids, shape=shape)
    of_vertices, of_arcs = attributes
    vertices = zip(ids[positions[: len(of_vertices)]].tolist(), of_vertices, strict=True)
    edges = zip(*ids[ends[: len(of_arcs)].T].tolist(), of_arcs, strict=True)
    return with_attributes(build(stream, request, remarks), vertices, edges)


def from_two_modes(
    sides: tuple[Side, Side], arcs: ArrayLike, values: Any, request: Request, shape: Shape
) -> Graph:
    remarks, ends = list[str](), np.asarray(arcs, np.int64).reshape(-1, 2)
    (ids, of_row), (column_ids, of_column) = (_ids_of(side, remarks) for side in sides)
    held = _taken(values, shape, request)
    stream = Stream.of(
        of_row[ends[:, 0]], of_column[ends[:, 1]], held, ids, shape=shape, column_ids=column_ids
    )
    return build(stream, request, dict.fromkeys(remarks))


def from_matrix(
    size: tuple[int, int],
    labels: tuple[Sequence[str], Sequence[str]],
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
    if total := next((side[-1] for side in labels if side[2:] and _TOTAL.fullmatch(side[-1])), None):
        raise InputError(f"the matrix ends with {total!r}, which may be a margin; delete it, or rename it")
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
        return from_two_modes(((numbers[0], left), (numbers[1], above)), ends, values, request, shape)
    if size[0] != size[1]:
        raise InputError(rectangular(*size))
    return from_declared(numbers[0], left or above, ends, values, request, shape)


def from_dense(
    matrix: np.ndarray, labels: tuple[Sequence[str], Sequence[str]], request: Request, first_id: int = 0
) -> Graph:
    stored = is_stored(matrix)
    return from_matrix(
        (len(matrix), matrix.shape[1]), labels, np.argwhere(stored), matrix[stored], request, first_id
    )


def _taken(values: Any, shape: Shape, request: Request) -> np.ndarray | None:
    column = request.values.column
    return request.values.take(
        values, "the matrix" if shape == "matrix" else repr(column) if column else "the file"
    )


def _ids_of(side: Side, remarks: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Vertices are called by their labels if each has one of its own, and otherwise by the input's ids."""
    own_ids, texts = side[0], [str(label) for label in side[1] if label not in (None, "")]
    if len(set(texts)) == len(own_ids):
        return ids_of_labels(texts)
    remarks += ["some labels are missing or repeated, so the vertices keep the file's ids"] if texts else []
    if isinstance(own_ids, range):
        return np.arange(own_ids.start, own_ids.stop), np.arange(len(own_ids), dtype=np.uint32)
    return ids_of_labels(list(map(str, own_ids)))


def _plain(label: str) -> str:
    """Ann Lee becomes Ann.Lee, and 7 becomes X7 or V7."""
    return re.sub(r"^[XV](?=\d)|\W|_", "", label).casefold()


def labels_agree(above: list[str], left: list[str]) -> bool:
    return 2 * len(set(map(_plain, left)) & set(map(_plain, above))) > len(left)


def _counts(sides: list[list[str]]) -> bool:
    return any(side == [str(first + n) for n in range(len(side))] for side in sides for first in (0, 1))


def _is_symmetric(ends: np.ndarray) -> bool:
    return np.array_equal(np.sort(ends[:, 0] << 32 | ends[:, 1]), np.sort(ends[:, 1] << 32 | ends[:, 0]))
