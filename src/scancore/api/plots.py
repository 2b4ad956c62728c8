"""The pictures of results: a drawing of groups, and a sweep's heat maps."""

import io
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
import networkx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize, SymLogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from scancore.api.result import edge_slots
from scancore.graph.csr import Graph
from scancore.support.errors import InputError
from scancore.support.files import atomic_output

_DPI = 150
_MOST_VERTICES, _MOST_EDGES = 400, 5000
_MOST_NAMED = 60
_MOST_GROUPS = 50
_LINKS_PER_GROUP = 3
_COLOURS = np.array(matplotlib.color_sequences["tab20"])[[*range(0, 14, 2), 16, 18, *range(1, 14, 2), 17, 19]]
_GREY = "#9AA0A8"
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


class Groups(NamedTuple):
    """What is drawn of a clustering or of communities."""

    graph: Graph
    labels: np.ndarray
    roles: np.ndarray
    role_names: tuple[str, ...]
    noun: str  # for one group


def draw_groups(result: Groups) -> Figure:
    figure = ShownFigure((9, 7.5), layout="constrained")
    axes = figure.subplots()
    axes.set_axis_off()
    groups, sizes = np.unique(result.labels[result.labels >= 0], return_counts=True)
    order = np.argsort(-sizes, kind="stable")
    rank = np.full(result.graph.vertices + 1, len(groups))  # its last place serves the label -1
    rank[groups[order]] = np.arange(len(groups))
    plural = f"{result.noun}s".replace("ys", "ies") if len(groups) != 1 else result.noun
    title = f"{result.graph.vertices:,} vertices, {result.graph.edges:,} edges, {len(groups):,} {plural}"
    if result.graph.vertices <= _MOST_VERTICES and result.graph.edges <= _MOST_EDGES:
        _draw_vertices(axes, result, rank[result.labels], len(groups))
    elif len(groups):
        shown = order[:_MOST_GROUPS]
        _draw_largest(axes, result, rank[result.labels], groups[shown], sizes[shown])
        title += f"\nThe {len(shown)} largest, with their ids and sizes, and the strongest links of each"
    axes.set_title(title)
    return figure


def _draw_vertices(axes: Axes, result: Groups, ranks: np.ndarray, groups: int) -> None:
    pairs = [
        pair for u, v, _ in edge_slots(result.graph) for pair in zip(u.tolist(), v.tolist(), strict=True)
    ]
    places = _layout(
        result.graph.vertices,
        [(u, v, 1 if ranks[u] == ranks[v] < groups else 0.15) for u, v in pairs],
        1,
        0.05,
    )
    axes.add_collection(LineCollection([places[[u, v]] for u, v in pairs], colors=_GREY, lw=0.5, alpha=0.6))
    size, is_member = float(np.clip(6000 / max(result.graph.vertices, 1), 25, 160)), ranks < groups
    colours = _COLOURS[ranks[is_member] % len(_COLOURS)]
    axes.scatter(places[is_member, 0], places[is_member, 1], s=size, c=colours, edgecolors="white", zorder=2)
    for role, marker, colour in (("hub", "D", "black"), ("outlier", "x", _GREY)):
        if (chosen := result.roles == result.role_names.index(role)).any():
            axes.scatter(
                places[chosen, 0],
                places[chosen, 1],
                s=size / 2,
                c=colour,
                marker=marker,
                label=role,
                zorder=3,
            )
            axes.legend(frameon=False)
    for name, place in (
        zip(result.graph.ids, places, strict=True) if result.graph.vertices <= _MOST_NAMED else ()
    ):
        _label(axes, _short(name), place, 9)


def _draw_largest(
    axes: Axes, result: Groups, ranks: np.ndarray, groups: np.ndarray, sizes: np.ndarray
) -> None:
    count, ranks = len(groups), np.minimum(ranks, len(groups))
    links = sum(
        np.bincount(ranks[u] * (count + 1) + ranks[v], minlength=(count + 1) ** 2)
        for u, v, _ in edge_slots(result.graph)
    )
    between = np.reshape(links, (count + 1, count + 1))[:count, :count]
    between = (between + between.T) * ~np.eye(count, dtype=bool)
    strongest = np.argsort(-between, axis=1, kind="stable")[:, :_LINKS_PER_GROUP]
    pairs = sorted(
        {(min(a, b), max(a, b)) for a in range(count) for b in strongest[a].tolist() if between[a, b]}
    )
    shares = [float(np.sqrt(between[pair] / between.max())) for pair in pairs]
    places = _layout(count, [(*pair, share) for pair, share in zip(pairs, shares, strict=True)], 3, 0.5)
    widths = [0.4 + 5 * share**2 for share in shares]
    axes.add_collection(
        LineCollection([places[list(pair)] for pair in pairs], colors=_GREY, lw=widths, alpha=0.7)
    )
    areas = 60 + 9000 / max(count, 4) ** 0.6 * sizes / sizes[0]
    axes.scatter(
        places[:, 0],
        places[:, 1],
        s=areas,
        c=_COLOURS[np.arange(count) % len(_COLOURS)],
        edgecolors="white",
        zorder=2,
    )
    for name, size, place in zip(result.graph.ids[groups], sizes, places, strict=True):
        _label(axes, f"{_short(name)}\n({size:,})", place, 0)
    axes.margins(0.1)


def _layout(count: int, links: list[Any], spacing: float, pull: float) -> np.ndarray:
    """A weak pull towards one extra vertex keeps separate parts from drifting apart."""
    graph = networkx.Graph()
    graph.add_nodes_from(range(count + 1))
    graph.add_weighted_edges_from([*links, *((count, vertex, pull) for vertex in range(count))])
    places = networkx.spring_layout(graph, k=spacing / np.sqrt(count + 1), iterations=150, seed=1)
    return np.array([places[vertex] for vertex in range(count)]).reshape(-1, 2)


def _short(name: Any) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    return text if len(text) <= 18 else f"{text[:17]}…"


def _label(axes: Axes, text: str, place: np.ndarray, lift: float) -> None:
    options: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": 7, "parse_math": False}
    axes.annotate(text, (place[0], place[1]), (0, lift), textcoords="offset points", **options)


def draw_sweep(points: list[dict[str, Any]], suggested: dict[str, Any] | None) -> Figure:
    """`points` fill a grid, by eps and then mu."""
    mus = sorted({point["mu"] for point in points})
    eps = [point["eps"] for point in points[:: len(mus)]]
    width, height = (min(len(values), _MOST_LABELS) for values in (eps, mus))
    figure = ShownFigure(
        (3 * max(1.4 + 0.55 * width, 3.4), max(1.5 + 0.4 * height, 2.8)), layout="constrained"
    )
    for axes, (name, title) in zip(figure.subplots(1, 3), _PANELS.items(), strict=True):
        _panel(axes, np.array([point[name] for point in points]).reshape(len(eps), len(mus)).T, eps, mus)
        axes.set(title=title, xlabel="eps", ylabel="mu")
        if suggested:
            corner = (eps.index(suggested["eps"]) - 0.5, mus.index(suggested["mu"]) - 0.5)
            axes.add_patch(
                Rectangle(corner, 1, 1, fill=False, edgecolor="#D55E00", lw=3, clip_on=False, zorder=3)
            )
    if suggested:
        figure.suptitle(f"Suggested (outlined): eps {suggested['eps']:g}, mu {suggested['mu']}")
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
