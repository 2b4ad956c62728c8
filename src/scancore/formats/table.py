"""Write columns as TSV, CSV or Parquet.

Values are written as they are, and quoted only where a reader would otherwise split or trim them.
The one exception is text that a spreadsheet would run as a formula: it gets a leading apostrophe.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from scancore.formats.cells import FORMULA_IN_CSV, FORMULA_IN_TSV, Style, render_lines
from scancore.formats.compression import packed_output
from scancore.formats.names import check_table_name, split_suffix
from scancore.support.lookahead import map_ahead
from scancore.support.parallel import thread_count
from scancore.support.progress import progress

Batch = dict[str, np.ndarray]

_ROWS = 1 << 16


def write_table(batches: Iterable[Batch], path: str | Path) -> None:
    """Write batches of equal columns. The suffix of `path` picks the format; `-` is standard output."""
    check_table_name(path)
    suffix = split_suffix(path)[0]
    batches = iter(batches)
    first = next(batches)
    if suffix == ".parquet":
        from scancore.formats.arrow import write_parquet

        write_parquet(chain([first], batches), path)
        return
    style = Style(",", FORMULA_IN_CSV) if suffix == ".csv" else Style("\t", FORMULA_IN_TSV)
    write_rows(style.separator.join(first) + "\n", chain([first], batches), path, style)


def write_rows(header: str, batches: Iterable[Batch], path: str | Path, style: Style | str) -> None:
    """Write `header` as it is, and then a line for every row. A plain style is just its separator."""
    full_style = Style(style) if isinstance(style, str) else style

    def render(columns: list[np.ndarray]) -> tuple[np.ndarray, int]:
        return render_lines(columns, full_style), len(columns[0])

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
