"""Figures that can be saved, and that show in a notebook."""

import io
import warnings
from collections.abc import Callable
from pathlib import Path

from matplotlib.figure import Figure

from scancore.support.errors import InputError
from scancore.support.files import atomic_output

_DPI = 150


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
