"""Tell a table's titles and header from its rows."""

import re
from itertools import takewhile

import numpy as np

from scancore.formats.kinds import INTEGER, counts_up, excerpt, is_number, number_of, usual_kind
from scancore.formats.request import Request
from scancore.formats.tabular import column_names
from scancore.formats.tabular.columns import asked_for
from scancore.formats.tabular.sample import FEW_ROWS, Row, Sample, Table
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

BOTH_FLAGS = "use --header to skip it, or --no-header if it is an edge"

_MOST_TITLE_ROWS = 50


def find_header(table: Table, request: Request) -> tuple[int | None, int]:
    """The index of the header, if any, and that of the first row of data. Titles come before both."""
    full = [index for index, cells in enumerate(table[:_MOST_TITLE_ROWS]) if sum(map(bool, cells)) > 1]
    if request.header is False or not table:
        return None, 0
    wanted = request.columns
    if full and wanted and not all(map(str.isdecimal, wanted)):
        row = next((index for index in full if names_columns(table[index], wanted)), full[0])
        return row, row + 1
    columns = asked_for([], wanted) if wanted else (0, 1)
    ends, header = [[cells[c] if c < len(cells) else "" for c in columns] for cells in table], None
    for row in takewhile(lambda row: _are_titles(table, ends, row), full):
        cells, named = table[row], column_names.source_and_target(table[row])
        if (named and (cells[2:] or len(cells[named[0]]) > 1)) or _numbers_its_columns(table, row):
            return row, row + 1
        if all(map(is_number, ends[row])):
            break
        if not any(map(is_number, ends[row])) and _is_unlike_the_rows(table, ends, row, header is None):
            header = row
    if header is None and request.header:
        wide = (index for index in full if len(table[index]) >= len(table[-1]))
        header = 0 if all(map(is_number, table[0])) else next(wide, full[0] if full else 0)
    if header is not None:
        return header, header + 1
    # Without a header, a title is words above numbers, or a lone phrase above names.
    numeric = next((row for row in full if all(map(is_number, ends[row]))), None)
    if numeric is not None and all(_share_of_numbers(ends[numeric:], side) >= 0.6 for side in (0, 1)):
        first = list(map(len, table)).index(len(table[numeric]))
    else:
        first = full[0] if full and all(" " in " ".join(cells) for cells in table[: full[0]]) else 0
    return None, first if _are_titles(table, ends, first) else 0


def names_columns(cells: list[str], wanted: tuple[str, str]) -> bool:
    folded = [cell.casefold() for cell in cells]
    return all(name.isdecimal() or name.casefold() in folded for name in wanted)


def _are_titles(table: Table, ends: Table, rows: int) -> bool:
    """The top rows are data if an end of theirs comes again further down, or if they hold no letter."""
    above = {end for pair in ends[:rows] for end in pair if end and not is_number(end)}
    has_letters = all(any(map(str.isalpha, "".join(cells))) for cells in table[:rows])
    return has_letters and all(map(above.isdisjoint, ends[rows:]))


def _share_of_numbers(rows: Table, column: int) -> float:
    numbers = [number_of(cells[column]) for cells in rows[:FEW_ROWS] if column < len(cells)]
    filled = [number is not None for number in numbers if number == number]
    return sum(filled) / max(len(filled), 1)


def _numbers_its_columns(table: Table, row: int) -> bool:
    """As pandas heads a table without names: 0, 1, ..., perhaps after an empty cell for its index."""
    cells, below = table[row], [cell for later in table[row + 1 : FEW_ROWS] for cell in later[:2]]
    has_index = not cells[0] and any(below[::2])
    is_counting = counts_up(cells[has_index:])
    return is_counting and (has_index or usual_kind(below) not in (INTEGER, None))


def _is_unlike_the_rows(table: Table, ends: Table, row: int, is_first: bool) -> bool:
    cells, pair, below = table[row], ends[row], table[row + 1 :]
    # A second copy of a header is no sign that it is an edge.
    names = [end for other in ends[row + 1 :] if other != pair for end in other if end]
    is_new, names = set(pair).isdisjoint(names), names[: 2 * FEW_ROWS]
    used = {word for spelt in map(column_names.words, names) for word in spelt if word[1:] or not spelt[2:]}
    known = [
        c for c in cells[:64] if column_names.is_heading(c) and used.isdisjoint(column_names.words(c)[:1])
    ]
    are_numbers = all(_share_of_numbers(ends[row + 1 :], side) >= 0.6 for side in (0, 1))
    if is_new and (are_numbers or (names and set(pair) <= set(known) and row < 5)):
        return True  # even below another header, as that may have two lines
    if not is_first or any(len(above) == len(cells) for above in table[:row]):
        return False
    words = [(c, cell) for c, cell in enumerate(cells[:64]) if cell[:1].isalpha() and number_of(cell) is None]
    over_numbers = [cell for column, cell in words if _share_of_numbers(below, column) == 1]
    if not cells[0] or any(map(column_names.other_meaning, set(over_numbers) - set(pair))):
        return True  # the index of pandas or R has no heading
    has_twins = any(cells[column] in known or not names for column, _ in column_names.twins(cells))
    is_odd = len(names) > 3 and {*map(_shape, pair)}.isdisjoint(map(_shape, names))
    return is_new and bool(over_numbers or set(pair) & set(known) or (has_twins and cells[2:]) or is_odd)


def _shape(name: str) -> tuple[bool, ...]:
    """Symbols in capitals, such as those of genes, are alike with digits and without."""
    return name.isupper(), name.islower(), len(name) == 1, not name.isupper() and _has_digit(name)


def _has_digit(name: str) -> bool:
    return bool(re.search(r"[\d@]", name))


def check_first_edge(graph: Graph, row: Row, pair: list[str], names: list[str], request: Request) -> None:
    """Refuse a first row whose ends occur nowhere else, unless they are like the `names` of other rows."""
    ids = [f"{kind}:{end}" for kind, end in zip(graph.notes.get("kinds", ()), pair, strict=False)] or pair
    if graph.edges < 2 or any(map(is_number, pair)) or pair[0] == pair[1] or graph.ids.dtype != object:
        return
    degrees, positions = graph.degrees, np.searchsorted(graph.ids, ids).clip(max=graph.vertices - 1)
    if (degrees[positions] > 1).any() or graph.ids[positions].tolist() != ids:
        return
    partners = graph.neighbours[graph.offsets[:-1][degrees == 1]]
    are_common = 10 * (np.count_nonzero(degrees[partners] == 1) // 2 - 1) >= graph.edges - 1
    are_symbols = 5 * sum(map(_has_digit, names)) >= len(names)
    cases, longest = {_shape(name)[:2] for name in names}, max(map(len, names), default=0) + 1
    is_like = all(_shape(end)[:2] in cases and (len(end) <= longest or _has_digit(end)) for end in pair)
    if graph.edges > 2 and not (is_like and (are_common or are_symbols)):
        cause = f"{excerpt(row.text)} may be a header, as its names occur nowhere else"
        raise InputError(f"line {row.line}: {cause}; {BOTH_FLAGS}")
    request.doubt(f"took line {row.line} as an edge; if it is a header, use --header")


def describe_top(sample: Sample, index: int | None, first: int, request: Request) -> None:
    if titles := sample.rows[: first if index is None else index]:
        where = f"line {titles[0].line}" + (f" to {titles[-1].line}" if titles[1:] else "")
        request.doubt(f"skipped {where} as a title: {excerpt(titles[0].text)}")
    if index is not None and request.header is None:
        header = sample.rows[index]
        request.remark(f"took line {header.line} as the header: {excerpt(header.text)}")
