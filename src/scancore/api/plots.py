"""Showing and saving a result's picture, and a sweep's heat maps."""

import io
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize, SymLogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from scancore.support.errors import InputError
from scancore.support.files import atomic_output

_DPI = 150
_PANELS = {"modularity": "Modularity", "coverage": "Share of vertices in a cluster", "clusters": "Clusters"}
_MOST_LABELS = 12  # along an axis; beyond it the cells are too small for their numbers


class ShownFigure(Figure):
    """A plain Figure shows in a notebook only once pyplot has been set up."""

    def _repr_png_(self) -> bytes:
        self.savefig(content := io.BytesIO(), format="png", dpi=100)
        return content.getvalue()


def check_plot_path(path: str | Path) -> None:
    if Path(path).suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError(f"cannot draw {path}: its name must end in .png, .pdf or .svg")


def finished(draw: Callable[[], Figure], path: str | Path | None) -> Figure:
    if path is None:
        return draw()
    check_plot_path(path)
    figure = draw()
    with atomic_output(path) as scratch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a name in a script that the font lacks
        figure.savefig(scratch, format=Path(path).suffix[1:].lower(), dpi=_DPI)
    return figure


def draw_sweep(points: list[Any], suggested: Any) -> Figure:
    """`points` fill a grid, by eps and then mu."""
    mus = sorted({point.mu for point in points})
    eps = [point.eps for point in points[:: len(mus)]]
    width, height = (min(len(values), _MOST_LABELS) for values in (eps, mus))
    figure = ShownFigure(
        (3 * max(1.4 + 0.55 * width, 3.4), max(1.5 + 0.4 * height, 2.8)), layout="constrained"
    )
    for axes, (name, title) in zip(figure.subplots(1, 3), _PANELS.items(), strict=True):
        _panel(
            axes, np.array([getattr(point, name) for point in points]).reshape(len(eps), len(mus)).T, eps, mus
        )
        axes.set(title=title, xlabel="eps", ylabel="mu")
        if suggested:
            corner = (eps.index(suggested.eps) - 0.5, mus.index(suggested.mu) - 0.5)
            axes.add_patch(
                Rectangle(corner, 1, 1, fill=False, edgecolor="#D55E00", lw=3, clip_on=False, zorder=3)
            )
    if suggested:
        figure.suptitle(f"Suggested (outlined): eps {suggested.eps:g}, mu {suggested.mu}")
    else:
        figure.suptitle("No setting gives a cluster")
    return figure


def _panel(axes: Axes, values: np.ndarray, eps: list[float], mus: list[int]) -> None:
    whole = values.dtype.kind == "i"
    shade = SymLogNorm(1, vmin=0, vmax=max(values.max(), 1)) if whole else Normalize(min(values.min(), 0), 1)
    image = axes.imshow(values, "viridis", shade, aspect="auto", origin="lower")
    for axis, ticks in ((axes.xaxis, eps), (axes.yaxis, mus)):
        shown = range(0, len(ticks), -(-len(ticks) // _MOST_LABELS))
        axis.set_ticks(shown, [f"{ticks[index]:g}" for index in shown])
    if max(values.shape) > _MOST_LABELS:
        axes.figure.colorbar(image)
        return
    for (row, column), value in np.ndenumerate(values):
        text, colour = f"{value:,}" if whole else f"{value:z.2f}", "black" if shade(value) > 0.6 else "white"
        axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=8)
