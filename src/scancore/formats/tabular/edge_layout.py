"""Work out from its first rows where an edge list's edges start, and which columns hold their ends."""

import re
from dataclasses import dataclass

from scancore.formats.declared import require_declared
from scancore.formats.kinds import counts_up, excerpt, is_number
from scancore.formats.parser import Text
from scancore.formats.parser.rows import Layout
from scancore.formats.request import Request
from scancore.formats.tabular import column_names
from scancore.formats.tabular.columns import AS_LISTS, choose_ends, choose_values
from scancore.formats.tabular.header import BOTH_FLAGS, describe_top, find_header, names_columns
from scancore.formats.tabular.sample import Row, Sample, Table, split
from scancore.support.errors import InputError


@dataclass(frozen=True)
class SizeLine:
    """The reader holds it back until it has counted the other rows."""

    line: int
    rows: int  # the two sizes may have a line each
    numbers: list[int]
    stands_apart: bool  # it has another width than the rows below

    @classmethod
    def at_top(cls, table: Table, line: int) -> "SizeLine | None":
        rows = 2 if [len(cells) for cells in table[:2]] == [1, 1] else 1
        cells = [cell for row in table[:rows] for cell in row]
        if len(cells) not in (2, 3) or not all(re.fullmatch(r"0|[1-9][0-9]{0,17}", cell) for cell in cells):
            return None
        widths = {len(row) for row in table[rows:]}
        return cls(line, rows, list(map(int, cells)), len(table[0]) not in widths) if widths else None

    def vertices(self, arcs: int, extent: tuple[int, int] | None) -> range | None:
        """The ids that it declares, or None if it is an edge. `extent` spans the other rows' ids."""
        vertices, edges = self.numbers[0], self.numbers[1]
        is_square = len(self.numbers) == 3 and vertices == edges
        edges = self.numbers[2] if is_square else edges
        adds_up = arcs in (edges, 2 * edges)
        if extent is None:
            return range(0) if adds_up and (arcs >= 3 or self.stands_apart) else None
        low, high = extent
        is_in_range = low >= 0 and high <= vertices - (low == 0)
        is_no_edge = self.stands_apart or (arcs >= 3 and (is_square or edges > vertices + 1))
        if is_in_range and adds_up and is_no_edge:
            require_declared(vertices, arcs, self.line)
            return range(min(low, 1), min(low, 1) + vertices)
        is_size_like = self.stands_apart or (edges > vertices + 1 and arcs >= max(10, vertices // 2))
        is_near = (arcs == edges and 2 * high >= vertices) or (is_size_like and high >= vertices - 1)
        is_swapped = self.numbers[0] == arcs > self.numbers[1] + 1 and 0 <= self.numbers[1] - high <= 1
        is_other = is_swapped or (self.stands_apart and self.numbers[2:] == [arcs])
        if arcs >= 3 and (is_other or (is_in_range and is_near)):
            cause = f"{arcs:,} rows follow{'' if is_other or arcs >= edges else ' (is the file truncated?)'}"
            raise InputError(f"line {self.line} may give the graph's size, and {cause}; {BOTH_FLAGS}")
        return None


@dataclass(frozen=True)
class EdgeLayout:
    start: int  # the byte at which the parser starts
    rows: Layout
    header: list[str]
    is_commented: bool  # whether the header stands in a comment
    first: int  # the sample's first row below the titles and the header
    sizes: SizeLine | None  # that row, if it may be no edge. The parser starts below it


def find_layout(text: Text, sample: Sample, request: Request) -> EdgeLayout:
    is_by_name = request.columns and not all(map(str.isdecimal, request.columns))
    is_in_comment = is_by_name and _commented(sample, request)
    index, first = (None, 0) if is_in_comment else find_header(sample.table, request)
    header, table = _header_cells(sample, index, first, request), sample.table[first:]
    lacks_an_end = any(len(cells) == 1 for cells in table[2:])  # the parser will name that row
    is_plain = (sample.declares_edges or lacks_an_end) and not (header or request.columns)
    has_attributes = any(table) and all(re.fullmatch(r"\{('.*)?\}", row[-1]) for row in table)  # NetworkX's
    if sample.separator == " " and not (request.columns or request.separator):
        _refuse_unquoted_blanks(sample.rows[first:], table, has_attributes)
    columns = (0, 1) if is_plain else choose_ends(header, table, sample.complete, request)
    may_be_sizes = table and index is None and request.header is None and not sample.declares_edges
    sizes = SizeLine.at_top(table, sample.rows[first].line) if may_be_sizes and max(columns) < 2 else None
    start, line = _start(text, sample, first + (sizes.rows if sizes else 0))
    describe_top(sample, index, first, request)
    if not request.columns and (len(header) > 2 or max(columns) > 1):
        request.remark(
            f"the ends are in columns {columns[0] + 1} and {columns[1] + 1}; --columns picks others"
        )
    values = request.values
    key, column = (values.column or "weight") * has_attributes, None
    if key and not values.ignored and any(f"{key!r}: " in cells[-1] for cells in table):
        column, values.place = len(table[0]) - 1, "NetworkX's attribute"
    elif not key:
        is_bare = sample.konect and sample.konect[1] in ("unweighted", "dynamic") and not values.filters
        width = 2 if is_bare else 3 if sample.konect else None
        body = table[sizes.rows if sizes and sizes.stands_apart else 0 :]
        column = choose_values(header, [cells[:width] for cells in body], columns, values)
    if (
        column is not None
        and not key
        and values.can_wait
        and not (values.are_loaded or values.column or sample.complete)
    ):
        values.take([cells[column] for cells in table if cells[column:]])  # they decide the remark
        column, values.are_skipped = None, True
    rows = Layout(line, column, key, sample.separator, columns, sample.widest_marked)
    return EdgeLayout(start, rows, header, bool(header) and index is None, first, sizes)


def _header_cells(sample: Sample, index: int | None, first: int, request: Request) -> list[str]:
    header, table = [] if index is None else sample.table[index], sample.table[first:]
    widest = max(map(len, table), default=len(header))
    if header and widest == len(header) + 1 and _has_row_names(sample.rows[first:], table):
        return ["", *header]
    if sample.separator == " " and len(header) > widest and not request.columns:
        return []  # the headings hold blanks, or it is a title
    return header or _commented(sample, request, widest)


def _commented(sample: Sample, request: Request, widest: int = 0) -> list[str]:
    """The last comment above the rows, if it names the ends."""
    if not sample.comments:
        return []
    commented = split(sample.comments[-1].text.lstrip("#% \t"), sample.separator)
    if request.columns:
        return commented if names_columns(commented, request.columns) else []
    pair = column_names.named_ends(commented)
    if not pair or len(commented) < widest:
        return []
    # Blanks cut any sentence into fields, so there all the words before the ends must be headings too.
    is_sure = len(commented) == widest and all(map(column_names.other_meaning, commented[: min(pair)]))
    return commented if is_sure or (sample.separator != " " and max(pair) < widest) else []


def _has_row_names(rows: list[Row], table: Table) -> bool:
    """R gives them no heading. It quotes them, or they count the rows."""
    firsts = [cells[0] for cells in table]
    if not all(map(str.isdecimal, firsts)) or len(set(firsts)) < len(firsts):
        return False
    is_quoted = rows[0].text.startswith('"') and (firsts[0] == "1" or len(firsts) > 3)
    return is_quoted or (counts_up(firsts, 1) and not any(is_number(cells[-1]) for cells in table))


def _start(text: Text, sample: Sample, first: int) -> tuple[int, int]:
    """The byte and the line where the rows start: straight after a header, so that comments are counted."""
    if first:
        return sample.rows[first - 1].end, sample.rows[first - 1].last_line + 1
    if sample.rows:
        return sample.rows[0].start, sample.rows[0].line
    line, _, end, _ = max(text.lines(), default=(0, 0, 0, ""))
    return end, line + 1


def _refuse_unquoted_blanks(rows: list[Row], table: Table, has_attributes: bool) -> None:
    narrowest = 3 if has_attributes else min(map(len, table), default=0)
    for row, cells in zip(rows, table, strict=True):
        if narrowest > 1 and cells[narrowest:] and (has_attributes or not any(map(is_number, cells))):
            raise InputError(
                f"line {row.line}: cannot tell where the names end in {excerpt(row.text)}; quote names that "
                "hold blanks, or use --columns 1,2 if the rest is further columns; if it is further "
                f"neighbours, use {AS_LISTS}"
            )
