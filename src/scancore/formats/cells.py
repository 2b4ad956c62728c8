"""Columns to lines of text. A column's cells are first written end to end, each closed by a NUL."""

import re
from dataclasses import dataclass

import numpy as np

from scancore.formats.text import LINE_FEED, MINUS, ZERO
from scancore.support.errors import InputError
from scancore.support.jit import jit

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


def render_lines(columns: list[np.ndarray], style: Style) -> np.ndarray:
    cells = [_cells(column, style) for column in columns]
    starts = np.cumsum([0, *map(len, cells[:-1])])
    return _weave(np.concatenate(cells), starts, len(columns[0]), ord(style.separator))


def _cells(column: np.ndarray, style: Style) -> np.ndarray:
    if column.dtype.kind in "iu":
        signed = column.dtype.kind == "i"
        bits = np.array(column, np.int64 if signed else np.uint64).view(np.uint64)
        hidden = np.zeros(len(column), bool) | getattr(column, "mask", False)
        return _integer_cells(bits, signed, hidden)
    if column.dtype.kind == "f":
        from scancore.formats.arrow import float_cells  # pyarrow is slow to import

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
