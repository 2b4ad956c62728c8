"""Adjacency matrices in text, with or without labels above and at the left. Any number but 0 is an edge."""

import re
from array import array
from collections.abc import Iterable
from itertools import dropwhile
from typing import NamedTuple

import numpy as np

from scancore.formats.kinds import is_number
from scancore.formats.parser import Text, excerpt
from scancore.formats.parser.edge_builder import from_declared
from scancore.formats.request import Request
from scancore.formats.tabular import column_names
from scancore.formats.tabular.sample import Table, comment_pattern, split, take_sample
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

_BLOCK = 100  # rows and columns that are looked at
_SURELY_WIDE = 5  # narrower tables of numbers are mostly edges with weights and times
_WORDS = {"": 0.0, "false": 0.0, "true": 1.0}


class Labels(NamedTuple):
    titles: int  # rows above the matrix and its labels
    above: bool
    left: bool


def read(text: Text, request: Request) -> Graph:
    sample = take_sample(text, request)
    labels = find_labels(sample.table, sample.complete, request.header, is_known=True)
    if not labels:
        raise InputError(
            "this is no adjacency matrix: it must be square, and hold only numbers beside its labels"
        )
    start, comment = sample.rows[labels.titles].line, comment_pattern(sample.spaced_comments)
    lines = dropwhile(lambda line: line[0] < start, text.all_lines("backslashreplace"))
    rows = ((number, split(line, sample.separator)) for number, line in lines if not comment.match(line))
    graph = from_rows((row for row in rows if row[1]), labels, request)
    graph.notes["remarks"] += [f"skipped line {row.line} as a title" for row in sample.rows[: labels.titles]]
    return graph


def from_rows(rows: Iterable[tuple[int, list[str]]], labels: Labels, request: Request) -> Graph:
    """`rows` are numbered lines, from the labels on."""
    rows = iter(rows)
    above = next(rows)[1] if labels.above else []
    left, neighbours, widths = list[str](), list[list[int]](), dict[int, int]()
    weights = array("d")
    has_blanks = False  # they stand for 0, and are cut from the end of a row
    for line, cells in rows:
        has_blanks = has_blanks or "" in cells or len(widths) > 2
        left.append(cells[0])
        widths.setdefault(len(cells) - labels.left, line)
        values = [(column, _value(cell)) for column, cell in enumerate(cells[labels.left :]) if cell != "0"]
        for column, value in values:
            if value is None and column != len(neighbours):  # the diagonal is often marked
                raise InputError(
                    f"line {line}: {excerpt(cells[column + labels.left])} in the matrix is no number"
                )
        neighbours.append([column for column, value in values if value])
        weights.extend(value for _, value in values if value)
    size = len(neighbours)
    above = above[1:] if labels.left and (len(above) > size or above[:1] == [""]) else above
    columns = len(above) if labels.above else max(widths, default=0)
    if columns != size:
        raise InputError(
            f"the matrix is rectangular ({size} x {columns}), so it is truncated or not a graph; "
            "if its rows are edges, use --format edges"
        )
    for width, line in widths.items():
        if width > size or (width < size and not has_blanks):
            raise InputError(f"line {line}: the row has {width} numbers, and the matrix is {size} wide")
    order = _order_of_columns(above, left) if labels.above and labels.left else np.arange(size)
    sources = np.repeat(np.arange(size), list(map(len, neighbours)))
    targets = order[np.array([column for row in neighbours for column in row], np.int64)]
    names = left if labels.left else above
    return from_declared(range(size), names, np.stack([sources, targets], 1), np.array(weights), request)


def find_labels(table: Table, complete: bool, header: bool | None, is_known: bool = False) -> Labels | None:
    """Where the labels are, if these rows begin a matrix. `is_known` says that they must."""
    titles = next((index for index, cells in enumerate(table[:20]) if len(cells) > 1), 0)
    if any(is_number(cells[0]) for cells in table[:titles]) or not table:
        return None
    rows = table[titles:]
    if column_names.source_and_target(rows[0][:_BLOCK]) and not is_known and len(rows[0]) < len(rows) - 1:
        return None
    is_worded = any(_value(cell) is None for cell in rows[0][1:_BLOCK])
    counts = [rows[0][1:] == list(map(str, range(base, base + len(rows[0]) - 1))) for base in (0, 1, 2)]
    lacks_corner = len(rows) > 2 and len(rows[0]) + 1 == len(rows[1]) == len(rows[2])
    may_be_above = lacks_corner or is_worded or not rows[0][0] or _value(rows[0][0]) is None or any(counts)
    for above, left in ((True, True), (True, False), (False, False), (False, True)):
        if header not in (None, above) or (above and not (may_be_above or header)):
            continue
        body = rows[above:]
        firsts = [cells[0] for cells in body]
        is_named = any(_value(cell) is None for cell in firsts)
        agree = above and left and _agree(rows[0], firsts)
        if left and not (agree or is_named or (above and not rows[0][0])):
            continue
        if left and len(set(firsts)) < len(firsts):
            continue
        width = max(map(len, body), default=0) - left
        width = len(rows[0]) - (len(rows[0]) > width or not rows[0][0]) if above and left else width
        is_square = len(body) == width if complete else len(body) <= width
        if _is_matrix([cells[left:] for cells in body], width, is_square, agree and is_named, is_known):
            return Labels(titles, above, left)
    return None


def _is_matrix(body: Table, width: int, is_square: bool, labels_agree: bool, is_known: bool) -> bool:
    block = np.zeros((min(len(body), _BLOCK), min(width, _BLOCK)))
    for row, cells in enumerate(body[:_BLOCK]):
        for column, cell in enumerate(cells[: block.shape[1]]):
            block[row, column] = np.nan if (value := _value(cell)) is None and row != column else value or 0
    # Under matching labels a few odd cells are faults, which the reader will name.
    odd = np.count_nonzero(np.isnan(block))
    if odd and not (
        labels_agree and 2 * odd < sum(bool(cell) for cells in body[:_BLOCK] for cell in cells[:_BLOCK])
    ):
        return False
    if labels_agree or (is_known and is_square):
        return bool(body)
    is_ragged = len(set(map(len, body[:_BLOCK]))) > 1 and not any("" in cells for cells in body[:_BLOCK])
    is_binary = bool(np.isin(block, (0, 1)).all())
    if min(block.shape) < 3 or (is_ragged and not (is_binary and width > 3)):
        return False
    if is_binary or (width >= _SURELY_WIDE and (block[:, :2] == 0).mean() > 0.6):
        return True  # as edges, these rows would be little but loops
    if not is_square:
        return False
    corner = block[: min(block.shape), : min(block.shape)]
    signs = np.array_equal(corner, corner.T) + (not corner.diagonal().any())
    if signs and width >= _SURELY_WIDE:
        return True
    if signs == 2 or (width >= _SURELY_WIDE and (block == 0).mean() > 0.2):
        raise InputError(
            "the table is square; use --format matrix if it is an adjacency matrix, or --format edges if "
            "each row is an edge"
        )
    return False


def _value(cell: str) -> float | None:
    number = cell.replace(",", ".")
    return float(number) if is_number(number) else _WORDS.get(cell.lower())


def _plain(label: str) -> str:
    """R and pandas rewrite headings: Ann Lee becomes Ann.Lee, and 7 becomes X7 or V7."""
    return re.sub(r"^[XV](?=\d)|\W|_", "", label).casefold()


def _agree(above: list[str], left: list[str]) -> bool:
    return len(left) > 1 and 2 * len(set(map(_plain, left)) & set(map(_plain, above))) > len(left)


def _order_of_columns(above: list[str], left: list[str]) -> np.ndarray:
    """For each column, the row of the same vertex."""
    if list(map(_plain, above)) == list(map(_plain, left)):
        return np.arange(len(left))
    row_of = {label: row for row, label in enumerate(left)}
    if len(row_of) < len(left) or set(above) != set(left):
        odd = next((label for label in above if label not in row_of), above[0])
        raise InputError(
            f"the columns and rows of the matrix are not the same vertices, as with {excerpt(odd)}; "
            "if its rows are edges, use --format edges"
        )
    return np.array([row_of[label] for label in above])
