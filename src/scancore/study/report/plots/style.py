"""What the plots share: a colour-blind-safe palette, and a sheet of small panels under one legend.

Sizes are in inches and worked out here, as matplotlib's own layout takes seconds for dozens of panels.
"""

import re
import textwrap
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scancore.study.bench.variants import VARIANTS
from scancore.study.report.grouping import Dataset, Section, grouped

# Okabe and Ito's palette. Variants differ in marker too, so colour never stands alone.
BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, BLACK = PALETTE = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000",
)  # fmt: skip
GREY, INK = "#B4B9C0", "#30353C"

_VARIANT_COLOURS = (*PALETTE, "#882255")  # the last is from Paul Tol's muted palette
_MARKERS = "osD^vP*X<>hp"
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a dollar sign in a name is a dollar sign
    "font.size": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8A9099",
    "axes.axisbelow": True,
    "grid.color": "#E6E8EB",
    "legend.frameon": False,
    "legend.columnspacing": 1.5,
    "lines.markersize": 4.5,
    "lines.linewidth": 1.4,
    "savefig.dpi": 150,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",  # the browser has letters for every script
    "svg.hashsalt": "scancore",
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
}
LETTER = 0.066  # the width of an average letter of small text
LINE = 0.15

WIDTHS = {"column": 3.4, "page": 7.0}
TALLEST = 8.5

_MARGIN = 0.15
_BOLD_LETTER = 0.084
_LEGEND_KEY = 0.55


class Plot(NamedTuple):
    draw: Callable[[list[Section], "Page"], Figure | None]
    title: str
    caption: str
    lacking: str


class Panel(NamedTuple):
    section: Section
    dataset: Dataset
    data: Any


class Page(NamedTuple):
    """What a plot is drawn for."""

    title: str = ""
    width: float = WIDTHS["page"]
    most: int = 6  # datasets with panels of their own
    are_chosen: bool = False  # whether the user has put the datasets in order

    def few(self, found: list[Panel]) -> list[Panel]:
        """The panels of the first datasets if the user chose them, and else of a range of sizes."""
        edges = {panel.dataset.name: panel.dataset.edges or 0 for panel in found}
        places = range(len(edges)) if self.are_chosen else np.linspace(len(edges) - 1, 0, self.most).round()
        ranked = list(edges) if self.are_chosen else sorted(edges, key=edges.__getitem__)
        names = {ranked[int(place)] for place in places[: self.most]} if len(edges) > self.most else edges
        return [panel for panel in found if panel.dataset.name in names]


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def nothing_to_show(title: str, reason: str) -> Figure:
    """It stands in for a plot without data, so that a run's files are known before it starts."""
    figure = Figure((WIDTHS["page"], 1.2))
    figure.text(0.02, 0.5, "\n".join([title, *textwrap.wrap(f"Nothing to show. {reason}", 90)]), va="center")
    return figure


def variant_styles(variants: Iterable[str]) -> dict[str, dict[str, Any]]:
    """No two alike. Ours keep theirs from plot to plot, and the others take the colours that are left."""
    styles, names = {}, sorted(set(variants))
    for name in names:
        if name in VARIANTS:  # GPU and CPU variants rarely share a panel, so they may share colours
            gpu = VARIANTS[name].gpu
            index = [other.name for other in VARIANTS.values() if other.gpu == gpu].index(name)
            styles[name] = (
                _VARIANT_COLOURS[index % len(_VARIANT_COLOURS)],
                _MARKERS[(index + 7 * (not gpu)) % len(_MARKERS)],
            )
    for name in (name for name in names if name not in VARIANTS):
        colours, markers = ([style[part] for style in styles.values()] for part in (0, 1))
        styles[name] = min(_VARIANT_COLOURS, key=colours.count), min(_MARKERS, key=markers.count)
    return {name: {"color": colour, "marker": marker} for name, (colour, marker) in styles.items()}


def panels(study: list[Section], select: Callable[[Dataset], Any]) -> list[Panel]:
    """A panel for each dataset of which `select` finds something to show."""
    return [
        Panel(section, dataset, data)
        for section in study
        for dataset in section.datasets
        if (data := select(dataset))
    ]


class Frame(NamedTuple):
    group: str  # the machine and setting
    title: str
    subtitle: str
    height: float
    above: float = 0.0  # for labels on top of the axes


class Layout(NamedTuple):
    columns: int
    width: float  # of a panel, at least
    left: float  # for the first column's y labels
    gap: float  # for those of the others, if they have any
    below: float = 0.55


def sheet(
    page: Page, frames: Sequence[Frame], layout: Layout, legend: Mapping[str, Artist]
) -> tuple[Figure, list[Axes]]:
    """Axes for each frame. A group's frames must stand together."""
    groups = grouped(frames, lambda frame: frame.group)
    most = max(map(len, groups.values()))
    # What cannot fit a column takes the page.
    title, least = page.title, layout.left + layout.width + _MARGIN
    width = page.width if least <= page.width + 1e-9 else max(WIDTHS["page"], least)
    columns = min(
        1 + int(max(width - least, 0) / (layout.width + layout.gap)), layout.columns, 2 if most == 4 else most
    )
    inner = (width - layout.left - (columns - 1) * layout.gap - _MARGIN) / columns
    legend_columns = _legend_columns(list(legend), width)

    top = 0.38 if title else 0.02
    down = top + 0.09 + 0.185 * -(-len(legend) // legend_columns)
    texts: list[tuple[float, float, str, dict[str, Any]]] = [
        (_MARGIN, _MARGIN, title, {"size": 13 if width > 5 else 10, "weight": "bold"})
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
                blocks = [_wrapped(line, (inner + 0.1) / letter) for line in lines]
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
    """A name such as lfr_graphs/n2400000_k100_C0dot3_Bin breaks after a slash or an underscore."""
    lines = re.findall(rf".{{1,{int(letters)}}}(?:(?<=[ /_])|$)|.{{{int(letters)}}}", text)
    return "\n".join([*lines[:2], f"{lines[2][:-3]}..."] if lines[3:] else lines)


def _height(text: str) -> float:
    return LINE * len(text.splitlines())
