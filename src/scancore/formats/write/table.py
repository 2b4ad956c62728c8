"""Write columns as TSV, CSV or Parquet.

Values are written as they are, and quoted only where a reader would otherwise split or trim them.
The one exception is text that a spreadsheet would run as a formula: it gets a leading apostrophe.

A column's cells are first written end to end, each closed by a NUL.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from scancore.formats.compression import packed_output
from scancore.formats.parser import LINE_FEED, MINUS, ZERO
from scancore.formats.registry import check_table_name, split_suffix
from scancore.support.errors import InputError
from scancore.support.jit import jit
from scancore.support.parallel import map_ahead, thread_count
from scancore.support.progress import progress

Batch = dict[str, np.ndarray]

_ROWS = 1 << 16
# Spreadsheets open CSV, so there only numbers may keep a sign. Elsewhere @handle and -word are harmless too.
# A name that already looks guarded gets one more apostrophe, so that no two names become one.
FORMULA_IN_CSV = re.compile(r"'*([\t\r]|\s*(=|@|[+-](?![\d.]+([eE][+-]?\d+)?\Z)))")
FORMULA_IN_TSV = re.compile(r"'*\s*(=|[@+-](?![\w.]*\Z))")

_WIDEST_INTEGER = 21


@dataclass(frozen=True)
class Style:
    separator: str
    formula: re.Pattern | None = None  # text that gets a leading apostrophe
    quoted_starts: str = '" \t'


def write_table(batches: Iterable[Batch], path: str | Path) -> None:
    """Write batches of equal columns. The suffix of `path` picks the format; `-` is standard output."""
    check_table_name(path)
    suffix = split_suffix(path)[0]
    if suffix == ".parquet":
        from scancore.formats.write.arrow import write_parquet

        write_parquet(batches, path)
        return
    batches = iter(batches)
    first = next(batches)
    style = Style(",", FORMULA_IN_CSV) if suffix == ".csv" else Style("\t", FORMULA_IN_TSV)
    write_rows(style.separator.join(first) + "\n", chain([first], batches), path, style)


def write_rows(header: str, batches: Iterable[Batch], path: str | Path, style: Style | str) -> None:
    """Write `header` as it is, and then a line for every row. A plain style is just its separator."""
    full_style = Style(style) if isinstance(style, str) else style

    def render(columns: list[np.ndarray]) -> tuple[np.ndarray, int]:
        cells, rows = [_cells(column, full_style) for column in columns], len(columns[0])
        starts = np.cumsum([0, *map(len, cells[:-1])])
        return _weave(np.concatenate(cells), starts, rows, ord(full_style.separator)), rows

    with packed_output(path) as stream, progress(f"Writing {path}", None) as advance:
        stream.write(header.encode())
        for text, rows in map_ahead(render, _slices(batches), thread_count()):
            stream.write(text.data)
            advance(rows)
        stream.flush()


def _slices(batches: Iterable[Batch]) -> Iterator[list[np.ndarray]]:
    for batch in batches:
        for start in range(0, len(next(iter(batch.values()))), _ROWS):
            yield [column[start : start + _ROWS] for column in batch.values()]


def _cells(column: np.ndarray, style: Style) -> np.ndarray:
    if column.dtype.kind in "iu":
        signed = column.dtype.kind == "i"
        bits = np.array(column, np.int64 if signed else np.uint64).view(np.uint64)
        hidden = np.zeros(len(column), bool) | getattr(column, "mask", False)
        return _integer_cells(bits, signed, hidden)
    if column.dtype.kind == "f":
        from scancore.formats.write.arrow import float_cells  # pyarrow is slow to import

        return float_cells(column)
    values = column.tolist()
    try:
        joined = "\0".join(values)
    except TypeError:
        values = ["" if value is None else str(value) for value in values]
        joined = "\0".join(values)
    if joined.count("\0") >= len(values):
        raise InputError(f"cannot write {next(v for v in values if chr(0) in v)!r}: it holds a NUL character")
    if _may_need_care(joined, style):
        joined = "\0".join(_protect(value, style) for value in values)
    return np.frombuffer(f"{joined}\0".encode(errors="surrogateescape"), np.uint8)


def _may_need_care(joined: str, style: Style) -> bool:
    """A quick look at a whole column, which spares ordinary names the work of `_protect`."""
    padded, starts = f"\0{joined}\0", "'=+-@" + style.quoted_starts
    marks = (style.separator, '"', "\r", "\n", "\t", " \0", *(f"\0{start}" for start in starts))
    return any(mark.strip("\0") in padded and mark in padded for mark in marks)


def _protect(value: str, style: Style) -> str:
    if style.formula and style.formula.match(value):
        value = f"'{value}"
    inside = style.separator + "\r\n" + ('"' if style.separator == "," else "")
    if value and (value[0] in style.quoted_starts or value[-1] in " \t" or any(c in value for c in inside)):
        return '"' + value.replace('"', '""') + '"'
    return value


@jit
def _integer_cells(values: np.ndarray, signed: bool, hidden: np.ndarray) -> np.ndarray:
    """Written from the end backwards, as that is the order in which digits come."""
    text, ten = np.empty(_WIDEST_INTEGER * len(values), np.uint8), np.uint64(10)
    at = len(text)
    for row in range(len(values) - 1, -1, -1):
        at -= 1
        text[np.uint64(at)] = 0
        if hidden[row]:
            continue
        negative = signed and np.int64(values[row]) < 0
        rest = np.uint64(0) - values[row] if negative else values[row]
        while True:
            at -= 1
            text[np.uint64(at)] = np.uint64(ZERO) + rest % ten
            rest //= ten
            if not rest:
                break
        if negative:
            at -= 1
            text[at] = MINUS
    return text[at:]


@jit
def _weave(cells: np.ndarray, starts: np.ndarray, rows: int, separator: int) -> np.ndarray:
    text, size = np.empty(len(cells), np.uint8), 0
    for _ in range(rows):
        for column in range(len(starts)):
            at = starts[column]
            while cells[np.uint64(at)]:
                text[np.uint64(size)] = cells[np.uint64(at)]
                at += 1
                size += 1
            text[np.uint64(size)] = separator if column < len(starts) - 1 else LINE_FEED
            starts[column] = at + 1
            size += 1
    return text
