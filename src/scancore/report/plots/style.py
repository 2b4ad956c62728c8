"""What the plots share: a colour-blind-safe palette, and a panel for each dataset."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure

from scancore.kernel.registry import VARIANTS
from scancore.report.study import Dataset, Section

# Okabe and Ito's palette. Variants differ in marker too, so colour never stands alone.
BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, BLACK = PALETTE = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000",
)  # fmt: skip
GREY, INK = "#B4B9C0", "#30353C"

_VARIANT_COLOURS = (*PALETTE, "#882255")  # the last is from Paul Tol's muted palette
_MARKERS = "osD^vP*X<>hp"
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a dollar sign in a name is a dollar sign
    "font.size": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8A9099",
    "axes.axisbelow": True,
    "grid.color": "#E6E8EB",
    "legend.frameon": False,
    "legend.columnspacing": 1.5,
    "lines.markersize": 4.5,
    "lines.linewidth": 1.4,
    "savefig.dpi": 150,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",  # the browser has letters for every script
    "svg.hashsalt": "scancore",
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
}


class Plot(NamedTuple):
    draw: Callable[[list[Section], str], Figure | None]
    title: str
    caption: str
    lacking: str


class Panel(NamedTuple):
    section: Section
    dataset: Dataset
    data: Any


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def variant_styles(variants: Iterable[str]) -> dict[str, dict[str, Any]]:
    """No two alike. Ours keep theirs from plot to plot, and the others take the colours that are left."""
    styles, names = {}, sorted(set(variants))
    for name in names:
        if name in VARIANTS:  # GPU and CPU variants rarely share a panel, so they may share colours
            gpu = VARIANTS[name].gpu
            index = [other.name for other in VARIANTS.values() if other.gpu == gpu].index(name)
            styles[name] = (
                _VARIANT_COLOURS[index % len(_VARIANT_COLOURS)],
                _MARKERS[(index + 7 * (not gpu)) % len(_MARKERS)],
            )
    for name in (name for name in names if name not in VARIANTS):
        colours, markers = ([style[part] for style in styles.values()] for part in (0, 1))
        styles[name] = min(_VARIANT_COLOURS, key=colours.count), min(_MARKERS, key=markers.count)
    return {name: {"color": colour, "marker": marker} for name, (colour, marker) in styles.items()}


def panels(study: list[Section], select: Callable[[Dataset], Any]) -> list[Panel]:
    """A panel for each dataset of which `select` finds something to show."""
    return [
        Panel(section, dataset, data)
        for section in study
        for dataset in section.datasets
        if (data := select(dataset))
    ]
