"""The trees that the study looks at, and each part's tables and plot."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scancore.network.tree import Fabric, Tree
from scancore.study.report.plots import image_of, style
from scancore.study.report.tables import markup
from scancore.support.files import write_bytes, write_text

LOAD_TREES = ("4x2", "2x2x2x2", "3x4x2", "7x5x3", "8x8x8x2", "16x16x16")
# Each with its uplinks per switch.
FABRICS = (
    *(("8x2", "4"), ("3x4x2", "3,2"), ("4x4x2", "4,2"), ("8x4", "6"), ("8x4", "8")),
    *(("16x16", "15"), ("32x32", "31"), ("16x16x16", "16,15")),
)
# The cores and sockets of a node, and the nodes under their switches.
CLUSTERS = (("4x2", "8x4"), ("4x2", "6x4"), ("8x2", "16x4"), ("8x2", "16x16"))

MOST_MODELLED, MOST_SIMULATED = 4096, 1024
_HATCHES = ("", "////", "", "....", "", "xxxx", "")
_COLOURS = (*style.PALETTE[:-1], style.GREY)


def load_trees(most_ranks: int) -> list[Tree]:
    return [tree for tree in map(Tree.parse, LOAD_TREES) if tree.leaves <= most_ranks]


def fabrics(most_ranks: int) -> list[Fabric]:
    every = (Fabric.parse(Tree.parse(shape), uplinks) for shape, uplinks in FABRICS)
    return [fabric for fabric in every if fabric.tree.leaves <= most_ranks]


def clusters(most_ranks: int) -> list[Tree]:
    every = (Tree.parse(nodes).with_cores(cores) for cores, nodes in CLUSTERS)
    return [tree for tree in every if tree.leaves <= most_ranks]


def label(fabric: Fabric) -> str:
    return f"{fabric.tree} ({', '.join(map(str, fabric.uplinks))})"


class Bars(NamedTuple):
    """A panel with a group of bars for each row of `ratios`, and a line at 1."""

    title: str
    ratios: pd.DataFrame
    label: str


@dataclass(frozen=True)
class Findings:
    """With no tables, the part was skipped and `notes` say why."""

    title: str
    notes: list[str]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    panels: list[Bars] = field(default_factory=list)

    def write(self, stem: Path) -> None:
        chapter = markup.Chapter("Tables", [_table(title, frame) for title, frame in self.tables.items()])
        document = markup.Document(self.title, self.notes, [chapter], lacking=" ".join(self.notes))
        cells = [frame.convert_dtypes() for frame in self.tables.values()]
        texts = {
            "md": markup.markdown(document),
            "tex": markup.latex(document),
            "csv": pd.concat(cells, keys=list(self.tables), names=["table"]).droplevel(1).to_csv()
            if cells
            else "table\n",
        }
        for suffix, text in texts.items():
            write_text(f"{stem}.{suffix}", text)
        with style.styled():
            for suffix, title in (("png", self.title), ("pdf", "")):  # a paper has its own captions
                write_bytes(f"{stem}.{suffix}", image_of(self._plot(title), suffix))

    def _plot(self, title: str) -> Figure:
        if not self.panels:
            return style.nothing_to_show(self.title, " ".join(self.notes))
        figure = Figure((10.5, 0.4 + 2.7 * len(self.panels)), layout="constrained")
        figure.suptitle(title, x=0.01, ha="left", size=13, weight="bold")
        for axes, bars in zip(
            figure.subplots(len(self.panels), squeeze=False).flat, self.panels, strict=True
        ):
            _draw(axes, bars)
        return figure


def _draw(axes: Axes, bars: Bars) -> None:
    """Bars start at 1 on a doubling scale, so that a loss rises as far as an equal gain falls."""
    groups, width = np.arange(len(bars.ratios)), 0.8 / bars.ratios.shape[1]
    for index, (name, ratios) in enumerate(bars.ratios.astype(float).items()):
        places, colour = groups - 0.4 + (index + 0.5) * width, _COLOURS[index]
        look: dict[str, Any] = {
            "color": colour,
            "hatch": _HATCHES[index],
            "edgecolor": "white",
            "linewidth": 0,
        }
        axes.bar(places, ratios - 1, width, bottom=1, label=name, **look)
        axes.hlines(ratios, places - width / 2, places + width / 2, colour, linewidth=1.5)  # shows a tie
    axes.axhline(1, color=style.INK, linewidth=0.6, zorder=0.9)
    axes.set_yscale("log", base=2)
    axes.set_ylim(min(np.nanmin(bars.ratios.astype(float)), 1) / 1.2, max(bars.ratios.max().max(), 2) * 1.2)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set_xticks(groups, bars.ratios.index, size=7.5)
    axes.set_ylabel(bars.label)
    axes.set_title(bars.title, loc="left")
    axes.grid(axis="y")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def _table(title: str, frame: pd.DataFrame) -> markup.Table:
    rows = [list(map(_cell, row)) for row in frame.itertuples(index=False)]
    return markup.Table(title, list(frame.columns), rows)


def _cell(value: Any) -> str:
    if isinstance(value, str) or pd.isna(value):
        return value if isinstance(value, str) else ""
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"
