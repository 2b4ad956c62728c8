"""What the plots share: a colour-blind-safe palette, and a sheet of small panels."""

import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scancore.kernel.registry import KERNELS, is_cuda
from scancore.report.study import Dataset, Section

# Okabe and Ito's palette. Variants differ in marker too, so colour never stands alone.
BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, BLACK = PALETTE = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000",
)  # fmt: skip
GREY, INK = "#B4B9C0", "#30353C"

_MARKERS = "osD^vP*X<>hp"
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a dollar sign in a name is a dollar sign
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8A9099",
    "axes.axisbelow": True,
    "grid.color": "#E6E8EB",
    "legend.frameon": False,
    "lines.markersize": 4.5,
    "lines.linewidth": 1.4,
    "savefig.dpi": 130,
    "pdf.fonttype": 42,
    "svg.hashsalt": "scancore",
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
}
_LEAST_WIDTH = 7.5
_LINE = 0.15  # inches for a line of small text


class Plot(NamedTuple):
    draw: Callable[[list[Section], str], Figure | None]
    title: str
    caption: str
    lacking: str


class Panel(NamedTuple):
    section: Section
    dataset: Dataset
    data: Any
    subject: str = ""


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def variant_style(variant: str) -> dict[str, Any]:
    """The same in every plot. GPU and CPU variants rarely share a panel, so they may share colours."""
    known = (
        [*filter(is_cuda, KERNELS)]
        if is_cuda(variant)
        else [*(k for k in KERNELS if not is_cuda(k)), "networkit", "graphblas", "ppscan"]
    )
    index = known.index(variant) if variant in known else len(known)
    return {
        "color": PALETTE[index % len(PALETTE)],
        "marker": _MARKERS[(index + 7 * (not is_cuda(variant))) % len(_MARKERS)],
    }


def panels(study: list[Section], select: Callable[[Dataset], Any]) -> list[Panel]:
    """A panel for each dataset of which `select` finds something to show."""
    return [
        Panel(section, dataset, data)
        for section in study
        for dataset in section.datasets
        if (data := select(dataset))
    ]


class Layout(NamedTuple):
    """Sizes in inches. They are worked out, as matplotlib's own layout takes seconds for dozens of panels."""

    columns: int
    width: float
    height: float
    left: float  # room for the y axis's labels


def sheet(
    title: str, headings: Sequence[tuple[str, str]], layout: Layout, legend: dict[str, Artist]
) -> tuple[Figure, list[Axes]]:
    """Axes for each (machine and setting, panel title). Each machine has rows and a heading of its own."""
    machines = list(dict.fromkeys(machine for machine, _ in headings))
    most = max(sum(m == machine for m, _ in headings) for machine in machines)
    columns = 2 if most == 4 else min(layout.columns, most)
    width = max(columns * (layout.left + layout.width + 0.25) + 0.1, _LEAST_WIDTH)
    pitch = (width - 0.1) / columns
    legend_columns = max(int(width / (0.75 + 0.065 * max(map(len, legend), default=0))), 1)
    top = 0.5 + 0.2 * -(-len(legend) // legend_columns)

    places, texts = {}, []
    for machine in machines:
        texts.append((top + 0.08, textwrap.fill(machine, int(width * 13))))
        top += 0.15 + _LINE * (texts[-1][1].count("\n") + 1)
        own = [index for index, (m, _) in enumerate(headings) if m == machine]
        for start in range(0, len(own), columns):
            titles = {index: _wrapped(headings[index][1], pitch) for index in own[start : start + columns]}
            top += 0.12 + _LINE * max(text.count("\n") + 1 for text in titles.values()) + layout.height
            places |= {index: (column, top, text) for column, (index, text) in enumerate(titles.items())}
            top += 0.58

    figure = Figure((width, top))
    inches = figure.dpi_scale_trans
    figure.text(0.15, top - 0.15, title, size=13, weight="bold", va="top", transform=inches)
    for down, text in texts:
        figure.text(0.15, top - down, text, style="italic", va="top", transform=inches)
    if legend:
        corner = (0.08 / width, 1 - 0.38 / top)
        figure.legend(
            list(legend.values()), list(legend), loc="upper left", bbox_to_anchor=corner, ncols=legend_columns
        )
    axes = []
    for _, (column, bottom, text) in sorted(places.items()):
        left, inner = column * pitch + layout.left, pitch - layout.left - 0.25
        axes.append(figure.add_axes((left / width, 1 - bottom / top, inner / width, layout.height / top)))
        axes[-1].set_title(text, loc="left", x=(0.15 - layout.left) / inner, y=1)
    return figure, axes


def placeholder(title: str, reason: str) -> Figure:
    figure = Figure((_LEAST_WIDTH, 1.1))
    figure.text(0.02, 0.85, title, size=13, weight="bold", va="top")
    figure.text(0.02, 0.3, reason, size=10)
    return figure


def _wrapped(title: str, inches: float) -> str:
    width = int((inches - 0.2) * 11.5)
    return "\n".join(textwrap.fill(line, width, max_lines=3, placeholder="...") for line in title.split("\n"))
