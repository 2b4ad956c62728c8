"""A file of pairs of vertices, in its order and with its repeats."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from scancore.formats import recognise
from scancore.formats.compression import Unpacked
from scancore.formats.parser import Text, decode
from scancore.formats.parser.rows import read_rows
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
    with ExitStack() as stack:
        text = Text(Unpacked(stack.enter_context(path.open("rb")), path.name, request.allowance, stack).read)
        recognise.by_content(path, text, path.name, request)  # it refuses what is no text
        sample = take_sample(text, request)
        # Here the graph can say whether a row is a pair.
        starts_with_pair = any(map(is_data, sample.table[:1]))
        has_header = not starts_with_pair and find_header(sample.table, request)[0] is not None
        layout = find_layout(text, sample, replace(request, header=has_header))
        found, lines = [list[int | str](), list[int | str]()], [np.empty(0, np.int64)]
        for rows in read_rows(text.blocks(layout.start), layout.rows, threads):
            cells = rows.ends.tolist()
            if rows.names:
                content = rows.names.text.tobytes()
                starts, lengths = rows.names.starts_and_lengths()
                spans = zip(starts.tolist(), (starts + lengths).tolist(), strict=True)
                joined = b"\n".join(content[start:end] for start, end in spans)
                names = decode(joined, np.tile(rows.lines, 2)).split("\n")
                cells = [names[: len(rows.lines)], names[len(rows.lines) :][: len(rows.lines)]]
            for column, part in zip(found, cells, strict=True):
                column += part
            lines.append(rows.lines)
    return found[:: 1 if layout.rows.columns[0] < layout.rows.columns[1] else -1], np.concatenate(lines)
