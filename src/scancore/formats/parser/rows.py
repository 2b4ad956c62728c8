"""Run the row parser over the blocks of a file on several threads, and turn its faults into messages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from scancore.formats.parser import LINE_END, LONGEST_LINE, LongLineError, fields, line_at
from scancore.formats.parser.name_table import Mentions, padded
from scancore.formats.parser.numbers import Numbers, column_of
from scancore.formats.values import Values
from scancore.graph.spool import narrowed
from scancore.support.errors import InputError
from scancore.support.parallel import map_ahead


@dataclass(frozen=True)
class Layout:
    """The line on which the rows begin, and how they are written."""

    first_line: int
    separator: str = " "
    columns: tuple[int, int] = (0, 1)
    widest_marked: int = 0  # a line such as "#tag,ann" is a row if it has at most so many fields
    only_names: bool = False
    value_column: int | None = None
    value_key: str = ""  # if that column holds NetworkX's attributes
    exact_values: bool = False


@dataclass(frozen=True)
class Rows:
    """The rows of one block: either integer `ends` of shape (2, rows), or `names`, two for each row."""

    block: bytes
    status: int
    tally: list[int]
    ends: np.ndarray
    names: Mentions | None
    block_lines: np.ndarray
    numbers: Numbers | None  # if the layout has a column of values
    first_line: int = 0

    def values(self, values: Values) -> np.ndarray | None:
        if self.numbers is None:
            return None
        if self.numbers.unreadable:
            values.note_unreadable(*self.numbers.unreadable, self.lines)
        return values.take(self.numbers.values, lines=self.lines)

    @property
    def lines(self) -> np.ndarray:
        return self.block_lines.astype(np.int64) + self.first_line


def read_rows(
    blocks: Iterable[bytes], layout: Layout, threads: int, allow_names: bool = True
) -> Iterator[Rows]:
    """Blocks are parsed as if each began a row; one that begins inside quotes is parsed again."""
    parse = partial(_parse, layout=layout, allow_names=allow_names)
    line, open_row = layout.first_line, b""
    try:
        for rows in map_ahead(parse, blocks, threads):
            if open_row:
                rows = parse(open_row + rows.block)
            yield replace(rows, first_line=line)
            if (nul := rows.block.find(b"\0")) >= 0:
                line += len(LINE_END.findall(rows.block, 0, nul))
                raise InputError(f"line {line}: there is a NUL byte, so the file is corrupt or not text")
            line += rows.tally[fields.LINES]
            open_row = rows.block[rows.tally[fields.STOP] :]
            if rows.status not in (fields.DONE, fields.OPEN_QUOTE) or len(open_row) > LONGEST_LINE:
                break
    except LongLineError as error:
        raise error.at(line) from None
    if open_row:
        advice = "; if it is no edge, --header skips it" if line == layout.first_line == 1 else ""
        raise InputError(f"line {line}: {_cause(rows.status, layout)}: {line_at(open_row, 0)}{advice}")


def _parse(block: bytes, layout: Layout, allow_names: bool) -> Rows:
    text, room = np.frombuffer(block, np.uint8), len(block) // 4 + 1
    ends, lines = np.empty((2, room), np.uint64), np.empty(room, np.uint32)
    dialect = (ord(layout.separator), *layout.columns, layout.widest_marked)
    starts = np.empty(0 if layout.value_column is None else room, np.uint32)
    for as_names in [True] if layout.only_names else [False, True]:
        names, tally = (
            padded(block) if as_names else np.empty(0, np.uint8),
            np.zeros(fields.TALLIES, np.int64),
        )
        tally[fields.FEWEST] = len(block)
        status = fields.parse_rows(text, dialect, ends, lines, starts, names, tally)
        if status != fields.NOT_INTEGER or not allow_names:
            break
    rows = tally[fields.ROWS]
    found = ends[:, :rows].view(np.uint64 if tally[fields.UNSIGNED] else np.int64)
    mentions = Mentions.at_spans(names, found.ravel()) if as_names else None
    numbers = narrowed(found[:, : 0 if as_names else rows])
    values = None
    if (column := layout.value_column) is not None:
        values = column_of(
            block, starts[:rows], layout.separator, column, layout.value_key, layout.exact_values
        )
    return Rows(block, status, tally.tolist(), numbers, mentions, lines[:rows], values)


def _cause(status: int, layout: Layout) -> str:
    if status == fields.MISSING_END:
        if sorted(layout.columns) == [0, 1]:
            return "the row has only one field, or an empty one, where an edge needs two ends"
        return "the row has no field in column {} or in column {}".format(*(c + 1 for c in layout.columns))
    return {
        fields.NOT_INTEGER: "a vertex must be a plain whole number",
        fields.BROKEN_NAME: "a quoted name runs over the end of the line",
    }.get(status, "a quote is opened and not closed")
