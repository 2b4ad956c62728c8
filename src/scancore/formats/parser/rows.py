"""Run the row parser over the blocks of a file on several threads, and turn its faults into messages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from scancore.formats.parser import LONGEST_LINE, LongLineError, fields, line_at, refuse_nul
from scancore.formats.parser.name_table import Mentions, padded
from scancore.formats.parser.numbers import Column
from scancore.formats.request import Request
from scancore.graph.spool import narrowed
from scancore.support.errors import InputError
from scancore.support.parallel import map_ahead


@dataclass(frozen=True)
class Layout:
    """The line on which the rows begin, and how they are written."""

    first_line: int
    value_column: int | None = None
    value_key: str = ""  # if that column holds NetworkX's attributes
    separator: str = " "
    columns: tuple[int, int] = (0, 1)
    widest_marked: int = 0  # a line such as "#tag,ann" is a row if it has at most so many fields
    is_complex: bool = False  # the next column holds imaginary parts, and the value is the magnitude


@dataclass
class Rows:
    """The rows of one block: either integer `ends` of shape (2, rows), or `names`, two for each row."""

    block: bytes
    status: int
    tally: list[int]
    ends: np.ndarray
    names: Mentions | None
    block_lines: np.ndarray
    columns: list[Column]  # those that hold values
    # The rest is known once the earlier blocks have been read.
    first_line: int = 0
    numbers: np.ndarray | None = None
    held: np.ndarray | None = None  # what `Values.take` gave for them

    @property
    def lines(self) -> np.ndarray:
        return self.block_lines.astype(np.int64) + self.first_line


def read_rows(
    blocks: Iterable[bytes], layout: Layout, request: Request, allow_names: bool = True
) -> Iterator[Rows]:
    """Blocks are parsed as if each began a row; one that begins inside quotes is parsed again."""
    parse = partial(_parse, layout, request, allow_names)
    line, open_row = layout.first_line, b""
    try:
        for rows in map_ahead(parse, blocks, request.threads):
            if open_row:
                rows = parse(open_row + rows.block)
            refuse_nul(rows.block, line)
            rows.first_line = line
            if parts := [column.numbers(request.values, rows.lines) for column in rows.columns]:
                rows.numbers = reduce(np.hypot, parts)
                rows.held = request.values.take(rows.numbers, lines=rows.lines)
            yield rows
            line += rows.tally[fields.LINES]
            open_row = rows.block[rows.tally[fields.STOP] :]
            if rows.status not in (fields.DONE, fields.OPEN_QUOTE) or len(open_row) > LONGEST_LINE:
                break
    except LongLineError as error:
        raise error.at(line) from None
    if open_row:
        advice = "; if it is no edge, --header skips it" if line == layout.first_line == 1 else ""
        raise InputError(f"line {line}: {_cause(rows.status, layout)}: {line_at(open_row, 0, line)}{advice}")


def _parse(layout: Layout, request: Request, allow_names: bool, block: bytes) -> Rows:
    text, room = np.frombuffer(block, np.uint8), len(block) // 4 + 1
    ends, lines = np.empty((2, room), np.uint64), np.empty(room, np.uint32)
    dialect = (ord(layout.separator), *layout.columns, layout.widest_marked)
    starts = np.empty(0 if layout.value_column is None else room, np.uint32)
    for as_names in [True] if request.names else [False, True]:
        names = padded(block) if as_names else np.empty(0, np.uint8)
        tally = np.zeros(fields.TALLIES, np.int64)
        tally[fields.FEWEST] = len(block)
        status = fields.parse_rows(text, dialect, ends, lines, starts, names, tally)
        if status != fields.NOT_INTEGER or not allow_names:
            break
    rows = tally[fields.ROWS]
    found = ends[:, :rows].view(np.uint64 if tally[fields.UNSIGNED] else np.int64)
    found = found[::-1] if layout.columns[0] > layout.columns[1] else found
    mentions = Mentions.at_spans(names, found.ravel()) if as_names else None
    numbers = narrowed(found[:, : 0 if as_names else rows])
    first, exact = layout.value_column, request.values.are_loaded
    columns = [
        Column(block, starts[:rows], column, exact, layout.separator, layout.value_key)
        for column in (() if first is None else range(first, first + 1 + layout.is_complex))
    ]
    return Rows(block, status, tally.tolist(), numbers, mentions, lines[:rows], columns)


def _cause(status: int, layout: Layout) -> str:
    if status == fields.MISSING_END:
        if sorted(layout.columns) == [0, 1]:
            return "the row has only one field, or an empty one, where an edge needs two ends"
        return "the row has no field in column {} or in column {}".format(*(c + 1 for c in layout.columns))
    return {
        fields.NOT_INTEGER: "a vertex must be a plain whole number",
        fields.BROKEN_NAME: "a quoted name runs over the end of the line",
    }.get(status, "a quote is opened and not closed")
