"""Adjacency matrices in text, with or without labels above and at the left."""

from array import array
from typing import NamedTuple

import numpy as np

from scancore.formats.declared import from_matrix, is_stored, labels_agree
from scancore.formats.kinds import excerpt, is_number, number_of
from scancore.formats.parser import Text
from scancore.formats.request import Request
from scancore.formats.tabular import column_names
from scancore.formats.tabular.header import describe_top
from scancore.formats.tabular.sample import Table, split, take_sample
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

_BLOCK = 100  # rows and columns that are looked at
_SURELY_WIDE = 5  # narrower tables of numbers are mostly edges with weights and times
_BOTH_READINGS = "these numbers may be a matrix (--format matrix), or each row an edge (--format edges)"


class Labels(NamedTuple):
    titles: int  # rows above the matrix and its labels
    above: bool
    left: bool
    corner: bool  # whether the top row starts with a cell above the rows' labels


def read(text: Text, request: Request) -> Graph:
    sample = take_sample(text, request)
    if not (labels := find_labels(sample.table, sample.complete, request.header, is_known=True)):
        raise InputError("this is no adjacency matrix: it must hold only numbers beside its labels")
    above, body = sample.table[labels.titles][labels.corner :], sample.rows[labels.titles + labels.above :]
    left, widths, arcs, values = list[str](), dict[int, int](), array("q"), array("d")
    mark = None  # a word on the diagonal, where only a matrix of one mode may have one
    has_blanks = False  # they stand for 0, and are cut from the end of a row
    for line, content in text.all_lines():
        if (
            line < body[0].line
            or sample.is_comment(content)
            or not (cells := split(content, sample.separator))
        ):
            continue
        widths.setdefault(len(cells) - labels.left, line)
        has_blanks |= "" in cells or content.rstrip(" ").endswith(sample.separator) or len(widths) > 2
        for column, cell in enumerate(cells[labels.left :]):
            value = 0 if cell == "0" else number_of(cell)
            if value is None:
                mark = InputError(f"line {line}: {excerpt(cell)} in the matrix is no number")
                if column != len(left):
                    raise mark
            if value and is_stored(value):
                arcs.extend((len(left), column))
                values.append(value)
        left.append(cells[0])
    size = len(left), len(above) if labels.above else max(widths)
    for width, line in widths.items():
        if width > size[1] or (width < size[1] and not has_blanks):
            raise InputError(f"line {line}: the row has {width} numbers, and the matrix is {size[1]} wide")
    graph = from_matrix(size, (left * labels.left, above * labels.above), arcs, np.array(values), request)
    if mark and "kinds" in graph.notes:
        raise mark
    describe_top(sample, None, labels.titles, request)
    return graph


def find_labels(table: Table, complete: bool, header: bool | None, is_known: bool = False) -> Labels | None:
    """Where the labels are, if these rows begin a matrix. `is_known` says that they must."""
    titles = next((index for index, cells in enumerate(table[:20]) if len(cells) > 1), 0)
    if not table or any(is_number(cells[0]) for cells in table[:titles]):
        return None
    labels, has_both = _labels(table[titles:], titles, header)
    top, body = table[titles], table[titles + labels.above :]
    firsts, widest = [cells[0] for cells in body], max(map(len, body), default=0) - labels.left
    width = len(top) - labels.corner if labels.above else widest
    cells = [list(map(number_of, row[labels.left :][:_BLOCK])) for row in body[:_BLOCK]]
    words = sum((numbers[:row] + numbers[row + 1 :]).count(None) for row, numbers in enumerate(cells))
    are_distinct = len(set(firsts)) == len(firsts)
    is_sure = labels.above and are_distinct and None in map(number_of, firsts) and 1 < len(body) <= len(top)
    is_sure = is_sure and labels_agree(top, firsts)
    # Under matching names a few words are faults, which the reader will name.
    if not body or (words and not (is_sure and 3 * words < sum(map(len, cells)) - len(cells))):
        return None
    if is_known or is_sure:
        return labels
    if column_names.source_and_target(top[:_BLOCK]) or (labels.left and not are_distinct):
        return None
    block = np.zeros((len(cells), min(max(width, widest), _BLOCK)))
    for row, numbers in enumerate(cells):
        block[row, : len(numbers)] = [number if number and is_stored(number) else 0 for number in numbers]
    is_binary = bool(np.isin(block, (0, 1)).all())
    if has_both and (width > 2 or is_binary):
        # Rows with names may still be edges.
        if not is_binary and width < _SURELY_WIDE and block.all() and not (block[:, :2] % 1).any():
            raise InputError(_BOTH_READINGS)
        return labels
    is_ragged = len(set(map(len, body))) > 1 and not any("" in row for row in body)
    if min(block.shape) < 3 or (is_ragged and not (is_binary and width > 3)):
        return None
    may_be_square = len(body) == width if complete else len(body) <= width
    return labels if is_binary or _has_a_matrix_pattern(block, may_be_square) else None


def _labels(rows: Table, titles: int, header: bool | None) -> tuple[Labels, bool]:
    """Where a matrix would have its labels, and whether both sides plainly have them."""
    top, firsts = rows[0], [cells[0] for cells in rows[1:]]
    is_named, is_square = None in map(number_of, firsts), len(top) == len(firsts)
    # R leaves out the corner, and pandas leaves it empty.
    lacks_corner = set(map(len, rows[1:])) == {len(top) + 1} or (is_named and is_square and top[0] in firsts)
    is_open, counting = lacks_corner or not top[0], list(map(str, range(len(top))))
    is_pivot = not is_number(top[0]) and all(map(str.isdecimal, top[1:])) and len(set(top)) == len(top)
    is_pivot = is_pivot and (is_open or not is_named or column_names.is_heading(top[0]))
    is_worded = None in map(number_of, top[1:_BLOCK])
    above = (
        (is_open or is_pivot or is_worded or (is_square and top == counting)) if header is None else header
    )
    agree = len(set(firsts)) == len(firsts) < len(top) and labels_agree(top, firsts)
    left = is_named or (above and (is_open or is_pivot or agree))
    is_table = any(
        column_names.is_heading(cell) or column_names.other_meaning(cell or "?") for cell in top[:4]
    )
    has_both = (is_pivot and top[1:] != counting[:-1]) or (is_open and is_named and not is_table)
    return Labels(titles, above, left, above and left and not lacks_corner), above and has_both


def _has_a_matrix_pattern(block: np.ndarray, may_be_square: bool) -> bool:
    is_wide, corner = block.shape[1] >= _SURELY_WIDE, block[: min(block.shape), : min(block.shape)]
    signs = may_be_square * (np.array_equal(corner, corner.T) + (not corner.diagonal().any()))
    if is_wide and (signs or (block[:, :2] == 0).mean() > 0.6):  # as edges, such rows would be mostly loops
        return True
    if signs == 2 or (may_be_square and is_wide and (block == 0).mean() > 0.2):
        raise InputError(_BOTH_READINGS)
    return False
