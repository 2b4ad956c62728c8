"""How well each method recovers known groups, by the adjusted Rand index: the workflow's target `quality`."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from scancore.api.functions import count
from scancore.api.plots import finished
from scancore.api.vertex_lookup import VertexLookup
from scancore.formats.tabular.pairs import read_pairs
from scancore.graph.csr import Graph
from scancore.study.report.plots.style import PALETTE
from scancore.support.errors import InputError
from scancore.support.files import atomic_output

OURS = "communities"

_LEIDEN_SEEDS = range(3)  # their scores are averaged
KINDS = {"labelled": "Graphs with known groups", "lfr": "LFR graphs"}

_MARKERS = "osD^v"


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
    alone = found.max(initial=0) + 1 + np.arange(len(found))
    known, found = known[known >= 0].astype(np.int64), np.where(found < 0, alone, found)[known >= 0]

    def pairs(labels: np.ndarray) -> int:
        return sum(size * (size - 1) // 2 for size in np.unique(labels, return_counts=True)[1].tolist())

    both, one, other = pairs(known << 32 | found), pairs(known), pairs(found)
    total = len(known) * (len(known) - 1) // 2
    spread = total * (one + other) - 2 * one * other
    return 2 * (total * both - one * other) / spread if spread else 1.0


def scores(graph: Graph, known: np.ndarray, threads: int) -> dict[str, float]:
    """`known` goes with `graph.ids`."""
    return {
        method: fmean(adjusted_rand_index(known, labels) for labels in runs)
        for method, runs in _groupings(graph, threads)
    }


def write_scores(kind: str, name: str, graph: Graph, known: np.ndarray, output: Path, threads: int) -> None:
    sizes = {"vertices": graph.vertices, "edges": graph.edges, "scored_vertices": int((known >= 0).sum())}
    record = {"kind": kind, "graph": name, **sizes, "scores": scores(graph, known, threads)}
    with atomic_output(output) as scratch:
        scratch.write_text(json.dumps(record))


def _groupings(graph: Graph, threads: int) -> Iterator[tuple[str, list[np.ndarray]]]:
    counts = count(graph, threads=threads)
    yield OURS, [counts.communities().labels]
    if find_spec("igraph"):  # optional, as it is under the GPL
        import igraph

        theirs = igraph.Graph(graph.vertices, np.searchsorted(graph.ids, np.stack([counts.u, counts.v], 1)))
        runs = []
        for seed in _LEIDEN_SEEDS:
            random.seed(seed)  # igraph draws from it
            runs.append(np.array(theirs.community_leiden("modularity").membership))
        yield "Leiden", runs
        yield "Infomap", [np.array(theirs.community_infomap().membership)]  # the best of its own ten trials
    best = counts.sweep().suggested
    yield "sweep's choice", [(counts.cluster(best.eps, best.mu) if best else counts.cluster()).labels]
    yield "default eps", [counts.cluster().labels]


def write_summary(records: list[dict[str, Any]], folder: Path) -> None:
    import pandas as pd

    methods = [name for name in records[0]["scores"] if all(name in record["scores"] for record in records)]
    rows = [
        {key: value for key, value in record.items() if key != "scores"} | record["scores"]
        for record in records
    ]
    with atomic_output(folder / "quality.csv") as scratch:
        pd.DataFrame(rows).to_csv(scratch, index=False)
    kinds = {kind: own for kind in KINDS if (own := [row for row in rows if row["kind"] == kind])}
    with atomic_output(folder / "quality.md") as scratch:
        scratch.write_text(markdown(kinds, methods), "utf-8")
    finished(lambda: _plot(kinds, methods), folder / "quality.png")


def markdown(kinds: dict[str, list[dict[str, Any]]], methods: list[str]) -> str:
    lines = [f"| Graph | Edges | {' | '.join(methods)} |", "|---|" + "--:|" * (len(methods) + 1)]
    for kind, rows in kinds.items():
        mean = {method: fmean(row[method] for row in rows) for method in methods}
        for row in [*rows, mean | {"graph": f"{KINDS[kind]}: mean"}]:
            best = max(round(row[method], 2) for method in methods)
            cells = [f"**{row[m]:z.2f}**" if round(row[m], 2) == best else f"{row[m]:z.2f}" for m in methods]
            edges = f"{row['edges']:,}" if "edges" in row else ""
            lines.append(f"| {row['graph']} | {edges} | {' | '.join(cells)} |")
    if "Leiden" not in methods:
        lines += ["", "Leiden and Infomap are left out, because igraph is not installed."]
    return "\n".join([*lines, ""])


def _plot(kinds: dict[str, list[dict[str, Any]]], methods: list[str]) -> Figure:
    heights = [len(rows) + 1 for rows in kinds.values()]
    figure = Figure((7.5, 1.2 + 0.38 * sum(heights)), layout="constrained")
    panels = figure.subplots(len(kinds), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, (kind, rows) in zip(panels, kinds.items(), strict=True):
        for index, method in enumerate(methods):
            places = [row + 0.12 * (index - len(methods) // 2) for row in range(len(rows))]
            options: dict[str, Any] = {"color": PALETTE[index], "markersize": 8 if method == OURS else 5}
            axes.plot([row[method] for row in rows], places, _MARKERS[index], label=method, **options)
        axes.set_yticks(range(len(rows)), [row["graph"] for row in rows])
        axes.set(title=KINDS[kind], ylim=(len(rows) - 0.5, -0.5))
        axes.grid(color="#E6E8EB")
    panels[-1].set_xlabel("Adjusted Rand index (1 recovers the known groups)")
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(methods), frameon=False
    )
    return figure
