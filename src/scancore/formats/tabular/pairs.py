"""A file of pairs of vertices, in its order and with its repeats."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from scancore.formats import recognise
from scancore.formats.parser.rows import read_rows
from scancore.formats.read import open_text
from scancore.formats.request import Request
from scancore.formats.tabular.edge_layout import find_layout
from scancore.formats.tabular.header import find_header
from scancore.formats.tabular.sample import take_sample


def read_pairs(
    path: Path, is_data: Callable[[list[str]], bool], threads: int, columns: str | None = None
) -> tuple[list[list], np.ndarray]:
    """The two columns, as integers or text, and the line of each pair."""
    request = Request.asked("edges", columns, threads=threads, weights=False)
    request.allowance.packed = path.stat().st_size
    with open_text(path, request) as text:
        recognise.by_content(path, text, path.name, request)  # it refuses what is no text
        sample = take_sample(text, request)
        # Here the graph can say whether a row is a pair.
        starts_with_pair = any(map(is_data, sample.table[:1]))
        has_header = not starts_with_pair and find_header(sample.table, request)[0] is not None
        layout = find_layout(text, sample, replace(request, header=has_header))
        sources, targets, lines = list[int | str](), list[int | str](), [np.empty(0, np.int64)]
        for rows in read_rows(text.blocks(layout.start), layout.rows, request):
            cells = rows.names.texts(np.tile(rows.lines, 2)) if rows.names else rows.ends.ravel().tolist()
            sources += cells[: len(cells) // 2]
            targets += cells[len(cells) // 2 :]
            lines.append(rows.lines)
    return [sources, targets], np.concatenate(lines)
