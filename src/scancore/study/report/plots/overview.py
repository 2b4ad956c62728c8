"""The whole study in one grid for each machine: a row for each dataset, a column for each variant."""

import textwrap

from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from scancore.study.bench.record import Record
from scancore.study.report.grouping import Section, conditions, grouped, name_of, total, variants_of, winner
from scancore.study.report.plots.style import (
    BLUE,
    INK,
    LETTER,
    LINE,
    Frame,
    Layout,
    Page,
    Panel,
    panels,
    sheet,
)

_SHADES = {
    "fastest, with 95% confidence": BLUE,
    "up to 2 times the lowest time": "#7DB9DE",
    "up to 5 times": "#C3DFF0",
    "longer": "#F0F5F9",
}
_ROW, _COLUMN = 0.24, 0.6
_HEADING_LETTERS, _NAME_LETTERS = 9, 36


def overview(study: list[Section], page: Page) -> Figure | None:
    if not (found := panels(study, lambda dataset: dataset.in_better_order)):
        return None
    grids = list(grouped(found, lambda panel: panel.section.title).values())
    records = [[record for row in rows for record in row.data] for rows in grids]
    columns = list(map(variants_of, records))
    frames = [_frame(rows, own) for rows, own in zip(grids, records, strict=True)]
    widest = max(map(len, columns))
    names = [[_name(row) for row in rows] for rows in grids]
    left = 0.2 + 1.05 * LETTER * max(len(name) for own in names for name in own)
    legend = {label: Patch(color=colour) for label, colour in _SHADES.items()}
    figure, all_axes = sheet(page, frames, Layout(1, _COLUMN * widest, left, 0, 0.15), legend)
    for axes, rows, variants, own in zip(all_axes, grids, columns, names, strict=True):
        _draw_grid(axes, rows, variants)
        axes.set_yticks(range(len(rows)), own)
        axes.set(xlim=(-0.5, widest - 0.5), ylim=(len(rows) - 0.5, -0.5))
    return figure


def _frame(rows: list[Panel], records: list[Record]) -> Frame:
    heading_lines = max(len(_heading(record).splitlines()) for record in records)
    group = f"{rows[0].section.title}; seconds on {conditions(records)}"
    return Frame(group, "", "", _ROW * len(rows), 0.05 + 0.85 * LINE * heading_lines)


def _draw_grid(axes: Axes, rows: list[Panel], variants: list[str]) -> None:
    shades = [[float("nan")] * len(variants) for _ in rows]
    for y, row in enumerate(rows):
        by_variant = {record.variant: record for record in row.data}
        for x, variant in enumerate(variants):
            text = "no time"
            if record := by_variant.get(variant):
                text, shades[y][x] = row.dataset.seconds(record), _shade(record, row.data)
            colour, weight = ("white", "bold") if shades[y][x] == 0 else (INK, "normal")
            axes.text(x, y, text, ha="center", va="center_baseline", color=colour, weight=weight)
    xs, ys = ([edge - 0.5 for edge in range(len(side) + 1)] for side in (variants, rows))
    colours = ListedColormap(list(_SHADES.values()))
    axes.pcolormesh(xs, ys, shades, cmap=colours, vmin=0, vmax=len(_SHADES), edgecolors="white", lw=1.5)
    headings = {record.variant: _heading(record) for row in rows for record in row.data}
    axes.set_xticks(range(len(variants)), [headings[variant] for variant in variants], size=8)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)


def _shade(record: Record, row: list[Record]) -> int:
    if record is winner(row):
        return 0
    return 1 + sum(total(record).seconds > ratio * total(row[0]).seconds for ratio in (2, 5))


def _heading(record: Record) -> str:
    return textwrap.fill(name_of(record), _HEADING_LETTERS, max_lines=6, placeholder="...")


def _name(row: Panel) -> str:
    name = row.dataset.name
    return name if len(name) <= _NAME_LETTERS else f"{name[:20]}...{name[23 - _NAME_LETTERS :]}"
