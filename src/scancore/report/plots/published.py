"""Our times against the published ones, on one pair of logarithmic axes for each machine."""

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullFormatter

from scancore.datasets.published_timings import MACHINE
from scancore.report.plots.style import GREY, Layout, sheet, variant_style
from scancore.report.published import comparisons
from scancore.report.study import Section, grouped, total

Point = tuple[str, float, float]  # variant, published seconds, ours


def against_published(study: list[Section], title: str) -> Figure | None:
    found = {
        (section.title, f"{order} order"): points
        for section in study
        for order in ("original", "rev_deg")
        if (points := _points(section, order))
    }
    if not found:
        return None
    every = [point for points in found.values() for point in points]
    legend: dict[str, Artist] = {
        name: Line2D([], [], linestyle="", **variant_style(name)) for name, _, _ in every
    }
    legend["equal times"] = Line2D([], [], color=GREY, linewidth=1)
    limits = (min(min(point[1:]) for point in every) / 2, max(max(point[1:]) for point in every) * 2)
    figure, all_axes = sheet(title, list(found), Layout(2, 3.6, 3.6, 0.8), legend)
    for axes, points in zip(all_axes, found.values(), strict=True):
        axes.loglog(limits, limits, color=GREY, linewidth=1)
        for variant, own in grouped(points, lambda point: point[0]).items():
            axes.plot(
                [p[1] for p in own], [p[2] for p in own], linestyle="", alpha=0.85, **variant_style(variant)
            )
        axes.set(xlim=limits, ylim=limits, xlabel=f"published seconds, {MACHINE}", ylabel="seconds here")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter(NullFormatter())
        axes.grid()
    return figure


def _points(section: Section, order: str) -> list[Point]:
    return [
        (cell[1], comparison.theirs[cell], total(comparison.ours[cell]).median)
        for comparison in comparisons(section)
        for cell in comparison.shared
        if cell[0] == order
    ]
