"""Our times against the published ones, on one pair of logarithmic axes for each machine."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullFormatter

from scancore.study.datasets.catalogue import MACHINE, ORDERS, published_timings
from scancore.study.report.grouping import Section, grouped, name_of, total
from scancore.study.report.plots.style import GREY, Frame, Layout, Page, sheet, variant_styles
from scancore.study.report.reproduction import comparisons

Point = tuple[str, float, float]  # variant, published seconds, ours


def against_published(study: list[Section], page: Page) -> Figure | None:
    found = {
        Frame(section.title, f"{order} order", "", 2.2): points
        for section in study
        for order in ORDERS
        if (points := _points(section, order))
    }
    if not found:
        return None
    every = [point for points in found.values() for point in points]
    styles = {name: own | _style(name) for name, own in variant_styles(name for name, _, _ in every).items()}
    names = {r.variant: name_of(r) for section in study for own in section.datasets for r in own.timed}
    legend = {
        names[name] + ("" if _is_published(name) else " (against the fastest)"): Line2D(
            [], [], **styles[name]
        )
        for name, _, _ in every
    }
    legend["equal times"] = Line2D([], [], color=GREY, linewidth=1)
    limits = (min(min(point[1:]) for point in every) / 2, max(max(point[1:]) for point in every) * 2)
    figure, all_axes = sheet(page, list(found), Layout(2, 2.4, 0.65, 0.75), legend)
    for axes, points in zip(all_axes, found.values(), strict=True):
        axes.loglog(limits, limits, color=GREY, linewidth=1)
        for variant, own in grouped(points, lambda point: point[0]).items():
            axes.plot([point[1] for point in own], [point[2] for point in own], **styles[variant])
        axes.set(xlim=limits, ylim=limits, xlabel=f"seconds on the {MACHINE}", ylabel="seconds here")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter(NullFormatter())
        axes.grid()
    return figure


def _points(section: Section, order: str) -> list[Point]:
    return [
        (cell[1], seconds, total(comparison.ours[cell]).seconds)
        for comparison in comparisons(section)
        for cell, seconds in comparison.rivals.items()
        if cell[0] == order
    ]


def _is_published(variant: str) -> bool:
    return any(variant == name for _, _, name in published_timings())


def _style(variant: str) -> dict[str, Any]:
    hollow = {} if _is_published(variant) else {"markerfacecolor": "white", "markersize": 6}
    return {"linestyle": "", "alpha": 0.85} | hollow
