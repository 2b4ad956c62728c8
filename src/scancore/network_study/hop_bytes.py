"""Hop-bytes before and after reordering, on the four layouts and beside Scotch."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from scancore.network.patterns import PATTERNS, hop_bytes
from scancore.network.placement import LAYOUTS, initial_layout, reorder
from scancore.network.tree import Tree
from scancore.network_study import cases, tools
from scancore.network_study.findings import Bars, Findings
from scancore.network_study.scotch import scotch_placement

_NOTES = [
    "Trees read cores x sockets x nodes x switches, with distances 1, 2, 4 and 6. "
    "Hop-bytes are blocks times the distance that they travel; they are counted, not timed.",
    "A layout that the heuristics cannot improve is kept. Scotch maps from scratch, and may lose to it.",
]


def evaluate(most_ranks: int) -> Findings:
    mapper = tools.scotch_mapper()
    tables, panels = {}, []
    for tree in cases.clusters(most_ranks):
        title = f"{tree}, {tree.leaves:,} ranks"
        frame = tables[f"Hop-bytes on {title}"] = pd.DataFrame(_rows(tree, mapper))
        panels.append(after_over_before(title, frame, "hop-bytes after / before"))
    notes = _NOTES if mapper else [*_NOTES, tools.NO_SCOTCH]
    return Findings("Rank reordering: hop-bytes", notes, tables, panels)


def patterns_for(tree: Tree) -> list[str]:
    return [name for name in PATTERNS if name != "recursive-doubling" or tree.leaves.bit_count() == 1]


def after_over_before(title: str, frame: pd.DataFrame, label: str) -> Bars:
    """A bar for each layout, and for Scotch against the first layout."""
    ratios = frame.assign(ratio=frame["after"] / frame["before"])
    bars = ratios.pivot_table("ratio", "pattern", "layout", sort=False)
    if "Scotch" in frame:
        first = frame[frame["layout"] == LAYOUTS[0]].set_index("pattern")
        bars[f"Scotch, from {LAYOUTS[0]}"] = first["Scotch"] / first["before"]
    return Bars(f"{title} (below 1 is a gain)", bars, label)


def _rows(tree: Tree, mapper: str | None) -> Iterator[dict[str, Any]]:
    for pattern in patterns_for(tree):
        scotch = (
            {"Scotch": hop_bytes(tree, pattern, scotch_placement(mapper, tree, pattern))} if mapper else {}
        )
        for layout in LAYOUTS:
            _, before, after = reorder(tree, pattern, initial_layout(tree, layout))
            yield {"pattern": pattern, "layout": layout, "before": before, "after": after, **scotch}
