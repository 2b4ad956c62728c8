"""A section in one grid: a row for each dataset, a column for each variant."""

import textwrap
from collections.abc import Iterator

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from scancore.study.bench.record import Record
from scancore.study.report.grouping import Section, conditions, seconds, variants_of, winner
from scancore.study.report.plots.sheet import LINE, Panel, swatches
from scancore.study.report.plots.style import BLUE, INK

_SHADES = {
    "fastest, with 95% confidence": BLUE,
    "up to 2 times the lowest time": "#7DB9DE",
    "up to 5 times": "#C3DFF0",
    "longer": "#F0F5F9",
}
_ROW, _COLUMN = 0.24, 0.6
_HEADING_LETTERS, _NAME_LETTERS = 9, 36


def overview(section: Section) -> Iterator[Panel]:
    races = {dataset: dataset.in_better_order for dataset in section.timed_datasets}
    records = [record for race in races.values() for record in race]
    variants = variants_of(records)
    headings = [
        textwrap.fill(name, _HEADING_LETTERS, max_lines=6, placeholder="...") for name in variants.values()
    ]

    def draw(axes: Axes) -> None:
        for y, (dataset, race) in enumerate(races.items()):
            cells = {record.variant: (dataset.seconds(record), _shade(record, race)) for record in race}
            for x, variant in enumerate(variants):
                text, shade = cells.get(variant, ("no time", "white"))
                colour, weight = ("white", "bold") if shade == BLUE else (INK, "normal")
                axes.add_patch(
                    Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=shade, edgecolor="white", lw=1.5)
                )
                axes.text(x, y, text, ha="center", va="center_baseline", color=colour, weight=weight)
        axes.set_xlim(-0.5, len(variants) - 0.5)
        axes.set_xticks(range(len(variants)), headings, size=8)
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        axes.spines[:].set_visible(False)

    if races:
        yield Panel(
            f"{section.title}; seconds on {conditions(records)}",
            "",
            "",
            draw,
            swatches(_SHADES),
            rows=[_shortened(dataset.name) for dataset in races],
            width=_COLUMN * len(variants),
            height=_ROW * len(races),
            above=0.05 + 0.85 * LINE * max(len(heading.splitlines()) for heading in headings),
            below=LINE,
        )


def _shade(record: Record, race: list[Record]) -> str:
    steps = 1 + sum(seconds(record) > ratio * seconds(race[0]) for ratio in (2, 5))
    return list(_SHADES.values())[0 if record is winner(race) else steps]


def _shortened(name: str) -> str:
    return name if len(name) <= _NAME_LETTERS else f"{name[:20]}...{name[23 - _NAME_LETTERS :]}"
