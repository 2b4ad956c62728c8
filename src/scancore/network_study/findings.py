"""One part of the study, and its files: tables as Markdown, LaTeX and CSV, and a plot as PNG and PDF."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scancore.report.plots import style
from scancore.report.tables import markup
from scancore.support.files import atomic_output

_HATCHES = ("", "////", "", "....", "", "xxxx", "")
_COLOURS = (*style.PALETTE[:-1], style.GREY)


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
            with atomic_output(f"{stem}.{suffix}") as scratch:
                scratch.write_text(text, "utf-8")
        with style.styled():
            for suffix, title in (("png", self.title), ("pdf", "")):  # a paper has its own captions
                if self.panels:
                    with atomic_output(f"{stem}.{suffix}") as scratch:
                        self._plot(title).savefig(scratch, format=suffix)
                else:
                    Path(f"{stem}.{suffix}").unlink(missing_ok=True)

    def _plot(self, title: str) -> Figure:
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
