"""Draw clusters or communities: the graph itself when it is small, and else its groups and their links."""

from typing import TYPE_CHECKING, Any

import matplotlib
import networkx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from scancore.api.figures import ShownFigure
from scancore.api.tables import edge_slots

if TYPE_CHECKING:
    from scancore.api.grouping import Grouping

_MOST_VERTICES, _MOST_EDGES = 400, 5000
_MOST_NAMED = 60
_MOST_GROUPS = 50
_LINKS_PER_GROUP = 3
_COLOURS = np.array(matplotlib.color_sequences["tab20"])[[*range(0, 14, 2), 16, 18, *range(1, 14, 2), 17, 19]]
_GREY = "#9AA0A8"


def draw(result: "Grouping") -> Figure:
    figure = ShownFigure((9, 7.5), layout="constrained")
    axes = figure.subplots()
    axes.set_axis_off()
    groups, sizes = np.unique(result.labels[result.labels >= 0], return_counts=True)
    order = np.argsort(-sizes, kind="stable")
    rank = np.full(result.vertices + 1, len(groups))  # its last place serves the label -1
    rank[groups[order]] = np.arange(len(groups))
    plural = f"{result.GROUP}s".replace("ys", "ies") if len(groups) != 1 else result.GROUP
    title = f"{result.vertices:,} vertices, {result.edges:,} edges, {len(groups):,} {plural}"
    if result.vertices <= _MOST_VERTICES and result.edges <= _MOST_EDGES:
        _draw_vertices(axes, result, rank[result.labels], len(groups))
    elif len(groups):
        shown = order[:_MOST_GROUPS]
        _draw_groups(axes, result, rank[result.labels], groups[shown], sizes[shown])
        title += f"\nThe {len(shown)} largest, with their ids and sizes, and the strongest links of each"
    axes.set_title(title)
    return figure


def _draw_vertices(axes: Axes, result: "Grouping", ranks: np.ndarray, groups: int) -> None:
    pairs = [
        pair for u, v, _ in edge_slots(result.graph) for pair in zip(u.tolist(), v.tolist(), strict=True)
    ]
    places = _layout(
        result.vertices, [(u, v, 1 if ranks[u] == ranks[v] < groups else 0.15) for u, v in pairs], 1, 0.05
    )
    axes.add_collection(LineCollection([places[[u, v]] for u, v in pairs], colors=_GREY, lw=0.5, alpha=0.6))
    size, is_member = float(np.clip(6000 / max(result.vertices, 1), 25, 160)), ranks < groups
    colours = _COLOURS[ranks[is_member] % len(_COLOURS)]
    axes.scatter(places[is_member, 0], places[is_member, 1], s=size, c=colours, edgecolors="white", zorder=2)
    for role, marker, colour in (("hub", "D", "black"), ("outlier", "x", _GREY)):
        if (chosen := result.roles == result.ROLES.index(role)).any():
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
    for name, place in zip(result.ids, places, strict=True) if result.vertices <= _MOST_NAMED else ():
        _label(axes, _short(name), place, 9)


def _draw_groups(
    axes: Axes, result: "Grouping", ranks: np.ndarray, groups: np.ndarray, sizes: np.ndarray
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
    for name, size, place in zip(result.ids[groups], sizes, places, strict=True):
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
