"""Bar charts with a panel for each dataset and a row for each variant."""

import math
from collections.abc import Iterable
from itertools import compress

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from scancore.kernel.variant import CORE_CHECKING
from scancore.study.bench.record import Record
from scancore.study.report.findings import gain, order_pairs
from scancore.study.report.grouping import (
    APART_MARK,
    TOTAL,
    Dataset,
    Section,
    conditions,
    grouped,
    name_of,
    seconds_by_column,
    total,
    variants_of,
)
from scancore.study.report.plots.style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    LETTER,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    Frame,
    Layout,
    Page,
    Panel,
    panels,
    sheet,
)
from scancore.study.report.statistics import SpeedUp, direction, why_apart
from scancore.study.report.wording import rounded_count, times

Bars = tuple[Axes, dict[str, int]]  # a panel, and each variant's row in it

_ORDER_COLOURS = {"original": SKY, "rev_deg": BLUE, "random": PURPLE}
_PHASE_COLOURS = {
    "counting": BLUE,
    "waiting for copies": SKY,
    "mirroring": ORANGE,
    "similarities and cores": GREEN,
}
_EFFECTS = {
    1: ("rev_deg is faster", BLUE),
    -1: ("rev_deg is slower", VERMILION),
    0: ("undecided", GREY),
}


def variants(study: list[Section], page: Page) -> Figure | None:
    if not (found := page.few(panels(study, lambda dataset: dataset.comparable))):
        return None
    orders = list(dict.fromkeys(record.order for panel in found for record in panel.data))
    colours = {order: _ORDER_COLOURS.get(order, GREY) for order in orders}
    figure, all_bars = _bar_sheet(page, found, colours.items(), 0.1 + 0.11 * len(orders))
    thickness = 0.8 / len(orders)
    for (axes, rows), panel in zip(all_bars, found, strict=True):
        for record in panel.data:
            time = total(record)
            y = rows[record.variant] - 0.4 + thickness * (orders.index(record.order) + 0.5)
            axes.barh(y, time.seconds, thickness, color=colours[record.order])
            axes.plot([time.low, time.high], [y, y], color=INK, linewidth=0.9)
            _annotate(axes, panel.dataset.seconds(record), time.high, y)
        axes.set_xlim(0, 1.35 * max(total(record).high for record in panel.data))
        axes.locator_params("x", nbins=3)
        axes.set_xlabel("seconds")
    return figure


def phases(study: list[Section], page: Page) -> Figure | None:
    if not (
        found := page.few(
            panels([section for section in study if section.task == CORE_CHECKING], _in_first_order)
        )
    ):
        return None
    spent = np.sum([_phase_seconds(record) for panel in found for record in panel.data], axis=0)
    figure, all_bars = _bar_sheet(page, found, compress(_PHASE_COLOURS.items(), spent))
    for (axes, rows), panel in zip(all_bars, found, strict=True):
        ys, seconds = [rows[r.variant] for r in panel.data], np.array(list(map(_phase_seconds, panel.data)))
        shares = 100 * seconds / seconds.sum(axis=1, keepdims=True)
        for share, end, colour in zip(
            shares.T, shares.cumsum(axis=1).T, _PHASE_COLOURS.values(), strict=True
        ):
            axes.barh(ys, share, 0.7, end - share, color=colour)
        for y, record in zip(ys, panel.data, strict=True):
            _annotate(axes, f"{panel.dataset.seconds(record)} s", 100, y)
        axes.set_xticks([0, 50, 100])
        axes.spines["bottom"].set_bounds(0, 100)
        axes.set(xlim=(0, 140), xlabel=f"% of the time, {panel.data[0].order}")
    return figure


def rev_deg(study: list[Section], page: Page) -> Figure | None:
    if not (found := page.few(panels(study, order_pairs))):
        return None
    originals = [panel._replace(data=[before for before, _ in panel.data]) for panel in found]
    figure, all_bars = _bar_sheet(page, originals, _EFFECTS.values())
    for (axes, rows), panel in zip(all_bars, found, strict=True):
        for before, after in panel.data:
            effect, y = gain(before, after), rows[before.variant]
            axes.barh(
                y, math.log2(effect.ratio), 0.7, color=_EFFECTS[direction(total(after), total(before))][1]
            )
            axes.plot(_doublings(effect), [y, y], color=INK, linewidth=0.9)
            mark = APART_MARK if why_apart(total(before), total(after)) else ""
            _annotate(axes, times(effect.ratio) + mark, max(*_doublings(effect), 0), y)
        _ratio_axis(axes, max(abs(end) for pair in panel.data for end in _doublings(gain(*pair))))
    return figure


def _doublings(effect: SpeedUp) -> list[float]:
    return [math.log2(end or effect.ratio) for end in (effect.low, effect.high)]


def _ratio_axis(axes: Axes, doublings: float) -> None:
    """Logarithmic and centred on 1, so that a gain and an equal loss are equally long."""
    doublings = max(doublings, 1)
    step = math.ceil(doublings / 2)
    ticks = range(-int(doublings / step) * step, int(doublings) + 1, step)
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.set_xticks(ticks, [f"{2**tick}" if tick >= 0 else f"1/{2**-tick}" for tick in ticks])
    axes.set(xlim=(-1.1 * doublings, 2 * doublings), xlabel="speed-up from rev_deg")


def _in_first_order(dataset: Dataset) -> list[Record]:
    return next(iter(grouped(dataset.comparable, lambda record: record.order).values()), [])


def _phase_seconds(record: Record) -> list[float]:
    seconds = seconds_by_column(record)
    waiting = max(seconds[TOTAL] - seconds["without_transfer_s"], 0.0) if record.gpus else 0.0
    return [seconds["compute_s"] - waiting, waiting, seconds["bin_search_s"], seconds["sim_cal_s"]]


def _bar_sheet(
    page: Page, found: list[Panel], legend: Iterable[tuple[str, str]], row_inches: float = 0.23
) -> tuple[Figure, list[Bars]]:
    """A machine's panels have the same rows, so only the leftmost need to name them."""
    names = {
        machine: variants_of(record for panel in own for record in panel.data)
        for machine, own in grouped(found, lambda panel: panel.section.title).items()
    }
    frames = [
        Frame(
            panel.section.title,
            panel.dataset.name,
            f"{rounded_count(panel.dataset.edges or 0, 'edge')}; {conditions(panel.data)}",
            row_inches * max(len(names[panel.section.title]), 2),
        )
        for panel in found
    ]
    labels = {record.variant: name_of(record) for panel in found for record in panel.data}
    left = 0.2 + LETTER * max(map(len, labels.values()))
    keys = {label: Patch(color=colour) for label, colour in legend}
    figure, all_axes = sheet(page, frames, Layout(4, 1.3, left, 0.25, 0.5), keys)
    leftmost = all_axes[0].get_position().x0
    return figure, [
        _name_rows(
            axes, names[panel.section.title], panel.data, labels if axes.get_position().x0 == leftmost else {}
        )
        for axes, panel in zip(all_axes, found, strict=True)
    ]


def _name_rows(axes: Axes, names: list[str], records: list[Record], labels: dict[str, str]) -> Bars:
    rows = {name: row for row, name in enumerate(names)}
    shown = [labels[name] for name in names] if labels else []
    axes.set_yticks(range(len(shown)), shown)
    axes.set_ylim(len(names) - 0.45, -0.55)
    axes.tick_params("y", length=0)
    axes.grid(axis="x")
    for name in sorted(rows.keys() - {record.variant for record in records}):
        _annotate(axes, "no time", 0, rows[name])
    return axes, rows


def _annotate(axes: Axes, text: str, x: float, y: float) -> None:
    axes.annotate(text, (x, y), (3, -0.5), textcoords="offset points", va="center", size=7.5)
