"""Graphs from arrays of NumPy, SciPy and MATLAB. No pickle is loaded."""

import io
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np

from scancore.formats.compression import naming_damage
from scancore.formats.declared import from_dense, rectangular
from scancore.formats.folders import choose_member
from scancore.formats.labels import from_columns
from scancore.formats.request import Request
from scancore.formats.stream import from_ends
from scancore.formats.tabular import lists
from scancore.formats.tabular.column_names import named_ends
from scancore.formats.tabular.columns import choose_columns
from scancore.formats.tabular.sample import MOST_ROWS
from scancore.graph.build import require_vertices
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

_GRAPH_NAME = re.compile(r"(?i)(.*[._])?(a|w|adj\w*|net\w*|graph|edges|edge_?(index|list))")
_WIDEST_TABLE = 4


def read_npy(file: IO[bytes], request: Request) -> Graph:
    with _loading():
        if math.prod(_shape_of(file)) > file.seek(0, io.SEEK_END):
            raise InputError("the NumPy data is truncated: the header promises more than the file holds")
        file.seek(0)
        array = np.lib.format.read_array(file, allow_pickle=False)
    return from_array(array, request)


def read_npz(file: IO[bytes], request: Request) -> Graph:
    import scipy.sparse

    with _loading():
        file.seek(0)
        stored = np.load(file, allow_pickle=False)
        # Only headers are read, since a labels' array may be a pickle.
        shapes = {name: _shape_of(stored.zip.open(f"{name}.npy")) for name in stored.files}
        if {"format", "shape", "data"} <= set(shapes):
            file.seek(0)
            return from_sparse(scipy.sparse.load_npz(file), request)
        for prefix in (name.removesuffix("indptr") for name in shapes if name.endswith("indptr")):
            if _GRAPH_NAME.fullmatch(prefix[:-1] or "a") and request.member in (None, prefix[:-1]):
                parts = tuple(stored[prefix + part] for part in ("data", "indices", "indptr"))
                return from_sparse(scipy.sparse.csr_array(parts, tuple(stored[prefix + "shape"])), request)
        flat = [name for name, shape in shapes.items() if len(shape) == 1]
        pair = named_ends(flat)
        if pair and not request.member and "shape" not in shapes:
            wanted = (request.values.column or "weight").lower()
            weight = [name for name in flat if name.lower() == wanted]
            request.values.place = f"the array {weight[0]!r}" if weight else ""
            return from_columns([stored[name] for name in (flat[pair[0]], flat[pair[1]], *weight)], request)
        array = stored[_choose(shapes, request)]
    return from_array(array, request)


def read_mat(file: IO[bytes], request: Request) -> Graph:
    import scipy.io

    if file.read(10) == b"MATLAB 7.3":
        raise InputError("this is MATLAB 7.3, which is not read; save it again with -v7")
    with naming_damage("MATLAB"):
        for _, shape, kind in scipy.io.whosmat(file):
            request.allowance.spend(0 if kind in ("sparse", "logical") else math.prod(shape))
        arrays = dict(_arrays_in(scipy.io.loadmat(file, struct_as_record=False), ""))
    name = _choose({name: array.shape for name, array in arrays.items()}, request)
    return from_array(arrays[name], request, 1)


def from_sparse(sparse: Any, request: Request, first_id: int = 0, is_directed: bool = False) -> Graph:
    import scipy.sparse  # slow to load, and gpu-check does without it

    if len(sparse.shape) != 2:
        raise InputError(f"an adjacency matrix has rows and columns, not the shape {sparse.shape}")
    if sparse.shape[0] != sparse.shape[1] and not request.two_mode:
        raise InputError(rectangular(*sparse.shape))
    require_vertices(sum(sparse.shape) if request.two_mode else sparse.shape[0])
    with naming_damage("sparse matrix's"):
        if hasattr(sparse, "check_format"):
            sparse.check_format()  # SciPy's compiled code trusts the indices
        stored = scipy.sparse.coo_array(sparse.astype(sparse.dtype.newbyteorder("="), copy=False))
        if not getattr(sparse, "has_canonical_format", True) and request.values.repeated == "sum":
            stored = stored.astype(
                np.result_type(stored.dtype, np.float32 if stored.dtype == np.float32 else float), copy=False
            )
            stored = stored.tocsr().tocoo()  # repeats are added up, and their sum may be 0
    numbers = np.arange(first_id, first_id + max(sparse.shape))
    ids, column_ids = (numbers[:size] for size in sparse.shape)
    fields = {"shape": "matrix", "column_ids": column_ids, "is_directed": is_directed}
    return from_ends((stored.row, stored.col), stored.data, ids, request, "the matrix", **fields)


@contextmanager
def _loading() -> Iterator[None]:
    with naming_damage("NumPy"):
        try:
            yield
        except ValueError as error:
            if "allow_pickle" in str(error):
                raise InputError(
                    "the array is a pickle, which is never opened because it can run code"
                ) from None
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
    chosen = choose_member(names, request.member, "arrays")
    if len(shapes) > 1:
        request.remark(f"read the array {chosen!r}; --member picks another")
    return chosen


def from_array(array: Any, request: Request, first_id: int = 0) -> Graph:
    if not isinstance(array, np.ndarray):
        return from_sparse(array, request, first_id)
    if array.dtype.names and array.ndim == 1:
        header, columns = list(array.dtype.names), [array[name] for name in array.dtype.names]
    elif array.ndim != 2 or array.dtype.kind not in "biufUSO":
        raise InputError(f"this is not a graph: it is an array of {array.dtype} with the shape {array.shape}")
    elif request.format == "adjlist":
        return lists.from_rows(array.tolist(), request)
    elif not request.columns and _is_matrix(array, request):
        return from_dense(array, ([], []), request, first_id)
    else:
        header, columns = [], list(array if len(array) == 2 != array.shape[1] else array.T)
        if len(columns) > _WIDEST_TABLE and not request.columns:
            raise InputError(
                f"this is not a graph: the shape {array.shape} is neither square nor that of pairs; "
                "use --two-mode if it is a matrix of two kinds of thing, --columns if it is a table, or "
                "--format adjlist-from-0 if row i lists the neighbours of vertex i"
            )
    rows = [
        list(map(str, row)) for row in zip(*(column[:MOST_ROWS].tolist() for column in columns), strict=True)
    ]
    chosen = choose_columns(header, rows if columns[2:] else [], len(rows) < MOST_ROWS, len(columns), request)
    headings = [header[index] for index in chosen[:2]] if header else None
    return from_columns([columns[index] for index in chosen], request, headings)


def _is_matrix(array: np.ndarray, request: Request) -> bool:
    if request.format in ("edges", "matrix") or array.dtype.kind in "USO":
        return request.format == "matrix" and array.dtype.kind not in "USO"
    is_binary = min(array.shape) <= _WIDEST_TABLE and np.isin(array, (0, 1)).all()
    if array.shape[0] != array.shape[1]:
        return bool(request.two_mode and (is_binary or min(array.shape) > _WIDEST_TABLE))
    if len(array) > _WIDEST_TABLE or is_binary or (array[:, :2] != np.trunc(array[:, :2])).any():
        return True
    if (
        len(array) == 2
        and {*map(frozenset, array.tolist())} == {*map(frozenset, array.T.tolist())}
        and array[0, 0]
    ):
        return False
    if len(array) > 2 and (np.array_equal(array, array.T) or not array.diagonal().any()):
        return True
    raise InputError(
        f"a {len(array)} x {len(array)} array may be a matrix, or hold edges in its rows or its columns; "
        "use --columns 1,2 for rows, or --format matrix"
    )
