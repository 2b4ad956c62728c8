"""Write columns as TSV, CSV or Parquet.

Values are written as they are, and quoted only where a reader would otherwise split or skip them.
The one exception is text that a spreadsheet would run as a formula: it gets a leading apostrophe.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scancore.formats.compression import packed_output, split_suffix
from scancore.support.errors import InputError
from scancore.support.files import atomic_output
from scancore.support.lookahead import map_ahead
from scancore.support.parallel import thread_count
from scancore.support.progress import progress

Batch = dict[str, np.ndarray]

_ROWS = 1 << 17
# Spreadsheets open CSV, so there only numbers may keep a sign. Elsewhere @handle and -word are harmless too.
_FORMULA_IN_CSV = re.compile(r"[\t\r]|\s*(=|@|[+-](?![\d.]+([eE][+-]?\d+)?\Z))")
_FORMULA_IN_TSV = re.compile(r"\s*(=|[@+-](?![\w.]*\Z))")
_NEEDS_QUOTES = re.compile(r'["\r\n]|\A[#%\s]|\s\Z')


def write_table(batches: Iterable[Batch], path: str | Path, guard_formulas: bool = True) -> None:
    """Write batches of equal columns. The suffix of `path` picks the format; `-` is standard output."""
    batches = iter(batches)
    first = next(batches)
    suffix, compression = split_suffix(path)
    if suffix == ".parquet":
        if compression:
            raise InputError(
                f"cannot write {path}: Parquet is compressed already, so leave out {compression}"
            )
        _write_parquet(first, batches, path)
        return
    separator, formula = (",", _FORMULA_IN_CSV) if suffix == ".csv" else ("\t", _FORMULA_IN_TSV)
    header = separator.join(first) + "\n"
    write_rows(header, chain([first], batches), path, separator, formula if guard_formulas else None)


def write_rows(
    header: str, batches: Iterable[Batch], path: str | Path, separator: str, formula: re.Pattern | None = None
) -> None:
    """Write `header` as it is, and then a line for every row."""

    def render(columns: list[np.ndarray]) -> tuple[pa.Buffer, int]:
        return _lines([_cells(column, separator, formula) for column in columns], separator), len(columns[0])

    output = nullcontext(sys.stdout.buffer) if str(path) == "-" else packed_output(path)
    with output as stream, progress(f"Writing {path}", None) as advance:
        stream.write(header.encode())
        for text, rows in map_ahead(render, _slices(batches), thread_count()):
            stream.write(memoryview(text))
            advance(rows)
        stream.flush()


def _slices(batches: Iterable[Batch]) -> Iterator[list[np.ndarray]]:
    for batch in batches:
        for start in range(0, len(next(iter(batch.values()))), _ROWS):
            yield [column[start : start + _ROWS] for column in batch.values()]


def _lines(columns: list[pa.Array], separator: str) -> pa.Buffer:
    between, nothing, newline = _strings(f"{separator}\0\0\n")
    last = pc.binary_join_element_wise(columns[-1], nothing, newline, null_handling="replace")
    lines = pc.binary_join_element_wise(*columns[:-1], last, between, null_handling="replace")
    _, offsets, text = lines.buffers()
    return text[: np.frombuffer(offsets, np.int64)[len(lines)]]


def _cells(column: np.ndarray, separator: str, formula: re.Pattern | None) -> pa.Array:
    if column.dtype.kind in "iuf":
        return pc.cast(_numbers(column), pa.large_string())
    values = _as_text(column)
    joined = "\0".join(values)
    if joined.count("\0") >= len(values):
        raise InputError(f"cannot write {next(v for v in values if chr(0) in v)!r}: it holds a NUL character")
    if _may_need_care(joined, separator):
        joined = "\0".join(_protect(value, separator, formula) for value in values)
    return _strings(joined)


def _may_need_care(joined: str, separator: str) -> bool:
    """A quick look at a whole column, which spares ordinary names the work of `_protect`."""
    padded = f"\0{joined}\0"
    marks = (separator, '"', "\r", "\n", "\t", " \0", *(f"\0{start}" for start in "=+-@#% "))
    return any(mark[-1] in padded and mark in padded for mark in marks)


def _protect(value: str, separator: str, formula: re.Pattern | None) -> str:
    if formula and formula.match(value):
        value = f"'{value}"
    if separator in value or _NEEDS_QUOTES.search(value):
        return '"' + value.replace('"', '""') + '"'
    return value


def _as_text(column: np.ndarray) -> list[str]:
    return ["" if value is None else str(value) for value in column.tolist()]


# Arrays are made from buffers because pa.array and pa.scalar import pandas, which takes most of a second.
def _numbers(column: np.ndarray) -> pa.Array:
    values, validity = np.ascontiguousarray(column), None
    if hasattr(column, "mask"):
        validity = pa.py_buffer(np.packbits(~np.ma.getmaskarray(column), bitorder="little"))
    return pa.Array.from_buffers(
        pa.from_numpy_dtype(values.dtype), len(values), [validity, pa.py_buffer(values)]
    )


def _strings(joined: str) -> pa.Array:
    text = joined.encode()
    buffers = [None, pa.py_buffer(np.array([0, len(text)], np.int64)), pa.py_buffer(text)]
    return pc.split_pattern(pa.Array.from_buffers(pa.large_string(), 1, buffers), "\0").flatten()


def _write_parquet(first: Batch, rest: Iterable[Batch], path: str | Path) -> None:
    import pyarrow.parquet as pq

    def as_arrow(column: np.ndarray) -> pa.Array:
        if column.dtype.kind in "iuf":
            return _numbers(column)
        return pa.array([None if value is None else str(value) for value in column.tolist()], pa.string())

    tables = (pa.table({name: as_arrow(c) for name, c in batch.items()}) for batch in chain([first], rest))
    opening = next(tables)
    with atomic_output(path) as scratch, scratch.open("wb") as file:
        text_columns = [field.name for field in opening.schema if field.type == pa.string()]
        with pq.ParquetWriter(file, opening.schema, use_dictionary=text_columns) as writer:
            for table in chain([opening], tables):
                writer.write_table(table)
