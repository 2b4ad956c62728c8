"""Tell a table's titles and header from its rows."""

import re
from collections import Counter

import numpy as np

from scancore.formats.kinds import INTEGER, MISSING, is_number, usual_kind
from scancore.formats.parser import excerpt
from scancore.formats.request import Request
from scancore.formats.tabular import column_names
from scancore.formats.tabular.columns import asked_for
from scancore.formats.tabular.sample import Row, Sample, Table
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

BOTH_FLAGS = "use --header to skip it, or --no-header if it is an edge"

_MOST_TITLE_ROWS = 50
_ROWS_COMPARED = 200
_DEFAULT_HEADING = re.compile(r"(?i)(col|column|field|var|_c|[vxc])[ _]?[012]|[a-z]")


def find_header(table: Table, request: Request) -> tuple[int | None, int]:
    """The index of the header, if any, and that of the first row of data. Titles come before both."""
    full = [index for index, cells in enumerate(table[:_MOST_TITLE_ROWS]) if sum(map(bool, cells)) > 1]
    if request.header is False or not table:
        return None, 0
    wanted = request.columns
    if full and wanted and not all(map(str.isdecimal, wanted)):
        named = next((index for index in full if names_columns(table[index], wanted)), full[0])
        return named, named + 1
    top = _Top(table, asked_for([], wanted) if wanted else (0, 1))
    header = top.header(full)
    if header is None and request.header:
        wide = (index for index in full if len(table[index]) >= len(table[-1]))
        header = 0 if all(map(is_number, table[0])) else next(wide, full[0] if full else 0)
    return (None, top.titles(full)) if header is None else (header, header + 1)


def names_columns(cells: list[str], wanted: tuple[str, str]) -> bool:
    folded = [cell.casefold() for cell in cells]
    return all(name.isdecimal() or name.casefold() in folded for name in wanted)


class _Top:
    """The first rows of a table, and the evidence that they give."""

    def __init__(self, table: Table, columns: tuple[int, int]) -> None:
        self.table, self.columns = table, columns
        self.ends = [[cells[c] if c < len(cells) else "" for c in columns] for cells in table]
        # A set, since a second copy of a header is no sign that it is an edge.
        self.rows_of: dict[str, set[tuple[str, ...]]] = {}
        self.last_row = {end: row for row, pair in enumerate(self.ends) for end in pair}
        for pair in self.ends:
            for end in pair:
                self.rows_of.setdefault(end, set()).add(tuple(pair))

    def header(self, full: list[int]) -> int | None:
        found = None
        for row in full:
            cells = self.table[row]
            if not self._are_titles(row):
                break
            named = column_names.source_and_target(cells)
            if self._numbers_its_columns(row) or (named and (cells[2:] or len(cells[named[0]]) > 1)):
                return row
            if all(map(is_number, self.ends[row])):
                break
            if any(map(is_number, self.ends[row])):
                continue
            if not self._recurs(row) and all(
                self._holds_numbers(column, row, 0.6) for column in self.columns
            ):
                found = row  # a header may have two lines
            elif found is None and self._heads_names(row):
                found = row
        return found

    def titles(self, full: list[int]) -> int:
        """Without a header: words above numbers, or a lone phrase above names."""
        numeric = next((row for row in full if all(map(is_number, self.ends[row]))), None)
        if numeric is not None and all(
            self._holds_numbers(column, numeric - 1, 0.6) for column in self.columns
        ):
            first = list(map(len, self.table)).index(len(self.table[numeric]))
        else:
            first = full[0] if full and all(" " in " ".join(cells) for cells in self.table[: full[0]]) else 0
        return first if self._are_titles(first) else 0

    def _are_titles(self, rows: int) -> bool:
        """The top rows are data if an end of theirs comes again further down, or if they hold no letter."""
        above = [end for pair in self.ends[:rows] for end in pair if end and not is_number(end)]
        has_letters = all(any(map(str.isalpha, "".join(cells))) for cells in self.table[:rows])
        return has_letters and all(self.last_row[end] < rows for end in above)

    def _recurs(self, row: int) -> bool:
        return any(len(self.rows_of[end]) > 1 and self.last_row[end] > row for end in self.ends[row] if end)

    def _below(self, column: int, row: int) -> list[str]:
        rows = self.table[row + 1 : row + _ROWS_COMPARED]
        return [cells[column] for cells in rows if column < len(cells) and cells[column]]

    def _holds_numbers(self, column: int, row: int, share: float) -> bool:
        cells = [cell for cell in self._below(column, row) if not MISSING.fullmatch(cell)]
        return bool(cells) and sum(is_number(cell.replace(",", ".")) for cell in cells) >= share * len(cells)

    def _numbers_its_columns(self, row: int) -> bool:
        """As pandas heads a table without names: 0, 1, ..., perhaps after an empty cell for its index."""
        cells = self.table[row]
        has_index = not cells[0] and bool(self._below(0, row))
        if cells[has_index:] != list(map(str, range(len(cells) - has_index))):
            return False
        return has_index or usual_kind(self._below(0, row) + self._below(1, row)) not in (INTEGER, None)

    def _heads_names(self, row: int) -> bool:
        cells, pair, above = self.table[row], self.ends[row], self.table[:row]
        stands_apart = all(len(other) != len(cells) for other in above)
        if len(self.table) == 1 and len(cells) > 2 and (not cells[0] or any(column_names.twins(cells))):
            return True
        if not cells[0] and self._below(0, row):
            return stands_apart  # the index of pandas or R has no heading
        over_numbers = [
            cell
            for column, cell in enumerate(cells[:64])
            if cell[:1].isalpha() and not MISSING.fullmatch(cell) and self._holds_numbers(column, row, 1)
        ]
        if stands_apart and any(map(column_names.is_index_time_or_weight, set(over_numbers) - set(pair))):
            return True
        if self._recurs(row):
            return False
        names = [end for other in self.ends[row + 1 : row + _ROWS_COMPARED] if other != pair for end in other]
        may_head = stands_apart or (bool(names) and row < 5)
        earlier = [] if stands_apart else [end for other in self.ends[:row] for end in other]
        if (may_head and _reads_as_headings(cells, pair, names + earlier)) or (stands_apart and over_numbers):
            return True
        is_odd = bool(names) and not _looks_like(pair, names, by_digits=False)
        are_codes = len(names) > 5 and all(map(_is_code, names)) and not any(map(_is_code, pair))
        return stands_apart and is_odd and (are_codes or (bool(above) and " " in " ".join(above[0])))


def _reads_as_headings(cells: list[str], pair: list[str], names: list[str]) -> bool:
    """Headings use words for vertices, which the names under them do not."""
    if all(map(_DEFAULT_HEADING.fullmatch, pair)):
        return bool(names) and not any(
            re.fullmatch(r"[A-Za-z]\d*|(?i:col|field|var)\w*\d", name) for name in names
        )
    used = {word for name in names for word in column_names.words(name) if word.isalpha() and len(word) > 1}
    known = [
        cell
        for cell in cells[:64]
        if cell and (column_names.names_a_vertex(cell) or column_names.is_index_time_or_weight(cell))
        if used.isdisjoint(column_names.words(cell)[:1])
    ]
    pairs = [pair, *([cells[column] for column in twin] for twin, _ in column_names.twins(cells))]
    return any(set(pair) <= set(known) for pair in pairs)


def _is_code(name: str) -> bool:
    return bool(re.search(r"[\d@]", name))


def _looks_like(pair: list[str], names: list[str], by_digits: bool = True) -> bool:
    def style(name: str) -> tuple[bool, ...]:
        return name.isupper(), name.islower(), by_digits and _is_code(name)

    styles = Counter(map(style, names))
    return all(5 * styles[style(name)] >= len(names) for name in pair)


def check_first_edge(graph: Graph, row: Row, pair: list[str], names: list[str]) -> list[str]:
    """Refuse a first row of names that may be a header of unknown words. `names` are some other ends."""
    if graph.edges < 2 or any(map(is_number, pair)) or pair[0] == pair[1]:
        return []
    degrees, positions = graph.degrees, np.searchsorted(graph.ids, pair).clip(max=graph.vertices - 1)
    if (degrees[positions] > 1).any() or graph.ids[positions].tolist() != pair:
        return []
    partners = graph.neighbours[graph.offsets[:-1][degrees == 1]]
    are_common = 10 * (np.count_nonzero(degrees[partners] == 1) // 2 - 1) >= graph.edges - 1
    are_codes = all(map(_is_code, pair)) and not any(column_names.twins(pair))
    if (_looks_like(pair, names) or graph.edges == 2) and (are_common or are_codes):
        return [f"took line {row.line} as an edge; if it is a header, use --header"]
    raise InputError(
        f"line {row.line}: {excerpt(row.text)} may be a header, as its names occur nowhere else; {BOTH_FLAGS}"
    )


def describe_top(sample: Sample, index: int | None, first: int, request: Request) -> list[str]:
    remarks = []
    if titles := sample.rows[: first if index is None else index]:
        where = f"line {titles[0].line}" + (f" to {titles[-1].line}" if titles[1:] else "")
        remarks.append(f"skipped {where} as a title: {excerpt(titles[0].text)}")
    if index is not None and request.header is None:
        remarks.append(
            f"took line {sample.rows[index].line} as the header: {excerpt(sample.rows[index].text)}"
        )
    return remarks
