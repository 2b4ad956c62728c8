"""Tables whose header is known, as in Parquet and in data frames, under the rules of tables in text."""

from typing import Any

import numpy as np

from scancore.formats.declared import from_dense
from scancore.formats.kinds import counts_up, excerpt, number_of
from scancore.formats.labels import from_columns
from scancore.formats.request import Request
from scancore.formats.tabular import column_names, lists, matrix
from scancore.formats.tabular.columns import choose_columns
from scancore.formats.tabular.sample import FEW_ROWS, MOST_ROWS, Table
from scancore.graph.csr import Graph
from scancore.support.errors import InputError


def columns_or_labels(
    header: list[str], rows: Table, complete: bool, request: Request
) -> list[int] | matrix.Labels:
    """The columns of the ends and of any values, or where the labels of a matrix are."""
    header = ["" if name == "Unnamed: 0" else name for name in header]  # as pandas reads an empty heading
    if not request.columns and request.format != "edges":
        if labels := matrix.find_labels([header, *rows], complete, True, request.format == "matrix"):
            return labels
        if request.format:
            raise InputError("this is no adjacency matrix: it must hold only numbers beside its labels")
    return choose_columns([] if counts_up(header) else header, rows, complete, len(header), request)


def only_labels_rows(index: list[str], columns: list[str]) -> bool:
    """Whether a frame's index, with these names, holds no end."""
    pair = column_names.named_ends(index + columns) or ()
    return len(index) == 1 and len(columns) > 1 and 0 not in pair


def from_pandas(frame: Any, request: Request) -> Graph:
    frame = frame.to_frame(frame.name or "value") if frame.ndim == 1 else frame
    if frame.columns.nlevels > 1:
        frame = frame.set_axis(["_".join(filter(None, map(str, name))) for name in frame.columns], axis=1)
    above, index = [str(name).strip() for name in frame.columns], frame.index
    if not request.columns and request.format in (None, "matrix") and _is_labelled_matrix(frame, above):
        return from_frame_matrix(frame, list(map(str, index)), request)
    has_labels = index.nlevels > 1 or index.name is not None or index.dtype.kind not in "iu"
    if has_labels and not (request.counts_columns and len(above) > 1):
        names = [f"level_{level}" if name is None else str(name) for level, name in enumerate(index.names)]
        if (index.is_unique or index.name is None) and only_labels_rows(names, above):
            names = [""]
        frame, above = frame.reset_index(names=[f" {level}" for level in range(len(names))]), names + above
    if request.format == "adjlist":
        return lists.from_rows(frame.itertuples(index=False), request)
    if len(above) < 2:
        raise InputError("an edge table needs two columns")
    top = frame.iloc[: MOST_ROWS if len(above) > 2 else FEW_ROWS, :1000]
    rows = [list(map(str, row)) for row in top.astype(object).where(top.notna(), "").to_numpy().tolist()]
    columns = columns_or_labels(above[:1000], rows, len(rows) == len(frame), request)
    if isinstance(columns, matrix.Labels):
        return from_frame_matrix(frame, None if columns.left else [], request)
    if (missing := frame.iloc[:, columns[:2]].isna().any(axis=1).to_numpy()).any():
        raise InputError(f"row {index[missing.argmax()]} of the edge table lacks an end")
    sources, targets, *values = (frame.iloc[:, column] for column in columns)
    headings = [above[column] for column in columns[:2]]
    return from_columns([sources.to_numpy(), targets.to_numpy(), *map(_numbers, values)], request, headings)


def from_frame_matrix(frame: Any, left: list[str] | None, request: Request) -> Graph:
    """Without `left`, the first column holds the labels of the rows."""
    if left is None:
        left, frame = list(map(str, frame.iloc[:, 0])), frame.iloc[:, 1:]
    cells = _numbers(frame)
    if cells.dtype == object:
        numbers = np.frompyfunc(number_of, 1, 1)(cells)
        for (row, column), number in np.ndenumerate(numbers):
            is_diagonal = row == column and len(cells) == cells.shape[1]  # it is often marked
            if number is None and not is_diagonal:
                raise InputError(f"{excerpt(str(cells[row, column]))} in the matrix is no number")
        cells = numbers.astype(float)
    above = [str(name).strip() for name in frame.columns]
    is_unlabelled = not left and counts_up(above)
    return from_dense(cells, (left, [] if is_unlabelled else above), request)


def _is_labelled_matrix(frame: Any, above: list[str]) -> bool:
    """Its index repeats its headings, or it is a pivot table."""
    if frame.index.nlevels > 1 or not all(dtype.kind in "biuf" for dtype in frame.dtypes):
        return False
    if frame.index.name is not None and frame.columns.name is not None:
        return True
    left = list(map(str, frame.index)) if len(frame) == len(above) else []
    return sorted(left) == sorted(above) and not (counts_up(left) and counts_up(above))


def _numbers(part: Any) -> np.ndarray:
    """Those of a column or a frame, in their own precision. Text stays as it is."""
    types = {
        getattr(dtype, "numpy_dtype", dtype) for dtype in (part.dtypes if part.ndim > 1 else [part.dtype])
    }
    is_numeric = all(dtype.kind in "biuf" for dtype in types)
    return part.to_numpy(
        (np.float32 if types == {np.dtype("f4")} else float) if is_numeric else object, na_value=np.nan
    )
