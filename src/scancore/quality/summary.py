"""The table and the plot of the scores."""

from pathlib import Path
from statistics import fmean
from typing import Any

from matplotlib.figure import Figure

from scancore.api.figures import finished
from scancore.quality.scores import OURS
from scancore.report.plots.style import PALETTE
from scancore.support.files import atomic_output

KINDS = {"labelled": "Graphs with known groups", "lfr": "LFR graphs"}

_MARKERS = "osD^v"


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
    absent = ["", "Leiden and Infomap are left out, because igraph is not installed."] * (
        "Leiden" not in methods
    )
    return "\n".join([*lines, *absent, ""])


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
