"""How well each method recovers known groups, and how steady it is: the workflow's target `quality`."""

import json
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import scipy.sparse

from scancore.api.functions import count
from scancore.api.reading import as_graph
from scancore.api.result import edge_slots
from scancore.api.vertex_lookup import VertexLookup
from scancore.formats.tabular.pairs import read_pairs
from scancore.graph.csr import Graph
from scancore.study.report.plots.charts import Curve, Point, chart
from scancore.study.report.plots.sheet import Panel, render
from scancore.study.report.plots.style import PALETTE
from scancore.study.report.tables.markup import Table, markdown_table
from scancore.support.errors import InputError
from scancore.support.files import write_bytes, write_text

OURS, BEST_LEVEL = "communities", "best level"
KINDS = {"labelled": "Graphs with known groups", "lfr": "LFR graphs"}
MEASURES = {"scores": "Agreement with the known groups", "steadiness": "Agreement between disturbed copies"}

Method = Callable[[Graph, int], np.ndarray]  # from a graph and a seed to the labels
Scores = dict[str, Any]  # of one graph, as write_scores stores them

_WEIGHTED = ", weighted"
_LEIDEN_RUNS = 3  # their scores are averaged; Infomap takes the best of its own ten trials
_COPIES, _DROPPED = 4, 0.01
_MARKERS = "o*sD^v"


def known_groups(graph: Graph, path: Path) -> np.ndarray:
    """For each of `graph.ids`, a number for its group, or -1 if it has none or several."""
    find = VertexLookup(graph.ids)
    try:
        (vertices, groups), _ = read_pairs(path, lambda cells: find(cells[:1])[0] >= 0, 1, "1,2")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    groups_of, known, numbers = defaultdict(set), np.full(graph.vertices, -1), dict[str, int]()
    for position, group in zip(find(vertices).tolist(), groups, strict=True):
        groups_of[position].add(str(group))
    for position, own in groups_of.items():
        if position >= 0 and len(own) == 1:
            known[position] = numbers.setdefault(own.pop(), len(numbers))
    if np.count_nonzero(known >= 0) < 2:
        raise InputError(f"{path}: fewer than two of the graph's vertices have exactly one group in it")
    return known


def adjusted_rand_index(known: np.ndarray, found: np.ndarray) -> float:
    """Over the vertices whose known group is not negative. One found in no group is a group of its own."""
    known, found = known[known >= 0].astype(np.int64), _each_alone(found)[known >= 0]

    def pairs(labels: np.ndarray) -> int:
        return sum(size * (size - 1) // 2 for size in np.unique(labels, return_counts=True)[1].tolist())

    both, one, other = pairs(known << 32 | found), pairs(known), pairs(found)
    total = len(known) * (len(known) - 1) // 2
    spread = total * (one + other) - 2 * one * other
    return 2 * (total * both - one * other) / spread if spread else 1.0


def scores(graph: Graph, known: np.ndarray, threads: int) -> dict[str, float]:
    """`known` goes with `graph.ids`."""
    counts, score = count(graph, threads=threads), partial(adjusted_rand_index, known)
    ours = counts.communities()
    found = {OURS: score(ours.labels), BEST_LEVEL: max(score(level.labels) for level in ours.levels)}

    def of_peer(name: str, peer: Method) -> float:
        return fmean(score(peer(graph, seed)) for seed in range(_LEIDEN_RUNS if "Leiden" in name else 1))

    found |= _for_each_peer(graph, of_peer)
    counts = count(graph, threads=threads, weights=False)
    best = counts.sweep().suggested
    found["sweep's choice"] = score((counts.cluster(best.eps, best.mu) if best else counts.cluster()).labels)
    return found | {"default eps": score(counts.cluster().labels)}


def steadiness(graph: Graph, threads: int) -> dict[str, float]:
    """The mean agreement between copies that are each renumbered, and lack a few of the edges."""
    copies = [_disturbed(graph, np.random.default_rng(seed)) for seed in range(_COPIES)]

    def agreement(_: str, method: Method) -> float:
        runs = [method(copy, seed)[numbers] for seed, (copy, numbers) in enumerate(copies)]
        return fmean(adjusted_rand_index(_each_alone(one), other) for one, other in combinations(runs, 2))

    ours = agreement(OURS, lambda copy, _: count(copy, threads=threads).communities().labels)
    return {OURS: ours} | _for_each_peer(graph, agreement)


def write_scores(kind: str, name: str, graph: Graph, known: np.ndarray, output: Path, threads: int) -> None:
    sizes = {"vertices": graph.vertices, "edges": graph.edges, "scored_vertices": int((known >= 0).sum())}
    measures = {"scores": scores(graph, known, threads), "steadiness": steadiness(graph, threads)}
    write_text(output, json.dumps({"kind": kind, "graph": name, **sizes, **measures}))


def _each_alone(labels: np.ndarray) -> np.ndarray:
    return np.where(labels < 0, labels.max(initial=0) + 1 + np.arange(len(labels)), labels)


def _edges(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """Their ends' positions in `ids`, and weights that every peer takes."""
    u, v, slots = map(np.concatenate, zip(*edge_slots(graph), strict=True))
    weights = np.ones(len(u)) if graph.weights is None else graph.weights[slots].astype(float)
    return np.stack([u, v]), np.nan_to_num(
        weights, nan=1, posinf=weights[np.isfinite(weights)].max(initial=1)
    ).clip(0)


def _disturbed(graph: Graph, chance: np.random.Generator) -> tuple[Graph, np.ndarray]:
    """The copy, and its number for each of `graph.ids`."""
    (ends, weights), numbers = _edges(graph), chance.permutation(graph.vertices)
    kept = chance.random(graph.edges) >= _DROPPED
    matrix = scipy.sparse.coo_array((weights[kept], numbers[ends[:, kept]]), (graph.vertices,) * 2)
    return as_graph(matrix).but(notes={}), numbers  # the original's values are known to be strengths


def _for_each_peer(graph: Graph, measure: Callable[[str, Method], float]) -> dict[str, float]:
    """A graph without weights has the same figure in both columns."""
    found = {}
    for name in ("Leiden", "Infomap") if find_spec("igraph") else ():  # optional, as it is under the GPL
        found[name] = found[name + _WEIGHTED] = measure(name, partial(_peer, name, False))
        if graph.weights is not None:
            found[name + _WEIGHTED] = measure(name, partial(_peer, name, True))
    return found


def _peer(name: str, is_weighted: bool, graph: Graph, seed: int) -> np.ndarray:
    import igraph

    ends, weights = _edges(graph)
    theirs, given = igraph.Graph(graph.vertices, ends.T), weights if is_weighted else None
    random.seed(seed)  # igraph draws from it
    found = (
        theirs.community_leiden("modularity", given) if name == "Leiden" else theirs.community_infomap(given)
    )
    return np.array(found.membership)


def write_summary(records: list[Scores], folder: Path) -> None:
    import pandas as pd

    rows = [
        {key: value for key, value in record.items() if key not in MEASURES}
        | record["scores"]
        | {f"steadiness of {method}": value for method, value in record["steadiness"].items()}
        for record in records
    ]
    write_text(folder / "quality.csv", pd.DataFrame(rows).to_csv(index=False))
    kinds = {
        title: own
        for kind, title in KINDS.items()
        if (own := [row for row in records if row["kind"] == kind])
    }
    methods = {
        measure: [name for name in records[0][measure] if all(name in row[measure] for row in records)]
        for measure in MEASURES
    }
    tables = (_table(kinds, measure, own) for measure, own in methods.items())
    parts = [f"{table.title}:\n\n{markdown_table(table)}\n" for table in tables]
    if "Leiden" not in methods["scores"]:
        parts.append("Leiden and Infomap are left out, because igraph is not installed.\n")
    write_text(folder / "quality.md", "\n".join(parts))
    panels = [panel for kind, own in kinds.items() for panel in _panels(kind, own, methods)]
    write_bytes(folder / "quality.png", render(panels, "The quality of the communities", "png"))


def _table(kinds: dict[str, list[Scores]], measure: str, methods: list[str]) -> Table:
    """The best level is picked by the known groups, so it is no rival, and never bold."""
    headings, rows = ["Graph", "Edges", *methods], []
    for kind, own in kinds.items():
        rows += [[row["graph"], f"{row['edges']:,}", *_means([row], measure, methods)] for row in own]
        rows.append([f"{kind}: mean", "", *_means(own, measure, methods)])
    rivals = [headings.index(method) for method in methods if method != BEST_LEVEL]
    bold = frozenset(
        (number, column)
        for number, row in enumerate(rows)
        for column in rivals
        if all(float(row[column]) >= float(row[other]) for other in rivals)
    )
    return Table(MEASURES[measure], headings, rows, bold_cells=bold)


def _means(rows: list[Scores], measure: str, methods: list[str]) -> list[str]:
    return [f"{fmean(row[measure][method] for row in rows):z.2f}" for method in methods]


def _panels(kind: str, rows: list[Scores], methods: dict[str, list[str]]) -> Iterator[Panel]:
    every = methods["scores"]
    families = [method for method in every if not method.endswith(_WEIGHTED)]
    for measure, title in MEASURES.items():
        curves = []
        for method in methods[measure]:
            family = families.index(method.removesuffix(_WEIGHTED))
            style = {
                "color": PALETTE[family],
                "marker": _MARKERS[family],
                "markersize": 8 if method == OURS else 5,
                "fillstyle": "none" if method.endswith(_WEIGHTED) else "full",
                "linestyle": "",
            }
            shift = 0.08 * (every.index(method) - len(every) // 2)
            points = [Point(row[measure][method], y + shift) for y, row in enumerate(rows)]
            curves.append(Curve(method, style, points))
        lowest = min(0, *(point.x for curve in curves for point in curve.points))
        settings = {"xlabel": "adjusted Rand index", "xlim": (lowest - 0.05, 1.05)}
        names = [row["graph"] for row in rows]
        yield chart(kind, title, "", curves, settings, rows=names, height=0.42 * len(rows))
