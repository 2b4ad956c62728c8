"""A sheet of small panels under one legend and perhaps a title, with a block of rows for each machine.

Sizes are in inches and worked out here, as matplotlib's own layout takes seconds for dozens of panels.
"""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scancore.report.study import grouped

LETTER = 0.066  # the width of an average letter of small text
LINE = 0.15

_LEAST_WIDTH = 7.0
_MARGIN = 0.15
_BOLD_LETTER = 0.084
_LEGEND_KEY = 0.55


class Frame(NamedTuple):
    group: str  # the machine and setting
    title: str
    subtitle: str
    height: float
    above: float = 0.0  # for labels on top of the axes


class Layout(NamedTuple):
    columns: int
    width: float  # of a panel; it grows if the sheet would be narrow
    left: float  # for the first column's y labels
    gap: float  # for those of the others, if they have any
    below: float = 0.55


def sheet(
    title: str, frames: Sequence[Frame], layout: Layout, legend: Mapping[str, Artist]
) -> tuple[Figure, list[Axes]]:
    """Axes for each frame. A group's frames must stand together."""
    groups = grouped(frames, lambda frame: frame.group)
    most = max(map(len, groups.values()))
    columns = 2 if most == 4 else min(layout.columns, most)
    spaces = layout.left + (columns - 1) * layout.gap + 0.25
    width = max(spaces + columns * layout.width, _LEAST_WIDTH)
    inner = (width - spaces) / columns
    legend_columns = _legend_columns(list(legend), width)

    top = 0.38 if title else 0.02
    down = top + 0.09 + 0.185 * -(-len(legend) // legend_columns)
    texts: list[tuple[float, float, str, dict[str, Any]]] = [
        (_MARGIN, _MARGIN, title, {"size": 13, "weight": "bold"})
    ]
    boxes = []
    for group, own in groups.items():
        # Without a title, a heading is kept only to tell groups apart.
        heading = _wrapped(group if title or len(groups) > 1 else "", (width - 2 * _MARGIN) / LETTER)
        texts.append((_MARGIN, down + 0.08, heading, {"style": "italic"}))
        down += 0.17 + _height(heading)
        for start in range(0, len(own), columns):
            row = own[start : start + columns]
            lefts = [layout.left + column * (inner + layout.gap) for column in range(len(row))]
            for lines, letter, style in (
                ([frame.title for frame in row], _BOLD_LETTER, {"weight": "bold"}),
                ([frame.subtitle for frame in row], LETTER, {"size": 8}),
            ):
                blocks = [_wrapped(line, (inner + 0.2) / letter) for line in lines]
                down += max(map(_height, blocks))
                texts += [(x, down - _height(b), b, style) for x, b in zip(lefts, blocks, strict=True)]
            down += 0.05 + max(frame.above for frame in row)
            boxes += [(x, down + frame.height, frame.height) for x, frame in zip(lefts, row, strict=True)]
            down += max(frame.height for frame in row) + layout.below

    figure = Figure((width, down))
    for x, y, text, style in texts:
        figure.text(x / width, 1 - y / down, text, va="top", **style)
    corner = (0.08 / width, 1 - top / down)
    figure.legend(
        [*legend.values()], [*legend], loc="upper left", bbox_to_anchor=corner, ncols=legend_columns
    )
    return figure, [figure.add_axes((x / width, 1 - y / down, inner / width, h / down)) for x, y, h in boxes]


def _legend_columns(labels: list[str], width: float) -> int:
    """The most that fit. matplotlib fills them as array_split does."""
    lengths = np.array([_LEGEND_KEY + LETTER * len(label) for label in labels])
    for columns in range(len(labels), 1, -1):
        if sum(column.max() for column in np.array_split(lengths, columns)) < width:
            return columns
    return 1


def _wrapped(text: str, letters: float) -> str:
    """A name such as lfr_graphs/n2400000_k100_C0dot3_Bin breaks at its slash."""
    head, slash, tail = text.rpartition("/") if len(text) > letters else ("", "", text)
    parts = (
        textwrap.wrap(part, int(letters), max_lines=3, placeholder="...") for part in (head + slash, tail)
    )
    return "\n".join(line for lines in parts for line in lines)


def _height(text: str) -> float:
    return LINE * len(text.splitlines())
