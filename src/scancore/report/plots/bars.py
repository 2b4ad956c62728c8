"""Bar charts with a panel for each dataset and a row for each variant."""

import math
from collections.abc import Iterable, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from scancore.bench.record import Record
from scancore.report.findings import gain, order_pairs
from scancore.report.noise import direction
from scancore.report.plots.style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    Layout,
    Panel,
    panels,
    sheet,
)
from scancore.report.study import Dataset, Section, grouped, timing, total
from scancore.report.wording import counted, figure, times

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
    0: ("within the noise", GREY),
}


def variants(study: list[Section], title: str) -> Figure | None:
    if not (found := panels(study, lambda dataset: dataset.comparable)):
        return None
    orders = list(dict.fromkeys(record.order for panel in found for record in panel.data))
    colours = {order: _ORDER_COLOURS.get(order, GREY) for order in orders}
    page, all_axes = _bar_sheet(
        title, found, [panel.data for panel in found], colours.items(), 0.1 + 0.12 * len(orders)
    )
    thickness = 0.8 / len(orders)
    for axes, panel in zip(all_axes, found, strict=True):
        rows = _name_rows(axes, panel.data)
        for record in panel.data:
            time = total(record)
            y = rows[record.variant] - 0.4 + thickness * (orders.index(record.order) + 0.5)
            axes.barh(y, time.median, thickness, color=colours[record.order])
            axes.plot([time.low, time.high], [y, y], color=INK, linewidth=0.9)
            _annotate(axes, figure(time.median), time.high, y)
        axes.set_xlim(0, 1.2 * max(total(record).high for record in panel.data))
        axes.locator_params("x", nbins=4)
        axes.set_xlabel("seconds")
    return page


def phases(study: list[Section], title: str) -> Figure | None:
    if not (found := panels(study, _with_phases)):
        return None
    found = [panel._replace(subject=f"{panel.data[0].order}; ") for panel in found]
    page, all_axes = _bar_sheet(title, found, [panel.data for panel in found], _PHASE_COLOURS.items())
    for axes, panel in zip(all_axes, found, strict=True):
        rows = _name_rows(axes, panel.data)
        for record in panel.data:
            seconds, start = _phase_seconds(record), 0.0
            for part, colour in zip(seconds, _PHASE_COLOURS.values(), strict=True):
                axes.barh(rows[record.variant], share := 100 * part / sum(seconds), 0.7, start, color=colour)
                start += share
            _annotate(axes, f"{figure(total(record).median)} s", 100, rows[record.variant])
        axes.set_xticks([0, 25, 50, 75, 100])
        axes.set(xlim=(0, 122), xlabel="share of core checking (%)")
    return page


def rev_deg(study: list[Section], title: str) -> Figure | None:
    if not (found := panels(study, order_pairs)):
        return None
    originals = [[before for before, _ in panel.data] for panel in found]
    page, all_axes = _bar_sheet(title, found, originals, _EFFECTS.values())
    for axes, panel, records in zip(all_axes, found, originals, strict=True):
        rows = _name_rows(axes, records)
        for before, after in panel.data:
            length, y = math.log2(gain(before, after)), rows[before.variant]
            axes.barh(y, length, 0.7, color=_EFFECTS[direction(total(after), total(before))][1])
            _annotate(axes, times(gain(before, after)), max(length, 0), y)
        _ratio_axis(axes, max(abs(math.log2(gain(*pair))) for pair in panel.data))
    return page


def _ratio_axis(axes: Axes, doublings: float) -> None:
    """Logarithmic and centred on 1, so that a gain and an equal loss are equally long."""
    doublings = max(doublings, 1)
    step = math.ceil(doublings / 3)
    ticks = range(-int(doublings / step) * step, int(doublings) + 1, step)
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.set_xticks(ticks, [f"{2**tick}" if tick >= 0 else f"1/{2**-tick}" for tick in ticks])
    axes.set(xlim=(-1.1 * doublings, 1.45 * doublings), xlabel="speed-up from rev_deg")


def _with_phases(dataset: Dataset) -> list[Record]:
    """In the first order alone; a peer that reports no phases is left out."""
    records = [record for record in dataset.comparable if any(_phase_seconds(record))]
    return next(iter(grouped(records, lambda record: record.order).values()), [])


def _phase_seconds(record: Record) -> list[float]:
    compute, mirroring, cores, without_copies = (
        time.median if (time := timing(record, column)) else 0.0
        for column in ("compute_s", "bin_search_s", "sim_cal_s", "without_transfer_s")
    )
    waiting = min(max(total(record).median - without_copies, 0.0), compute) if without_copies else 0.0
    return [compute - waiting, waiting, mirroring, cores]


def _bar_sheet(
    title: str,
    found: list[Panel],
    records: list[list[Record]],
    legend: Iterable[tuple[str, str]],
    row_inches: float = 0.23,
) -> tuple[Figure, list[Axes]]:
    names = [{record.variant for record in own} for own in records]
    left = 0.35 + 0.062 * max(len(name) for own in names for name in own)
    layout = Layout(3, 2.5, max(row_inches * max(map(len, names)), 0.6), left)
    headings = [
        (panel.section.title, f"{panel.dataset.name}\n{panel.subject}{_conditions(own)}")
        for panel, own in zip(found, records, strict=True)
    ]
    return sheet(title, headings, layout, {label: Patch(color=colour) for label, colour in legend})


def _conditions(records: list[Record]) -> str:
    used = {
        counted(r.gpus, "GPU")
        if r.gpus
        else f"{r.ranks} ranks of " * (r.ranks > 1) + counted(r.threads, "thread")
        for r in records
    }
    return f"{counted(records[0].edges or 0, 'edge')}; {' or '.join(sorted(used))}"


def _name_rows(axes: Axes, records: Sequence[Record]) -> dict[str, int]:
    names = list(dict.fromkeys(record.variant for record in records))
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.45, -0.55)
    axes.tick_params("y", length=0)
    axes.grid(axis="x")
    return {name: row for row, name in enumerate(names)}


def _annotate(axes: Axes, text: str, x: float, y: float) -> None:
    axes.annotate(text, (x, y), (3, -0.5), textcoords="offset points", va="center", size=7.5)
