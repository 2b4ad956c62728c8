"""Time against a graph's size, eps, a kernel's parameters and the published times."""

import math
import re
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from scancore.kernel.params import as_text
from scancore.study.bench.record import Record
from scancore.study.datasets.catalogue import MACHINE
from scancore.study.report.grouping import Section, conditions, graph_key, grouped, seconds, total
from scancore.study.report.parameters import sweeps
from scancore.study.report.plots.charts import GUIDE, Curve, Point, chart, of_variant
from scancore.study.report.plots.sheet import Panel
from scancore.study.report.plots.style import BLUE, GREY
from scancore.study.report.reproduction import comparisons

_MOST_TICKS = 7
_DOTS = {"color": GREY, "marker": ".", "linestyle": ""}
_SCATTERED = {"linestyle": "", "alpha": 0.85}
_HOLLOW = {"markerfacecolor": "white", "markersize": 6}


def against_size(section: Section) -> Iterator[Panel]:
    records = (record for dataset in section.datasets for record in dataset.comparable if record.edges)
    settings = {"xlabel": "edges", "ylabel": "nanoseconds per edge", "xscale": "log", "yscale": "log"}
    for order, own in grouped(records, lambda record: record.order).items():
        if curves := _trends(section, own, lambda r: _point(r.edges, r, 1e9 / (r.edges or 1))):
            yield chart(section.title, f"{order} order", conditions(own), curves, settings)


def against_eps(section: Section) -> Iterator[Panel]:
    """The first of the sections that differ only in eps has the panels of all."""
    group = _apart_from_eps(section)
    alike = grouped(section.study, _apart_from_eps)[group]
    datasets = (dataset for one in alike for dataset in one.timed_datasets if section is alike[0])
    settings = {"xlabel": "eps", "ylabel": "seconds", "yscale": "log"}
    for same in grouped(datasets, lambda dataset: graph_key(dataset.timed[0])).values():
        records = (record for dataset in same for record in dataset.comparable)
        for order, own in grouped(records, lambda record: record.order).items():
            if curves := _trends(section, own, lambda record: _point(float(record.eps), record)):
                subtitle = f"{order} order; {conditions(own)}"
                yield chart(group, same[0].name, subtitle, curves, settings, dataset=same[0])


def _apart_from_eps(section: Section) -> str:
    return f"{section.machine}; {section.task}, mu {section.mu}"


def _trends(section: Section, records: list[Record], point: Callable[[Record], Point]) -> list[Curve]:
    """There are none unless x varies."""
    if len({point(record).x for record in records}) < 2:
        return []
    lines = grouped(records, lambda record: (record.variant, _family(record))).values()
    return [of_variant(section, line[0], sorted(map(point, line)), {}) for line in lines]


def _family(record: Record) -> Hashable:
    """A generator's lists give names such as ba/n1000. Unrelated graphs lie on no curve."""
    generator = record.graph_notes.get("spec", {}).get("generator")
    family, _, member = record.dataset.rpartition("/")
    sizes_left_out = [part for part in member.split("_") if not re.fullmatch(r"(n|scale)\d+", part)]
    return (generator, family, *sizes_left_out) if generator and family else record.dataset


def against_params(section: Section) -> Iterator[Panel]:
    """A panel for each dataset and parameter, in the order and on the resources with the lowest time."""
    for dataset in section.datasets:
        for family, own in grouped(sweeps(dataset), lambda sweep: sweep.timed[0].family).items():
            sweep = min(own, key=lambda sweep: seconds(sweep.timed[0]))
            subtitle = f"{family}; {sweep.timed[0].order}; {conditions(sweep.timed)}"
            for name in sweep.timed[0].params:
                best = [_point(as_text(value), record) for value, record in sweep.best_for_each(name).items()]
                every = [Point(as_text(record.params.get(name)), seconds(record)) for record in sweep.timed]
                curves = [
                    Curve("the quickest with this value", {"color": BLUE, "marker": "o", "zorder": 3}, best),
                    Curve("other combinations", _DOTS, every),
                ]
                settings = {
                    "xlabel": name,
                    "xticks": range(0, len(best), math.ceil(len(best) / _MOST_TICKS)),
                    "ylabel": "seconds",
                    "ylim": (0, 1.05 * max(total(record).high for record in sweep.timed)),
                }
                yield chart(section.title, dataset.name, subtitle, curves, settings, dataset=dataset)


def against_published(section: Section) -> Iterator[Panel]:
    """Both orders have the same logarithmic axes."""
    found = [
        (comparison.ours[cell], theirs, cell in comparison.theirs)
        for comparison in comparisons(section)
        for cell, theirs in comparison.rivals.items()
    ]
    times = [time for ours, theirs, _ in found for time in (theirs, seconds(ours))]
    for order, own in grouped(found, lambda case: case[0].order).items():
        curves = []
        for cases in grouped(own, lambda case: case[0].variant).values():
            record, _, is_published = cases[0]
            label, style = (
                ("", _SCATTERED) if is_published else (" (against the fastest)", _SCATTERED | _HOLLOW)
            )
            points = [Point(theirs, seconds(ours)) for ours, theirs, _ in cases]
            curves.append(of_variant(section, record, points, style, label))
        limits = min(times) / 2, max(times) * 2
        curves.append(Curve("equal times", GUIDE, [Point(end, end) for end in limits]))
        settings = {
            "xlabel": f"seconds on the {MACHINE}",
            "ylabel": "seconds here",
            "xscale": "log",
            "yscale": "log",
            "xlim": limits,
            "ylim": limits,
        }
        yield chart(section.title, f"{order} order", "", curves, settings, width=2.4, height=2.2)


def _point(x: Any, record: Record, scale: float = 1) -> Point:
    """The whisker spans the rounds."""
    time = total(record)
    return Point(x, scale * time.seconds, scale * time.low, scale * time.high)
