"""Speed-up over GPUs, threads or ranks, each beside the figure that helps to explain it."""

from collections.abc import Iterator
from itertools import product
from math import nan
from statistics import fmean

from scancore.study.report.grouping import NOUNS, Dataset, Section, conditions, grouped, mean_gain
from scancore.study.report.plots.charts import GUIDE, Curve, Point, chart, of_variant
from scancore.study.report.plots.sheet import Panel
from scancore.study.report.plots.style import INK
from scancore.study.report.scaling import Series, communication_share, ends, imbalance, series
from scancore.study.report.statistics import DIFFERENT_RESOURCES

_SPEED_UP = "speed-up"
_COMPANIONS = {"gpus": "imbalance", "threads": "efficiency (%)", "ranks": "communication (%)"}
_DYNAMIC = {"linestyle": "--", "markerfacecolor": "white"}


def panels(dimensions: list[str], section: Section) -> Iterator[Panel]:
    """Those of the mean come first."""
    for dataset, dimension in product([None, *section.datasets], dimensions):
        datasets = [dataset] if dataset else section.datasets
        if found := [lines for own in datasets if (lines := series(own, dimension))]:
            # Of a variant's series at several counts of the other dimensions, the longest is drawn.
            longest = [max(alike, key=len) for lines in found for alike in grouped(lines, _way).values()]
            title = dataset.name if dataset else f"Mean of {len(found)}"
            yield from _pair(section, title, dataset, dimension, longest)


def _way(line: Series) -> tuple[str, str]:
    last = line[max(line)]
    return last.variant, last.balance


def _pair(
    section: Section, title: str, dataset: Dataset | None, dimension: str, lines: list[Series]
) -> Iterator[Panel]:
    counts, (_, first) = sorted({count for line in lines for count in line}), ends(lines[0])
    subtitle = first.order + (
        f", {conditions([first])} a rank" if dimension == "ranks" and not first.gpus else ""
    )
    ticks = [count for count in counts if count == counts[0] or count >= counts[-1] / 10]
    by_way = grouped(lines, _way)
    for quantity in (_SPEED_UP, _COMPANIONS[dimension]):
        curves = [
            of_variant(
                section,
                ends(alike[0])[1],
                _points(alike, quantity),
                {} if balance == "static" else _DYNAMIC,
            )
            for (_, balance), alike in by_way.items()
        ]
        settings = {"xlabel": f"{NOUNS[dimension]}s", "xticks": ticks, "ylabel": quantity}
        if "%" in quantity:
            settings["ylim"] = 0, max(10, *(1.1 * point.y for curve in curves for point in curve.points))
        if any(balance != "static" for _, balance in by_way):
            curves.append(Curve("dynamic balance", {"color": INK, "linestyle": "--"}, []))
        if quantity == _SPEED_UP:
            curves.append(Curve("ideal", GUIDE, [Point(count, count / counts[0]) for count in counts]))
        yield chart(
            section.title, title, subtitle, curves, settings, dataset=dataset, width=0.95, height=1.15, most=3
        )


def _points(alike: list[Series], quantity: str) -> list[Point]:
    """The mean of the lines that have the most counts."""
    counts = max((list(line) for line in alike), key=len)
    lines = [line for line in alike if list(line) == counts]
    points = []
    for count in counts:
        gain = mean_gain([(line[count], line[counts[0]]) for line in lines], DIFFERENT_RESOURCES)
        value = {
            _SPEED_UP: gain.ratio,
            "imbalance": fmean(imbalance(line[count]) or nan for line in lines),
            "efficiency (%)": 100 * gain.ratio * counts[0] / count,
            "communication (%)": 100 * fmean(communication_share(line[count]) for line in lines),
        }[quantity]
        has_whisker = quantity == _SPEED_UP and count != counts[0]
        points.append(Point(count, value, gain.low, gain.high) if has_whisker else Point(count, value))
    return points
