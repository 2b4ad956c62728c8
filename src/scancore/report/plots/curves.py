"""Scaling curves. Each dataset has a pair of panels: the speed-up, and what holds it back."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from scancore.report import scaling
from scancore.report.noise import SpeedUp
from scancore.report.plots.sheet import Frame, Layout, sheet
from scancore.report.plots.style import GREY, INK, Panel, panels, variant_styles
from scancore.report.study import NOUNS, Dataset, Section, conditions, grouped

_DASHES: dict[str, Any] = {"static": "-", "dynamic": "--", "projected": ":"}
_SPEED_UP = "speed-up"


class Curve(NamedTuple):
    variant: str
    kind: str  # a key of _DASHES
    counts: list[int]
    values: list[float]
    intervals: Sequence[SpeedUp] = ()


class Chart(NamedTuple):
    subject: str
    dimension: str
    quantity: str
    curves: list[Curve]


def gpu_scaling(study: list[Section], title: str) -> Figure | None:
    return _draw(title, panels(study, lambda dataset: _measured(dataset, "gpus") + _projected(dataset)))


def cpu_scaling(study: list[Section], title: str) -> Figure | None:
    return _draw(
        title, panels(study, lambda dataset: _measured(dataset, "threads") + _measured(dataset, "ranks"))
    )


def _imbalances(line: scaling.Series) -> list[float]:
    return [scaling.imbalance(record) or math.nan for record in line.records]


def _efficiencies(line: scaling.Series) -> list[float]:
    return [
        100 * gain.ratio * line.counts[0] / count
        for count, gain in zip(line.counts, line.speed_ups, strict=True)
    ]


def _communication(line: scaling.Series) -> list[float]:
    return [100 * scaling.communication_share(record) for record in line.records]


_COMPANIONS: dict[str, tuple[str, Callable[[scaling.Series], list[float]]]] = {
    "gpus": ("imbalance", _imbalances),
    "threads": ("efficiency (%)", _efficiencies),
    "ranks": ("communication (%)", _communication),
}


def _measured(dataset: Dataset, dimension: str) -> list[Chart]:
    # Of a variant's series at several counts of the other dimensions, the longest is drawn.
    alike = grouped(
        scaling.series(dataset, dimension), lambda s: (s.records[-1].variant, s.records[-1].balance)
    )
    lines = {key: max(found, key=lambda line: len(line.records)) for key, found in alike.items()}
    return [
        Chart(
            f"measured, {_footing(next(iter(lines.values())))}",
            dimension,
            quantity,
            [
                Curve(*key, line.counts, values(line), line.speed_ups * (quantity == _SPEED_UP))
                for key, line in lines.items()
            ],
        )
        for quantity, values in (
            (_SPEED_UP, lambda line: [gain.ratio for gain in line.speed_ups]),
            _COMPANIONS[dimension],
        )
        if lines
    ]


def _footing(line: scaling.Series) -> str:
    first = line.records[0]
    return first.order + f", {conditions([first])} a rank" * (line.dimension == "ranks" and not first.gpus)


def _projected(dataset: Dataset) -> list[Chart]:
    records = scaling.projectable(dataset)
    charts = []
    for balance in scaling.BALANCES:
        gains = {record.variant: scaling.projected_speed_ups(record, balance) for record in records}
        if curves := [Curve(name, "projected", [*by], [*by.values()]) for name, by in gains.items() if by]:
            subject = f"{balance} balance, {records[0].order}"
            charts.append(Chart(subject, "gpus", f"projected {_SPEED_UP}", curves))
    return charts


def _draw(title: str, found: list[Panel]) -> Figure | None:
    charts: list[tuple[Panel, Chart]] = [(panel, chart) for panel in found for chart in panel.data]
    if not charts:
        return None
    frames = [Frame(panel.section.title, panel.dataset.name, chart.subject, 1.6) for panel, chart in charts]
    curves = [curve for _, chart in charts for curve in chart.curves]
    styles = variant_styles(curve.variant for curve in curves)
    legend = _legend(curves, styles)
    figure, all_axes = sheet(title, frames, Layout(4, 2.0, 0.7, 0.7), legend)
    for axes, (_, chart) in zip(all_axes, charts, strict=True):
        _draw_chart(axes, chart, styles)
    return figure


def _draw_chart(axes: Axes, chart: Chart, styles: dict[str, Any]) -> None:
    counts = sorted({count for curve in chart.curves for count in curve.counts})
    if chart.quantity.endswith(_SPEED_UP):
        axes.plot(counts, [count / counts[0] for count in counts], color=GREY, linewidth=1)
    for curve in chart.curves:
        style: dict[str, Any] = {**styles[curve.variant], "linestyle": _DASHES[curve.kind]}
        if curve.kind != "static":
            style["markerfacecolor"] = "white"
        axes.plot(curve.counts, curve.values, **style)
        for count, gain in zip(curve.counts[1:], curve.intervals[1:], strict=False):
            if gain.low and gain.high:
                axes.vlines(count, gain.low, gain.high, color=style["color"], linewidth=0.9)
    if chart.curves[0].kind == "projected":
        axes.set_facecolor("#FBF3E0")
        axes.text(0.04, 0.95, "PROJECTED,\nnot measured", weight="bold", va="top", transform=axes.transAxes)
    if "%" in chart.quantity:
        axes.set_ylim(0, max(1.1 * axes.dataLim.y1, 10))
    axes.set_xticks([count for count in counts if count == counts[0] or count >= counts[-1] / 10])
    axes.set(xlabel=f"{NOUNS[chart.dimension]}s", ylabel=chart.quantity)
    axes.grid()


def _legend(curves: list[Curve], styles: dict[str, Any]) -> dict[str, Artist]:
    legend: dict[str, Artist] = {curve.variant: Line2D([], [], **styles[curve.variant]) for curve in curves}
    if (kinds := {curve.kind for curve in curves}) != {"static"}:
        legend |= {
            kind: Line2D([], [], color=INK, linestyle=dash) for kind, dash in _DASHES.items() if kind in kinds
        }
    return legend | {"ideal": Line2D([], [], color=GREY, linewidth=1)}
