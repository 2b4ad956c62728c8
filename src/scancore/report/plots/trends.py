"""How time changes along a grid: with the size of the graph, and with eps."""

import re
from collections.abc import Callable, Hashable
from typing import NamedTuple

from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, Formatter, LogLocator, NullFormatter

from scancore.bench.record import Record
from scancore.report.plots.sheet import Frame, Layout, sheet
from scancore.report.plots.style import variant_styles
from scancore.report.study import Section, caveats, conditions, graph_key, grouped, total

_HEIGHT = 2.1


class Trend(NamedTuple):
    x: Callable[[Record], float]
    scale: Callable[[Record], float]  # from seconds to the y axis
    line: Callable[[Record], Hashable]  # a variant's points are joined where this is equal
    x_label: str
    y_label: str


def against_size(study: list[Section], title: str) -> Figure | None:
    found = {}
    for section in study:
        records = [record for dataset in section.datasets for record in dataset.comparable if record.edges]
        for order, own in grouped(records, lambda record: record.order).items():
            found[Frame(section.title, f"{order} order", conditions(own), _HEIGHT)] = own
    trend = Trend(
        lambda r: r.edges or 0, lambda r: 1e9 / (r.edges or 1), _family, "edges", "nanoseconds per edge"
    )
    return _draw(title, found, trend, logarithmic_x=True)


def against_eps(study: list[Section], title: str) -> Figure | None:
    found = {}
    for (machine, task, mu), alike in grouped(study, lambda s: (s.machine, s.task, s.mu)).items():
        datasets = [dataset for section in alike for dataset in section.datasets if dataset.timed]
        for same in grouped(datasets, lambda dataset: graph_key(dataset.timed[0])).values():
            records = [record for dataset in same for record in dataset.comparable]
            for order, own in grouped(records, lambda record: record.order).items():
                subtitle = f"{order} order; {conditions(own)}"
                found[Frame(f"{machine}; {task}, mu {mu}", same[0].name, subtitle, _HEIGHT)] = own
    return _draw(title, found, Trend(lambda r: float(r.eps), lambda _: 1, lambda _: 0, "eps", "seconds"))


def _family(record: Record) -> Hashable:
    """A generator's lists give names such as ba/n1000. Unrelated graphs lie on no curve."""
    generator = record.graph_notes.get("spec", {}).get("generator")
    family, _, member = record.dataset.rpartition("/")
    sizes_left_out = [part for part in member.split("_") if not re.fullmatch(r"(n|scale)\d+", part)]
    return (generator, family, *sizes_left_out) if generator and family else record.dataset


def _draw(
    title: str, found: dict[Frame, list[Record]], trend: Trend, logarithmic_x: bool = False
) -> Figure | None:
    found = {frame: own for frame, own in found.items() if len(set(map(trend.x, own))) > 1}
    if not found:
        return None
    every = [record for own in found.values() for record in own]
    styles = variant_styles(record.variant for record in every)
    legend = {record.variant + caveats(record): Line2D([], [], **styles[record.variant]) for record in every}
    figure, all_axes = sheet(title, list(found), Layout(3, 2.6, 0.8, 0.8), legend)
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
