"""Run the row parser over the blocks of a file on several threads, and turn its faults into messages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from scancore.formats.kinds import is_number
from scancore.formats.parser import LINE_END, LONGEST_LINE, LongLineError, excerpt, fields, line_at
from scancore.formats.parser.name_table import Mentions, padded
from scancore.formats.request import Weights
from scancore.graph.spool import narrowed
from scancore.support.errors import InputError
from scancore.support.parallel import map_ahead

_MISSING_WEIGHT = -1  # a status beside the parser's
_LONGEST_WEIGHT = 40


@dataclass(frozen=True)
class Layout:
    """The line on which the rows begin, and how they are written."""

    first_line: int
    separator: str = " "
    columns: tuple[int, int] = (0, 1)
    spaced_comments: bool = False  # "#tag" is a name and only "# text" a comment
    only_names: bool = False
    weight_column: int | None = None  # only if the weights are wanted


@dataclass(frozen=True)
class Rows:
    """The rows of one block: either integer `ends` of shape (2, rows), or `names`, two for each row."""

    block: bytes
    status: int
    tally: list[int]
    ends: np.ndarray
    names: Mentions | None
    block_lines: np.ndarray
    weights: np.ndarray  # as bytes, if the layout has a column for them
    first_line: int = 0

    def heavy(self, weights: Weights, place: str) -> "Rows":
        """Those that --min-weight keeps."""
        if not weights.filters:
            return self
        try:
            numbers = self.weights.astype(float)
        except ValueError:
            numbers = np.array(
                [float(cell) if is_number(cell.decode("latin-1")) else np.nan for cell in self.weights]
            )
        if (odd := np.flatnonzero(np.isnan(numbers))).size:
            shown = excerpt(self.weights[odd[0]].decode(errors="replace"))
            raise InputError(
                f"line {self.lines[odd[0]]}: {shown} in {place} is no number; --weight picks another column"
            )
        stays = weights.keep(numbers, place)
        if not self.names:
            return replace(self, ends=self.ends[:, stays], block_lines=self.block_lines[stays])
        spans, hashes = (values.reshape(2, -1)[:, stays].ravel() for values in self.names[1:])
        return replace(
            self, names=Mentions(self.names.text, spans, hashes), block_lines=self.block_lines[stays]
        )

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
        raise InputError(f"line {line}: {_cause(rows.status, layout)}: {line_at(open_row, 0)}")


def _parse(block: bytes, layout: Layout, allow_names: bool) -> Rows:
    text, room = np.frombuffer(block, np.uint8), len(block) // 4 + 1
    ends, lines = np.empty((2, room), np.uint64), np.empty(room, np.uint32)
    dialect = (ord(layout.separator), *layout.columns, int(layout.spaced_comments))
    for as_names in [True] if layout.only_names else [False, True]:
        names, tally = (
            padded(block) if as_names else np.empty(0, np.uint8),
            np.zeros(fields.TALLIES, np.int64),
        )
        tally[fields.FEWEST] = len(block)
        status = fields.parse_rows(text, dialect, ends, lines, names, tally)
        if status != fields.NOT_INTEGER or not allow_names:
            break
    rows = tally[fields.ROWS]
    found = ends[:, :rows].view(np.uint64 if tally[fields.UNSIGNED] else np.int64)
    mentions = Mentions.at_spans(names, found.ravel()) if as_names else None
    numbers = narrowed(found[:, : 0 if as_names else rows])
    parsed = Rows(block, status, tally.tolist(), numbers, mentions, lines[:rows], np.empty(0, "S1"))
    return parsed if layout.weight_column is None else _with_weights(parsed, layout)


def _with_weights(rows: Rows, layout: Layout) -> Rows:
    """A second pass, with the weight in place of one end."""
    columns = (layout.columns[0], layout.weight_column or 0)
    second = _parse(rows.block, replace(layout, columns=columns, only_names=True, weight_column=None), True)
    if second.tally[fields.STOP] < rows.tally[fields.STOP]:
        return replace(second, status=_MISSING_WEIGHT, names=None, block_lines=second.block_lines[:0])
    assert second.names
    starts, lengths = (
        values.reshape(2, -1)[int(columns[1] > columns[0]), : len(rows.block_lines), None]
        for values in second.names.starts_and_lengths()
    )
    places = np.arange(min(lengths.max(initial=1), _LONGEST_WEIGHT))
    cells = second.names.text.take(starts + places, mode="clip")
    is_last = places == lengths - 1
    cells[(places >= lengths) | (is_last & np.isin(cells, list(b",}")))] = 0  # as in NetworkX's {'weight': 2}
    cells[(lengths > _LONGEST_WEIGHT)[:, 0], 0] = ord("?")
    if layout.separator == ";":
        cells[cells == ord(",")] = ord(".")
    return replace(rows, weights=cells.view(f"S{len(places)}")[:, 0])


def _cause(status: int, layout: Layout) -> str:
    if status == _MISSING_WEIGHT:
        return f"the row has no weight in column {(layout.weight_column or 0) + 1}, which --min-weight needs"
    if status == fields.MISSING_END:
        if sorted(layout.columns) == [0, 1]:
            return "the row has only one field, or an empty one, where an edge needs two ends"
        return "the row has no field in column {} or in column {}".format(*(c + 1 for c in layout.columns))
    return {
        fields.NOT_INTEGER: "a vertex must be a plain whole number",
        fields.BROKEN_NAME: "a quoted name runs over the end of the line",
    }.get(status, "a quote is opened and not closed")
