"""Graphs from arrays of NumPy, SciPy and MATLAB, and from Python lists. No pickle is loaded."""

import io
import math
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from numbers import Integral
from typing import IO, Any

import numpy as np

from scancore.formats.compression import naming_damage
from scancore.formats.folders import choose_member
from scancore.formats.request import Request
from scancore.formats.tabular.column_names import source_and_target, twins
from scancore.formats.tabular.columns import choose_ends, choose_weight
from scancore.formats.tabular.sample import MOST_ROWS
from scancore.graph.build import from_arcs, from_directed_chunks, require_vertices
from scancore.graph.csr import Graph
from scancore.graph.numbering import number_ids
from scancore.support.errors import InputError

_GRAPH_NAME = re.compile(r"(?i)(.*[._])?(a|w|adj\w*|net\w*|graph|edges|edge_?(index|list))")
_WIDEST_TABLE = 4


def read_npy(file: IO[bytes], request: Request) -> Graph:
    with naming_damage("NumPy"):
        if math.prod(_shape_of(file)) > file.seek(0, io.SEEK_END):
            raise InputError("the NumPy data is truncated: the header promises more than the file holds")
        file.seek(0)
        array = _load(lambda: np.lib.format.read_array(file, allow_pickle=False))
    return _from_array(array, 0, request)


def read_npz(file: IO[bytes], request: Request) -> Graph:
    import scipy.sparse

    with naming_damage("NumPy"):
        file.seek(0)
        stored = np.load(file, allow_pickle=False)
        # Only headers are read, since a labels' array may be a pickle.
        shapes = {name: _shape_of(stored.zip.open(f"{name}.npy")) for name in stored.files}
        if {"format", "shape", "data"} <= set(shapes):
            file.seek(0)
            return from_sparse(scipy.sparse.load_npz(file), 0, request)
        for prefix in (name.removesuffix("indptr") for name in shapes if name.endswith("indptr")):
            if _GRAPH_NAME.fullmatch(prefix[:-1] or "a") and request.member in (None, prefix[:-1]):
                parts = tuple(stored[prefix + part] for part in ("data", "indices", "indptr"))
                return from_sparse(scipy.sparse.csr_array(parts, tuple(stored[prefix + "shape"])), 0, request)
        lists = [name for name, shape in shapes.items() if len(shape) == 1]
        pair = source_and_target(lists) or next((pair for pair, sure in twins(lists) if sure), None)
        if pair and not request.member and "shape" not in shapes:
            return from_columns(
                _load(lambda: stored[lists[pair[0]]]), _load(lambda: stored[lists[pair[1]]]), request.threads
            )
        name = _choose(shapes, request)
        array = _load(lambda: stored[name])
    return _noting(_from_array(array, 0, request), name, list(shapes))


def read_mat(file: IO[bytes], request: Request) -> Graph:
    import scipy.io

    if file.read(10) == b"MATLAB 7.3":
        raise InputError("this is MATLAB 7.3, which is not read; save it again with -v7")
    with naming_damage("MATLAB"):
        for _, shape, kind in scipy.io.whosmat(file):
            request.allowance.spend(0 if kind in ("sparse", "logical") else math.prod(shape))
        arrays = dict(_arrays_in(scipy.io.loadmat(file, struct_as_record=False), ""))
    name = _choose({name: array.shape for name, array in arrays.items()}, request)
    return _noting(_from_array(arrays[name], 1, request), name, list(arrays))


def from_sparse(sparse: Any, first_id: int, request: Request) -> Graph:
    """A stored zero is no edge."""
    import scipy.sparse  # slow to load, and gpu-check does without it

    if len(sparse.shape) != 2 or sparse.shape[0] != sparse.shape[1]:
        raise InputError(f"an adjacency matrix is square, not {' x '.join(map(str, sparse.shape))}")
    require_vertices(sparse.shape[0])
    with naming_damage("sparse matrix's"):
        if hasattr(sparse, "check_format"):
            sparse.check_format()  # SciPy's compiled code trusts the indices
        stored = scipy.sparse.coo_array(sparse.astype(sparse.dtype.newbyteorder("="), copy=False))
    rows, columns, values = (part[stored.data != 0] for part in (stored.row, stored.col, stored.data))
    stays = request.weights.keep(values, "the matrix")
    rows, columns = rows[stays], columns[stays]
    return from_arcs(rows, columns, np.arange(first_id, first_id + sparse.shape[0]), request.threads)


def _load(load: Callable[[], np.ndarray]) -> np.ndarray:
    try:
        return load()
    except ValueError as error:
        if "allow_pickle" in str(error):
            raise InputError("the array is a pickle, which is never opened because it can run code") from None
        raise


def _shape_of(file: IO[bytes]) -> tuple[int, ...]:
    formats = np.lib.format
    read_header = (
        formats.read_array_header_1_0 if formats.read_magic(file) == (1, 0) else formats.read_array_header_2_0
    )
    return read_header(file)[0]


def _arrays_in(values: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """Also those inside a struct, as the SuiteSparse collection has Problem.A."""
    for name, value in values.items():
        if name.startswith("_") or not hasattr(value, "dtype"):
            continue
        if value.dtype.kind in "biuf":
            yield prefix + name, value
        elif value.shape == (1, 1) and hasattr(value[0, 0], "__dict__"):
            yield from _arrays_in(vars(value[0, 0]), f"{prefix}{name}.")


def _choose(shapes: dict[str, tuple[int, ...]], request: Request) -> str:
    """The array that is named like a graph, or the only square one, or the only one that could be edges."""
    names = list(shapes)
    if request.member is None:
        tables = {name: shape for name, shape in shapes.items() if len(shape) == 2 and min(shape) > 1}
        squares = [name for name, shape in tables.items() if shape[0] == shape[1]]
        names = [name for name, shape in tables.items() if name in squares or min(shape) <= _WIDEST_TABLE]
        names = [name for name in names if _GRAPH_NAME.fullmatch(name)] or squares or names
    return choose_member(names, request.member, "arrays")


def _noting(graph: Graph, chosen: str, names: list[str]) -> Graph:
    if len(names) > 1:
        graph.notes["remarks"] = [f"read the array {chosen!r}; --member picks another"]
    return graph


def _from_array(array: Any, first_id: int, request: Request) -> Graph:
    if not isinstance(array, np.ndarray):
        return from_sparse(array, first_id, request)
    if array.dtype.names and array.ndim == 1:
        header, columns = list(array.dtype.names), [array[name] for name in array.dtype.names]
    elif array.ndim != 2 or array.dtype.kind not in "biufUS":
        raise InputError(f"this is not a graph: it is an array of {array.dtype} with the shape {array.shape}")
    elif not request.columns and _is_adjacency(array):
        if array.dtype.kind == "f" and np.isnan(array[~np.eye(len(array), dtype=bool)]).any():
            raise InputError("the matrix holds NaN, which is neither an edge nor none")
        return from_sparse(array, first_id, request)
    else:
        header, columns = [], list(array if len(array) == 2 != array.shape[1] else array.T)
        if len(columns) > _WIDEST_TABLE and not request.columns:
            raise InputError(
                f"this is not a graph: an array of the shape {array.shape} is neither square nor pairs of "
                "ends; if it is a table, pick two with --columns"
            )
    rows = [
        list(map(str, row)) for row in zip(*(column[:MOST_ROWS].tolist() for column in columns), strict=True)
    ]
    ends = choose_ends(header, rows if len(columns) > 2 else [], len(rows) < MOST_ROWS, request)
    if max(ends) >= len(columns):
        raise InputError(f"there is no column {max(ends) + 1}: the array has only {len(columns)}")
    weight = choose_weight(header, rows, ends, request.weights)
    if weight is not None and weight >= len(columns):
        raise InputError(f"there is no column {weight + 1} for --min-weight")
    stays = slice(None) if weight is None else request.weights.keep(columns[weight], request.weights.place)
    return from_columns(
        columns[ends[0]][stays], columns[ends[1]][stays], request.threads, request.forward_arcs_only
    )


def _is_adjacency(array: np.ndarray) -> bool:
    if array.shape[0] != array.shape[1] or array.dtype.kind in "US":
        return False
    if len(array) > _WIDEST_TABLE or np.isin(array, (0, 1)).all():
        return True
    if (
        len(array) == 2
        and {*map(frozenset, array.tolist())} == {*map(frozenset, array.T.tolist())}
        and array[0, 0]
    ):
        return False
    if len(array) > 2 and np.array_equal(array, array.T) and not array.diagonal().any():
        return True
    raise InputError(
        f"a {len(array)} x {len(array)} array may be a matrix, or hold edges in its rows or its columns; "
        "use --columns 1,2 for rows, or else save it as a sparse matrix"
    )


def from_columns(
    sources: np.ndarray, targets: np.ndarray, threads: int | None, forward_only: bool = False
) -> Graph:
    if sources.shape != targets.shape:
        raise InputError(f"sources {sources.shape} and targets {targets.shape} must be equally long lists")
    sources, targets = _plain(sources), _plain(targets)
    if sources.dtype.kind not in "iu" or targets.dtype.kind not in "iu":
        return from_labels(sources.tolist(), targets.tolist(), (), threads)
    if not (forward_only and len(sources)):
        return from_arcs(sources, targets, threads=threads)
    ids, positions = number_ids(lambda: (sources, targets))
    return from_directed_chunks(lambda: [(positions(sources), positions(targets))], ids, True, threads)


def from_labels(sources: list, targets: list, others: Collection, threads: int | None) -> Graph:
    ids, positions = number_labels([*others, *sources, *targets])
    ends = positions[len(others) :].reshape(2, -1)
    return from_arcs(ends[0], ends[1], ids, threads)


def number_labels(labels: list) -> tuple[np.ndarray, np.ndarray]:
    """The distinct labels, and where each label stands among them."""
    try:
        distinct = list(dict.fromkeys(labels))
    except TypeError as error:
        raise InputError(f"a vertex label must be hashable: {error}") from None
    if any(label is None or label != label for label in distinct):
        raise InputError("a vertex label is missing (None or NaN)")
    with suppress(TypeError):  # labels with no order among them stay as they came
        distinct = sorted(distinct)
    position = {label: index for index, label in enumerate(distinct)}
    ids = np.fromiter(distinct, object, len(distinct))
    if all(isinstance(label, Integral) and -(2**63) <= int(label) < 2**63 for label in distinct):
        ids = ids.astype(np.int64)
    return ids, np.fromiter(map(position.__getitem__, labels), np.uint32, len(labels))


def _plain(column: np.ndarray) -> np.ndarray:
    """Integers for floats such as np.loadtxt gives, where they are sure to be the ones meant."""
    if column.dtype.kind != "f":
        return column.astype(column.dtype.newbyteorder("="), copy=False)
    exact = (column == np.rint(column)) & (np.abs(column) < 2.0 ** (np.finfo(column.dtype).nmant + 1))
    if not exact.all():
        raise InputError(
            f"the vertex {column[np.argmin(exact)]} is not an exact integer; use integers or text"
        )
    return column.astype(np.int64)
