"""The trees that the study looks at, and each part's tables and plot."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from scancore.network.tree import Fabric, Tree
from scancore.study.report.plots.sheet import Panel, write_plot
from scancore.study.report.plots.style import GREY, INK, PALETTE, Style
from scancore.study.report.tables.markup import Document, Table, latex, markdown
from scancore.support.files import write_text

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
_LOOKS: list[Style] = [
    {"facecolor": colour, "hatch": hatch, "edgecolor": "white", "linewidth": 0}
    for colour, hatch in zip((*PALETTE[:-1], GREY), _HATCHES, strict=True)
]


def fabrics(most_ranks: int, among: Iterable[tuple[str, str]] = FABRICS) -> list[Fabric]:
    every = (Fabric.parse(Tree.parse(shape), uplinks) for shape, uplinks in among)
    return [fabric for fabric in every if fabric.tree.leaves <= most_ranks]


@dataclass(frozen=True)
class Findings:
    """With no tables, the part was skipped and `notes` say why."""

    title: str
    notes: list[str]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    panels: list[Panel] = field(default_factory=list)

    def write(self, stem: Path) -> None:
        tables = [
            Table(title, list(frame), [list(map(_cell, row)) for row in frame.itertuples(index=False)])
            for title, frame in self.tables.items()
        ]
        document = Document(self.title, self.notes, " ".join(self.notes), {"Tables": tables})
        cells = {title: frame.convert_dtypes() for title, frame in self.tables.items()}
        write_text(f"{stem}.md", markdown(document))
        write_text(f"{stem}.tex", latex(document))
        write_text(
            f"{stem}.csv", pd.concat(cells, names=["table"]).droplevel(1).to_csv() if cells else "table\n"
        )
        write_plot(self.panels, self.title, document.lacking, stem)


def bars(title: str, ratios: pd.DataFrame, quantity: str) -> Panel:
    """A group of bars for each row of `ratios`.

    They start at 1 on a doubling scale, so that a loss rises as far as an equal gain falls.
    """
    looks = dict(zip(ratios, _LOOKS, strict=False))

    def draw(axes: Axes) -> None:
        groups, width = np.arange(len(ratios)), 0.8 / len(looks)
        for index, (name, look) in enumerate(looks.items()):
            lefts = groups - 0.4 + index * width
            axes.bar(lefts, ratios[name] - 1, width, bottom=1, align="edge", **look)
            axes.hlines(ratios[name], lefts, lefts + width, look["facecolor"], linewidth=1.5)  # shows a tie
        axes.axhline(1, color=INK, linewidth=0.6, zorder=0.9)
        axes.set_yscale("log", base=2)
        axes.set(ylim=(min(np.nanmin(ratios), 1) / 1.2, max(np.nanmax(ratios), 2) * 1.2), ylabel=quantity)
        axes.yaxis.set_major_formatter("{x:g}")
        axes.set_xticks(groups, ratios.index, size=7.5)
        axes.grid(axis="y")

    return Panel(
        "", title, "", draw, {name: Patch(**look) for name, look in looks.items()}, width=9, height=2.1
    )


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return ""
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"
