"""Bar charts with a panel for each dataset and a row for each variant."""

import math
from collections.abc import Callable, Iterator
from functools import partial

from matplotlib.axes import Axes

from scancore.kernel.variant import CORE_CHECKING
from scancore.study.bench.record import Record
from scancore.study.report.findings import order_pairs
from scancore.study.report.grouping import (
    TOTAL,
    Dataset,
    Section,
    conditions,
    gain,
    seconds_by_column,
    total,
    variants_of,
)
from scancore.study.report.plots.sheet import Panel, swatches
from scancore.study.report.plots.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, SKY, VERMILION
from scancore.study.report.statistics import FASTER, SLOWER, UNDECIDED
from scancore.study.report.wording import rounded_count, times

Row = Callable[[str], int]  # of a variant

_ORDERS = {"original": SKY, "rev_deg": BLUE, "random": PURPLE}
_PHASES = {"counting": BLUE, "waiting for copies": SKY, "mirroring": ORANGE, "similarities and cores": GREEN}
_EFFECTS = {FASTER: BLUE, SLOWER: VERMILION, UNDECIDED: GREY}


def variants(section: Section) -> Iterator[Panel]:
    found = {dataset: dataset.comparable for dataset in section.datasets}
    orders = {record.order: _ORDERS.get(record.order, GREY) for own in found.values() for record in own}

    def draw(axes: Axes, dataset: Dataset, row: Row) -> None:
        thickness = 0.8 / len(orders)
        for record in found[dataset]:
            time = total(record)
            y = row(record.variant) - 0.4 + thickness * (list(orders).index(record.order) + 0.5)
            axes.barh(y, time.seconds, thickness, color=orders[record.order])
            _whisker(axes, [time.low, time.high], y, dataset.seconds(record))
        axes.set(xlim=(0, 1.6 * axes.dataLim.x1), xlabel="seconds")
        axes.locator_params("x", nbins=3)
        axes.xaxis.set_major_formatter("{x:g}")

    return _panels(section, found, draw, orders, 0.1 + 0.11 * len(orders))


def phases(section: Section) -> Iterator[Panel]:
    """Of each dataset's first vertex order."""
    found = {
        dataset: [record for record in dataset.comparable if record.order == dataset.comparable[0].order]
        for dataset in section.datasets
        if section.task == CORE_CHECKING
    }
    spent = {phase for own in found.values() for record in own for phase in _percentages(record)}

    def draw(axes: Axes, dataset: Dataset, row: Row) -> None:
        for record in found[dataset]:
            start, y = 0.0, row(record.variant)
            for phase, share in _percentages(record).items():
                axes.barh(y, share, 0.7, start, color=_PHASES[phase])
                start += share
            _annotate(axes, f"{dataset.seconds(record)} s", 100, y)
        axes.set(xticks=[0, 50, 100], xlim=(0, 140), xlabel=f"% of the time, {record.order}")
        axes.spines["bottom"].set_bounds(0, 100)

    return _panels(section, found, draw, {phase: _PHASES[phase] for phase in _PHASES if phase in spent})


def rev_deg(section: Section) -> Iterator[Panel]:
    """The axis counts doublings, so that a gain and an equal loss are equally long."""

    def draw(axes: Axes, dataset: Dataset, row: Row) -> None:
        for new, old in order_pairs(dataset):
            effect, y = gain(new, old), row(new.variant)
            axes.barh(y, math.log2(effect.ratio), 0.7, color=_EFFECTS[effect.verdict])
            interval = [math.log2(end or effect.ratio) for end in (effect.low, effect.high)]
            _whisker(axes, interval, y, times(effect.ratio) + effect.mark)
        reach = max(*abs(axes.dataLim.intervalx), 1)
        step = math.ceil(reach / 2)
        ticks = range(-int(reach / step) * step, int(reach) + 1, step)
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.set_xticks(ticks, [f"{2**tick}" if tick >= 0 else f"1/{2**-tick}" for tick in ticks])
        axes.set(xlim=(-1.1 * reach, 2 * reach), xlabel="speed-up from rev_deg")

    found = {dataset: [new for new, _ in order_pairs(dataset)] for dataset in section.datasets}
    return _panels(section, found, draw, _EFFECTS)


def _percentages(record: Record) -> dict[str, float]:
    """Of the phases that took any time."""
    times = seconds_by_column(record)
    waiting = max(times[TOTAL] - times["without_transfer_s"], 0.0) if record.gpus else 0.0
    parts = times["compute_s"] - waiting, waiting, times["bin_search_s"], times["sim_cal_s"]
    return {phase: 100 * part / sum(parts) for phase, part in zip(_PHASES, parts, strict=True) if part}


def _panels(
    section: Section,
    found: dict[Dataset, list[Record]],
    draw_bars: Callable[[Axes, Dataset, Row], None],
    legend: dict[str, str],
    row_inches: float = 0.23,
) -> Iterator[Panel]:
    """One for each dataset that has records to show. They all have the same rows."""
    names = variants_of(record for own in found.values() for record in own)
    row = list(names).index

    def draw(dataset: Dataset, axes: Axes) -> None:
        draw_bars(axes, dataset, row)
        axes.grid(axis="x")
        for variant in sorted(names.keys() - variants_of(found[dataset])):
            _annotate(axes, "no time", 0, row(variant))

    return (
        Panel(
            section.title,
            dataset.name,
            f"{rounded_count(dataset.edges, 'edge')}; {conditions(records)}",
            partial(draw, dataset),
            swatches(legend),
            dataset,
            list(names.values()),
            width=1.28,
            height=row_inches * max(len(names), 2),
        )
        for dataset, records in found.items()
        if records
    )


def _whisker(axes: Axes, ends: list[float], y: float, text: str) -> None:
    axes.plot(ends, [y, y], color=INK, linewidth=0.9)
    _annotate(axes, text, max(*ends, 0), y)


def _annotate(axes: Axes, text: str, x: float, y: float) -> None:
    axes.annotate(text, (x, y), (3, -0.5), textcoords="offset points", va="center", size=7.5)
