"""The picture of clusters or communities: a small graph itself, or else its largest groups."""

from typing import Any

import matplotlib
import networkx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from scancore.analysis.group_figures import GroupFigures, figures_of
from scancore.api.plots import ShownFigure
from scancore.api.result import edge_slots
from scancore.graph.csr import Graph

_MOST_VERTICES = 400
_MOST_EDGES, _STRONGEST_EDGES = 5000, 2000  # beyond the first, only the second are drawn
_MOST_NAMED = 60  # beyond it, only each group's best-connected member is
_MOST_GROUPS = 50
_LINKS_PER_GROUP = 3
_NAMES_IN_LEGEND = 3
_GREY = "#9AA0A8"
_HUES = np.array(matplotlib.color_sequences["tab20"])[[*range(0, 14, 2), 16, 18, *range(1, 14, 2), 17, 19]]
_COLOURS = np.vstack([_HUES, to_rgb("#C9CDD3")])  # the last is for all smaller groups


def draw_groups(result: Any) -> Figure:
    """`result` is a `Grouping`."""
    figure, graph = ShownFigure((11.5, 7.5), layout="constrained"), result.graph
    axes = figure.subplots()
    axes.set_axis_off()
    figures = figures_of(graph, result.labels, _NAMES_IN_LEGEND)
    count = len(figures.groups)
    rank = np.full(graph.vertices + 1, count)  # its last place serves the label -1
    rank[figures.groups] = np.arange(count)
    plural = f"{result.GROUP}s".replace("ys", "ies") if count != 1 else result.GROUP
    title = f"{graph.vertices:,} vertices, {graph.edges:,} edges, {count:,} {plural}"
    if graph.vertices <= _MOST_VERTICES:
        title += _draw_vertices(axes, result, rank[result.labels], figures)
    elif count:
        title += _draw_largest(axes, graph, rank[result.labels], figures)
    axes.set_title(title)
    _add_legend(figure, result, figures, axes.get_legend_handles_labels()[0])
    return figure


def _draw_vertices(axes: Axes, result: Any, ranks: np.ndarray, figures: GroupFigures) -> str:
    """Return the rest of the title."""
    graph, is_member = result.graph, ranks < len(figures.groups)
    u, v, slots = map(np.concatenate, zip(*edge_slots(graph), strict=True))
    remark = ""
    if graph.edges > _MOST_EDGES:
        shown, remark = np.random.default_rng(1).permutation(graph.edges), "\n{:,} of the edges"
        if graph.weights is not None:
            shown = shown[np.argsort(-graph.weights[slots[shown]], kind="stable")]
            remark = "\nThe {:,} heaviest edges"
        u, v = u[shown[:_STRONGEST_EDGES]], v[shown[:_STRONGEST_EDGES]]
    pulls = np.where((ranks[u] == ranks[v]) & is_member[u], 1, 0.15)
    places = _draw_links(axes, graph.vertices, np.stack([u, v], 1), pulls, 1.5, 0.1, lw=0.5, alpha=0.5)
    size = float(np.clip(6000 / max(graph.vertices, 1), 25, 160))
    x, y = places.T
    axes.scatter(
        x[is_member], y[is_member], s=size, c=_colours(ranks[is_member]), edgecolors="white", zorder=2
    )
    for role, marker, colour in (("hub", "D", "black"), ("outlier", "x", _GREY)):
        if (chosen := result.roles == result.ROLES.index(role)).any():
            axes.scatter(x[chosen], y[chosen], s=size / 2, c=colour, marker=marker, label=role, zorder=3)
    named = (
        range(graph.vertices) if graph.vertices <= _MOST_NAMED else figures.best_connected[: len(_HUES), 0]
    )
    for vertex in named:
        _label(axes, _short(graph.ids[vertex]), places[vertex], 9)
    return remark.format(len(u))


def _draw_largest(axes: Axes, graph: Graph, ranks: np.ndarray, figures: GroupFigures) -> str:
    """Return the rest of the title."""
    sizes = figures.sizes[:_MOST_GROUPS]
    count, ranks = len(sizes), np.minimum(ranks, len(sizes))
    links = sum(
        np.bincount(ranks[u] * (count + 1) + ranks[v], minlength=(count + 1) ** 2)
        for u, v, _ in edge_slots(graph)
    )
    between = np.reshape(links, (count + 1, count + 1))[:count, :count]
    between = (between + between.T) * ~np.eye(count, dtype=bool)
    is_strongest = np.argsort(np.argsort(-between, kind="stable")) < _LINKS_PER_GROUP
    strong = np.triu(between * (is_strongest | is_strongest.T))
    shares = strong[strong > 0] / between.max(initial=1)
    places = _draw_links(
        axes, count, np.argwhere(strong), np.sqrt(shares), 3, 0.5, lw=0.4 + 5 * shares, alpha=0.7
    )
    areas = 60 + 9000 / max(count, 4) ** 0.6 * sizes / sizes[0]
    axes.scatter(
        places[:, 0], places[:, 1], s=areas, c=_colours(np.arange(count)), edgecolors="white", zorder=2
    )
    for name, size, place in zip(graph.ids[figures.best_connected[:count, 0]], sizes, places, strict=True):
        _label(axes, f"{_short(name)}\n({size:,})", place, 0)
    axes.margins(0.1)
    return f"\nThe {count} largest, each with its best-connected member, its size and its strongest links"


def _add_legend(figure: Figure, result: Any, figures: GroupFigures, roles: list[Any]) -> None:
    ids, texts = result.graph.ids, []
    for size, best, _ in zip(figures.sizes, figures.best_connected, _HUES, strict=False):
        name, *next_best = map(_short, ids[best[best >= 0]])
        texts.append(f" {name} ({size:,}){', with ' * bool(next_best)}{', '.join(next_best)}")
    if (others := len(figures.groups) - len(texts)) > 0:
        texts.append(f" {others:,} more")
    dots = [Line2D([], [], marker="o", ls="", color=colour) for colour in _COLOURS[: len(texts)]]
    if texts or roles:
        legend = figure.legend(
            [*dots, *roles],
            [*texts, *(f" {role.get_label()}" for role in roles)],
            title=f"Each {result.GROUP} by its best-connected member (size)",
            loc="outside right center",
            alignment="left",
            frameon=False,
            fontsize=8,
        )
        for text in legend.get_texts():
            text.set_parse_math(False)


def _colours(ranks: np.ndarray) -> np.ndarray:
    return _COLOURS[np.minimum(ranks, len(_HUES))]


def _draw_links(
    axes: Axes, count: int, ends: np.ndarray, pulls: np.ndarray, spacing: float, pull: float, **style: Any
) -> np.ndarray:
    """Return where their ends lie. A weak pull towards one extra vertex keeps separate parts together."""
    graph = networkx.empty_graph(count + 1)
    graph.add_weighted_edges_from(zip(*ends.T.tolist(), pulls, strict=True))
    networkx.add_star(graph, [count, *range(count)], weight=pull)
    layout = networkx.spring_layout(graph, k=spacing / np.sqrt(count + 1), iterations=150, seed=1)
    places = np.array(list(layout.values()))[:count]
    axes.add_collection(LineCollection(list(places[ends]), colors=_GREY, **style))
    return places


def _short(name: Any) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    return text if len(text) <= 18 else f"{text[:17]}…"


def _label(axes: Axes, text: str, place: np.ndarray, lift: float) -> None:
    halo = [withStroke(linewidth=2, foreground="white", alpha=0.8)]
    axes.annotate(
        text,
        tuple(place),
        (0, lift),
        textcoords="offset points",
        ha="center",
        va="center",
        fontsize=7,
        parse_math=False,
        path_effects=halo,
    )
