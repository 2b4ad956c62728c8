"""How the plots look: a colour-blind-safe palette, and a colour and marker for each variant."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style

from scancore.study.bench.variants import VARIANTS

Style = dict[str, Any]  # keywords for one of matplotlib's artists

# Okabe and Ito's palette. Variants differ in marker too, so colour never stands alone.
BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, BLACK = PALETTE = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000",
)  # fmt: skip
GREY, INK = "#B4B9C0", "#30353C"

_VARIANT_COLOURS = (*PALETTE, "#882255")  # the last is from Paul Tol's muted palette
_MARKERS = "osD^vP*X<>hp"
_STYLE = {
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


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def variant_styles(variants: Iterable[str]) -> dict[str, Style]:
    """No two alike. Ours keep theirs from study to study, and the others take the colours that are left."""
    styles: dict[str, Style] = {}
    for name in sorted(set(variants), key=lambda name: (name not in VARIANTS, name)):
        if name in VARIANTS:  # GPU and CPU variants rarely share a panel, so they may share colours
            gpu = VARIANTS[name].gpu
            index = [other.name for other in VARIANTS.values() if other.gpu == gpu].index(name)
            colour = _VARIANT_COLOURS[index % len(_VARIANT_COLOURS)]
            marker = _MARKERS[(index + 7 * (not gpu)) % len(_MARKERS)]
        else:
            taken = [part for style in styles.values() for part in style.values()]
            colour, marker = min(_VARIANT_COLOURS, key=taken.count), min(_MARKERS, key=taken.count)
        styles[name] = {"color": colour, "marker": marker}
    return styles
