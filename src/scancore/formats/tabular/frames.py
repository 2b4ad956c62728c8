"""Tables whose header is known, as in Parquet and in data frames, under the rules of tables in text."""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

import numpy as np

from scancore.formats.arrays import from_columns
from scancore.formats.request import Request
from scancore.formats.tabular import matrix
from scancore.formats.tabular.columns import choose_ends, choose_weight
from scancore.formats.tabular.sample import FEW_ROWS, MOST_ROWS, Table
from scancore.graph.csr import Graph
from scancore.support.errors import InputError


def ends_or_matrix(
    header: list[str],
    rows: Table,
    complete: bool,
    all_rows: Callable[[], Iterable[list[str]]],
    request: Request,
) -> list[int] | Graph:
    """The columns of the ends and of any weight that is wanted, or the whole graph of a matrix."""
    header = ["" if name == "Unnamed: 0" else name for name in header]  # as pandas reads an empty heading
    if not request.columns and (labels := matrix.find_labels([header, *rows], complete, True)):
        return matrix.from_rows(enumerate(chain([header], all_rows()), 1), labels, request)
    is_unnamed = header == list(map(str, range(len(header))))
    named = [] if is_unnamed and not request.columns else header
    ends = choose_ends(named, rows, complete, request)
    weight = choose_weight(named, rows, ends, request.weights)
    columns = [*ends] if weight is None else [*ends, weight]
    if max(columns) >= len(header):
        raise InputError(f"there is no column {max(columns) + 1}: the table has only {header}")
    return columns


def from_pandas(frame: Any, request: Request) -> Graph:
    if len(getattr(frame, "columns", [])) < 2:
        raise InputError("an edge table needs two columns")
    header = [str(name).strip() for name in frame.columns]
    # The index matters only where it repeats the headings, as that of an adjacency matrix does.
    is_labelled = len(frame) == len(header) and set(map(str, frame.index)) == set(header)
    is_labelled = is_labelled and not request.columns and header != list(map(str, range(len(header))))

    def as_text(part: Any) -> Table:
        cells = part.astype(object).where(part.notna(), "").itertuples(index=is_labelled, name=None)
        return [list(map(str, row)) for row in cells]

    rows = as_text(frame.iloc[: MOST_ROWS if len(header) > 2 else FEW_ROWS])
    shown = ([""] if is_labelled else []) + header
    columns = ends_or_matrix(shown, rows, len(rows) == len(frame), lambda: as_text(frame), request)
    if isinstance(columns, Graph):
        return columns
    ends = frame.iloc[:, [column - is_labelled for column in columns]]
    if columns[2:]:
        ends = ends.iloc[
            request.weights.keep(ends.iloc[:, 2].to_numpy(na_value=np.nan), request.weights.place)
        ]
    if (missing := ends.isna().any(axis=1)).any():
        raise InputError(f"row {missing.idxmax()} of the edge table lacks an end")
    return from_columns(ends.iloc[:, 0].to_numpy(), ends.iloc[:, 1].to_numpy(), request.threads)
