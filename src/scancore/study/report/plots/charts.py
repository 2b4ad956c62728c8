"""A panel of curves: points with whiskers, joined by lines."""

from functools import cache
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

from scancore.study.bench.record import OK, Record
from scancore.study.report.grouping import Section, name_of
from scancore.study.report.plots.sheet import Panel
from scancore.study.report.plots.style import GREY, Style, variant_styles

GUIDE = {"color": GREY, "linewidth": 1, "zorder": 1}  # the style of a line to compare the curves with


class Point(NamedTuple):
    x: Any
    y: float
    low: float | None = None  # the ends of its whisker
    high: float | None = None


class Curve(NamedTuple):
    label: str
    style: Style
    points: list[Point]


def chart(group: str, title: str, subtitle: str, curves: list[Curve], settings: Style, **shape: Any) -> Panel:
    """The `settings` are for `Axes.set`, and the `shape` has further fields of the panel."""

    def draw(axes: Axes) -> None:
        for _, style, points in curves:
            axes.plot([point.x for point in points], [point.y for point in points], **style)
            if whiskers := [(x, low, high) for x, _, low, high in points if low]:
                axes.vlines(*zip(*whiskers, strict=True), color=style["color"], linewidth=0.9)
        axes.set(**settings)
        axes.grid()
        for axis in (axes.xaxis, axes.yaxis):
            if axis.get_scale() == "log":
                low, high = axis.get_view_interval()
                axis.set_major_locator(LogLocator(subs=(1,) if high > 100 * low else (1, 2, 5)))
                axis.set_major_formatter(EngFormatter(sep="") if high > 10**4 else "{x:g}")
                axis.set_minor_formatter(NullFormatter())

    keys: dict[str, Artist] = {}
    for label, style, _ in curves:
        keys.setdefault(label, Line2D([], [], **style))
    return Panel(group, title, subtitle, draw, keys, **shape)


def of_variant(section: Section, record: Record, points: list[Point], style: Style, label: str = "") -> Curve:
    """In the variant's own colour and marker, under its name and the `label`."""
    return Curve(name_of(record) + label, _styles(section)[record.variant] | style, points)


@cache
def _styles(section: Section) -> dict[str, Style]:
    """They are the same in all plots of a study."""
    return variant_styles(own.variant for one in section.study for own in one.records if own.status == OK)
