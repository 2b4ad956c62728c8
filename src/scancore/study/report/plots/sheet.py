"""A plot is a sheet of small panels under one legend, as wide as a column or a page.

Sizes are in inches and worked out here, as matplotlib's own layout takes seconds for dozens of panels.
"""

import io
import re
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from scancore.study.report import PLOT_FORMATS
from scancore.study.report.figures import PLAIN, Figures
from scancore.study.report.grouping import Dataset, grouped
from scancore.study.report.plots.style import Style, styled
from scancore.support.files import write_bytes

LINE = 0.15  # the height of a line of small text

_LETTER, _BOLD_LETTER = 0.066, 0.084  # their average widths
_WIDTHS = {"column": 3.4, "page": 7.0}
_TALLEST = 8.5
_MARGIN = 0.15
_Y_AXIS = 0.65  # with its numbers and its label
_LEGEND_KEY = 0.55
_WITHOUT_DATES = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}


class Panel(NamedTuple):
    group: str  # the machine and setting
    title: str
    subtitle: str
    draw: Callable[[Axes], None]
    keys: dict[str, Artist]  # for the legend
    dataset: Dataset | None = None  # None if it stands for all of its group's
    rows: Sequence[str] = ()  # their names, if it has rows and no y axis
    width: float = 1.6  # at least
    height: float = 1.8
    above: float = 0.0  # for labels on top of the axes
    below: float = 0.5
    most: int = 6  # datasets that get such a panel


def swatches(colours: dict[str, str]) -> dict[str, Artist]:
    return {label: Patch(color=colour) for label, colour in colours.items()}


def write_plot(panels: list[Panel], title: str, lacking: str, stem: Path, figures: Figures = PLAIN) -> None:
    for suffix in PLOT_FORMATS:
        write_bytes(f"{stem}.{suffix}", render(panels, title, suffix, lacking, figures))


def render(
    panels: list[Panel], title: str, suffix: str, lacking: str = "", figures: Figures = PLAIN
) -> bytes:
    """A PDF has no title, since it goes under a paper's caption."""
    with styled():
        figure = (
            sheet(panels, "" if suffix == "pdf" else title, figures) if panels else _notice(title, lacking)
        )
        figure.savefig(buffer := io.BytesIO(), format=suffix, metadata=_WITHOUT_DATES[suffix])
    return buffer.getvalue()


def _notice(title: str, lacking: str) -> Figure:
    """It stands in for a plot without data, so that a run's files are known before it starts."""
    figure = Figure((_WIDTHS["page"], 1.2))
    figure.text(0.02, 0.5, "\n".join([title, *textwrap.wrap(f"Nothing to show. {lacking}", 90)]), va="center")
    return figure


def sheet(panels: list[Panel], title: str, figures: Figures) -> Figure:
    """With as many datasets as fit a page. Each group keeps a row of them, however tall that makes it."""
    by_group = grouped(panels, lambda panel: panel.group).values()
    most, figure = panels[0].most, None
    while not figure:
        groups = [_few(own, most, bool(figures.datasets)) for own in by_group]
        figure = _if_it_fits(groups, title, _WIDTHS[figures.width], must=most == 1)
        most -= 1
    return figure


def _few(panels: list[Panel], most: int, are_chosen: bool) -> list[Panel]:
    """Those of the first datasets if the user chose them, and else of a range of sizes.

    A panel that stands for all datasets is needed only if some are left out.
    """
    edges = {panel.dataset.name: panel.dataset.edges for panel in panels if panel.dataset}
    if len(edges) <= most:
        return [panel for panel in panels if panel.dataset] or panels
    by_size = sorted(edges, key=edges.__getitem__)
    spread = [by_size[round(place)] for place in np.linspace(len(edges) - 1, 0, most)]
    names = list(edges)[:most] if are_chosen else spread
    return [panel for panel in panels if not panel.dataset or panel.dataset.name in names]


def _if_it_fits(groups: list[list[Panel]], title: str, width: float, must: bool) -> Figure | None:
    """Nothing is drawn until the height is known."""
    panels, longest = [panel for own in groups for panel in own], max(map(len, groups))
    # A group's panels have the same rows, so only the leftmost name them.
    letters = max((len(name) for panel in panels for name in panel.rows), default=0)
    left, gap = (0.2 + 1.05 * _LETTER * letters, 0.25) if letters else (_Y_AXIS, _Y_AXIS)
    narrowest = max(panel.width for panel in panels)
    if (least := left + narrowest + _MARGIN) > width:  # what cannot fit a column takes the page
        width = max(_WIDTHS["page"], least)
    columns = min(1 + int((width - least) / (narrowest + gap)), 2 if longest == 4 else longest)
    inner = (width - left - _MARGIN + gap) / columns - gap
    legend = {label: key for panel in panels for label, key in panel.keys.items()}
    legend_columns = _legend_columns(list(legend), width)

    top = 0.38 if title else 0.02
    down = top + 0.09 + 0.185 * -(-len(legend) // legend_columns)
    texts: list[tuple[float, float, str, Style]] = [
        (_MARGIN, _MARGIN, title, {"size": 13 if width > 5 else 10, "weight": "bold"})
    ]
    places = []
    for own in groups:
        # Without a title, a heading is kept only to tell groups apart.
        heading = _wrapped(own[0].group if title or len(groups) > 1 else "", (width - 2 * _MARGIN) / _LETTER)
        texts.append((_MARGIN, down + 0.08, heading, {"style": "italic"}))
        down += 0.17 + _height(heading)
        for start in range(0, len(own), columns):
            row = {left + at * (inner + gap): panel for at, panel in enumerate(own[start : start + columns])}
            for lines, letter, style in (
                ({x: panel.title for x, panel in row.items()}, _BOLD_LETTER, {"weight": "bold"}),
                ({x: panel.subtitle for x, panel in row.items()}, _LETTER, {"size": 8}),
            ):
                blocks = {x: _wrapped(line, (inner + 0.1) / letter) for x, line in lines.items()}
                down += max(map(_height, blocks.values()))
                texts += [(x, down - _height(block), block, style) for x, block in blocks.items()]
            down += 0.05 + own[0].above + own[0].height
            places += [(x, down, panel) for x, panel in row.items()]
            down += own[0].below
    if down > _TALLEST and longest > columns and not must:
        return None

    figure = Figure((width, down))
    for x, y, text, style in texts:
        figure.text(x / width, 1 - y / down, text, va="top", **style)
    corner = (0.08 / width, 1 - top / down)
    figure.legend(legend.values(), legend, loc="upper left", bbox_to_anchor=corner, ncols=legend_columns)
    for x, y, panel in places:
        panel.draw(axes := figure.add_axes((x / width, 1 - y / down, inner / width, panel.height / down)))
        if panel.rows:
            axes.set_yticks(range(len(panel.rows)), panel.rows)
            axes.set_ylim(len(panel.rows) - 0.45, -0.55)
            axes.tick_params("y", length=0, labelleft=x == left)
    return figure


def _legend_columns(labels: list[str], width: float) -> int:
    """The most that fit. matplotlib fills them as array_split does."""
    lengths = [_LEGEND_KEY + _LETTER * len(label) for label in labels]
    return next(
        (n for n in range(len(labels), 1, -1) if sum(map(max, np.array_split(lengths, n))) < width), 1
    )


def _wrapped(text: str, letters: float) -> str:
    """A name such as lfr_graphs/n2400000_k100_C0dot3_Bin breaks after a slash or an underscore."""
    lines = re.findall(rf".{{1,{int(letters)}}}(?:(?<=[ /_])|$)|.{{{int(letters)}}}", text)
    return "\n".join([*lines[:2], f"{lines[2][:-3]}..."] if lines[3:] else lines)


def _height(text: str) -> float:
    return LINE * len(text.splitlines())
