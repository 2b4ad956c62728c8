"""How time changes along an axis of the study: GPUs, threads, ranks, size, eps and parameters."""

import math
import re
from collections.abc import Callable, Hashable, Sequence
from statistics import fmean, geometric_mean
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, Formatter, LogLocator, MaxNLocator, NullFormatter

from scancore.kernel.params import as_text
from scancore.study.bench.record import Record
from scancore.study.report import scaling
from scancore.study.report.grouping import (
    NOUNS,
    Dataset,
    Section,
    conditions,
    graph_key,
    grouped,
    name_of,
    total,
)
from scancore.study.report.parameters import Sweep, sweeps
from scancore.study.report.plots.style import (
    BLUE,
    GREY,
    INK,
    Frame,
    Layout,
    Page,
    Panel,
    panels,
    sheet,
    variant_styles,
)
from scancore.study.report.statistics import SpeedUp

_DASHES: dict[str, Any] = {"static": "-", "dynamic": "--"}
_SPEED_UP = "speed-up"
_HEIGHT = 1.8
_MOST_TICKS = 7


class Curve(NamedTuple):
    variant: str
    kind: str  # a key of _DASHES
    counts: list[int]
    values: list[float]
    intervals: Sequence[SpeedUp] = ()
    name: str = ""


class Chart(NamedTuple):
    subject: str
    dimension: str
    quantity: str
    curves: list[Curve]


def gpu_scaling(study: list[Section], page: Page) -> Figure | None:
    return _draw(page, panels(study, lambda dataset: _measured(dataset, "gpus")))


def cpu_scaling(study: list[Section], page: Page) -> Figure | None:
    return _draw(
        page, panels(study, lambda dataset: _measured(dataset, "threads") + _measured(dataset, "ranks"))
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
            _footing(next(iter(lines.values()))),
            dimension,
            quantity,
            [
                Curve(
                    *key,
                    line.counts,
                    values(line),
                    line.speed_ups if quantity == _SPEED_UP else (),
                    name_of(line.records[0]),
                )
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
    return first.order + (
        f", {conditions([first])} a rank" if line.dimension == "ranks" and not first.gpus else ""
    )


def _draw(page: Page, found: list[Panel]) -> Figure | None:
    shown = page._replace(most=page.most // 2).few(found) if page.most > 1 else found[:1]
    if len(shown) < len(found):
        by_section = grouped(found, lambda panel: panel.section.title).values()
        shown = [
            panel
            for own in by_section
            for panel in (_mean(own), *(one for one in shown if one.section is own[0].section))
        ]
    charts: list[tuple[Panel, Chart]] = [(panel, chart) for panel in shown for chart in panel.data]
    if not charts:
        return None
    frames = [Frame(panel.section.title, panel.dataset.name, chart.subject, 1.15) for panel, chart in charts]
    curves = [curve for _, chart in charts for curve in chart.curves]
    styles = variant_styles(curve.variant for curve in curves)
    legend = _legend(curves, styles)
    figure, all_axes = sheet(page, frames, Layout(4, 1.0, 0.55, 0.6, 0.5), legend)
    for axes, (_, chart) in zip(all_axes, charts, strict=True):
        _draw_chart(axes, chart, styles)
    return figure


def _mean(found: list[Panel]) -> Panel:
    """Each curve over the datasets that have it at the most counts."""
    charts = []
    for (_, quantity), alike in grouped(
        (c for panel in found for c in panel.data), lambda c: (c.dimension, c.quantity)
    ).items():
        curves = []
        for own in grouped(
            (curve for chart in alike for curve in chart.curves), lambda curve: curve[:2]
        ).values():
            counts = max((curve.counts for curve in own), key=len)
            values = zip(*(curve.values for curve in own if curve.counts == counts), strict=True)
            mean = geometric_mean if quantity == _SPEED_UP else fmean
            curves.append(own[0]._replace(counts=counts, values=list(map(mean, values)), intervals=()))
        charts.append(alike[0]._replace(curves=curves))
    return Panel(found[0].section, Dataset(f"Mean of {len(found)}", []), charts)


def _draw_chart(axes: Axes, chart: Chart, styles: dict[str, Any]) -> None:
    counts = sorted({count for curve in chart.curves for count in curve.counts})
    if chart.quantity == _SPEED_UP:
        axes.plot(counts, [count / counts[0] for count in counts], color=GREY, linewidth=1)
    for curve in chart.curves:
        style: dict[str, Any] = {**styles[curve.variant], "linestyle": _DASHES[curve.kind]}
        if curve.kind != "static":
            style["markerfacecolor"] = "white"
        axes.plot(curve.counts, curve.values, **style)
        for count, gain in zip(curve.counts[1:], curve.intervals[1:], strict=False):
            if gain.low and gain.high:
                axes.vlines(count, gain.low, gain.high, color=style["color"], linewidth=0.9)
    if "%" in chart.quantity:
        axes.set_ylim(0, max(1.1 * axes.dataLim.y1, 10))
    axes.set_xticks([count for count in counts if count == counts[0] or count >= counts[-1] / 10])
    axes.set(xlabel=f"{NOUNS[chart.dimension]}s", ylabel=chart.quantity)
    axes.grid()


def _legend(curves: list[Curve], styles: dict[str, Any]) -> dict[str, Artist]:
    legend: dict[str, Artist] = {curve.name: Line2D([], [], **styles[curve.variant]) for curve in curves}
    if (kinds := {curve.kind for curve in curves}) != {"static"}:
        legend |= {
            kind: Line2D([], [], color=INK, linestyle=dash) for kind, dash in _DASHES.items() if kind in kinds
        }
    return legend | {"ideal": Line2D([], [], color=GREY, linewidth=1)}


class Trend(NamedTuple):
    x: Callable[[Record], float]
    scale: Callable[[Record], float]  # from seconds to the y axis
    line: Callable[[Record], Hashable]  # a variant's points are joined where this is equal
    x_label: str
    y_label: str


def against_size(study: list[Section], page: Page) -> Figure | None:
    found = {}
    for section in study:
        records = [record for dataset in section.datasets for record in dataset.comparable if record.edges]
        for order, own in grouped(records, lambda record: record.order).items():
            found[Frame(section.title, f"{order} order", conditions(own), _HEIGHT)] = own
    trend = Trend(
        lambda r: r.edges or 0, lambda r: 1e9 / (r.edges or 1), _family, "edges", "nanoseconds per edge"
    )
    return _draw_trend(page, found, trend, logarithmic_x=True)


def against_eps(study: list[Section], page: Page) -> Figure | None:
    found = {}
    for (machine, task, mu), alike in grouped(study, lambda s: (s.machine, s.task, s.mu)).items():
        datasets = [panel.dataset for panel in page.few(panels(alike, lambda dataset: dataset.timed))]
        for same in grouped(datasets, lambda dataset: graph_key(dataset.timed[0])).values():
            records = [record for dataset in same for record in dataset.comparable]
            for order, own in grouped(records, lambda record: record.order).items():
                subtitle = f"{order} order; {conditions(own)}"
                found[Frame(f"{machine}; {task}, mu {mu}", same[0].name, subtitle, _HEIGHT)] = own
    return _draw_trend(page, found, Trend(lambda r: float(r.eps), lambda _: 1, lambda _: 0, "eps", "seconds"))


def against_params(study: list[Section], page: Page) -> Figure | None:
    """A panel for each dataset and parameter, in the order and on the resources with the lowest time."""
    found: dict[tuple[Frame, str], Sweep] = {}
    for section, dataset, swept in page.few(panels(study, lambda dataset: list(sweeps(dataset)))):
        for family, own in grouped(swept, lambda sweep: sweep.timed[0].family).items():
            sweep = min(own, key=lambda sweep: total(sweep.timed[0]).seconds)
            footing = f"{family}; {sweep.timed[0].order}; {conditions(sweep.timed)}"
            frame = Frame(section.title, dataset.name, footing, _HEIGHT)
            found |= {(frame, name): sweep for name in sweep.timed[0].params}
    if not found:
        return None
    line: dict[str, Any] = {"color": BLUE, "marker": "o"}
    dots: dict[str, Any] = {"color": GREY, "marker": ".", "linestyle": ""}
    legend = {
        "the quickest with this value": Line2D([], [], **line),
        "other combinations": Line2D([], [], **dots),
    }
    figure, all_axes = sheet(page, [frame for frame, _ in found], Layout(3, 1.6, 0.65, 0.65), legend)
    for axes, ((_, name), sweep) in zip(all_axes, found.items(), strict=True):
        best = {as_text(value): total(record) for value, record in sweep.best_for_each(name).items()}
        axes.plot(list(best), [time.seconds for time in best.values()], **line, zorder=3)
        axes.vlines(list(best), [t.low for t in best.values()], [t.high for t in best.values()], color=BLUE)
        values = [as_text(record.params.get(name)) for record in sweep.timed]
        axes.plot(values, [total(record).seconds for record in sweep.timed], **dots)
        axes.xaxis.set_major_locator(MaxNLocator(_MOST_TICKS, integer=True, min_n_ticks=1))
        axes.set(xlabel=name, ylabel="seconds", ylim=(0, 1.05 * axes.dataLim.y1))
        axes.grid()
    return figure


def _family(record: Record) -> Hashable:
    """A generator's lists give names such as ba/n1000. Unrelated graphs lie on no curve."""
    generator = record.graph_notes.get("spec", {}).get("generator")
    family, _, member = record.dataset.rpartition("/")
    sizes_left_out = [part for part in member.split("_") if not re.fullmatch(r"(n|scale)\d+", part)]
    return (generator, family, *sizes_left_out) if generator and family else record.dataset


def _draw_trend(
    page: Page, found: dict[Frame, list[Record]], trend: Trend, logarithmic_x: bool = False
) -> Figure | None:
    found = {frame: own for frame, own in found.items() if len(set(map(trend.x, own))) > 1}
    if not found:
        return None
    every = [record for own in found.values() for record in own]
    styles = variant_styles(record.variant for record in every)
    legend = {name_of(record): Line2D([], [], **styles[record.variant]) for record in every}
    figure, all_axes = sheet(page, list(found), Layout(3, 1.6, 0.65, 0.65), legend)
    for axes, records in zip(all_axes, found.values(), strict=True):
        for (variant, _), line in grouped(
            sorted(records, key=trend.x), lambda r: (r.variant, trend.line(r))
        ).items():
            xs, times = list(map(trend.x, line)), [(total(record), trend.scale(record)) for record in line]
            axes.plot(xs, [time.seconds * scale for time, scale in times], **styles[variant])
            lows, highs = ([getattr(time, end) * scale for time, scale in times] for end in ("low", "high"))
            axes.vlines(xs, lows, highs, color=styles[variant]["color"], linewidth=0.9)
        axes.set(xlabel=trend.x_label, ylabel=trend.y_label, yscale="log")
        _plain_ticks(axes.yaxis, "{x:g}")
        if logarithmic_x:
            axes.set_xscale("log")
            _plain_ticks(axes.xaxis, EngFormatter(sep=""))
        axes.grid()
    return figure


def _plain_ticks(axis: Axis, formatter: Formatter | str) -> None:
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1,) if high > 100 * low else (1, 2, 5)))
    axis.set_major_formatter(formatter)
    axis.set_minor_formatter(NullFormatter())
