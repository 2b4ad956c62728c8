"""How `similar --top 3` grows on graphs of items and 30 tags, from about 100,000 edges to ten times as many.

python benchmarks/hubs.py [--edges 100000]

The two sizes take turns, and the median of each counts.
"""

import argparse
from statistics import median

import numpy as np
from analysis import clocked

import scancore
from scancore.analysis.pairs.scores import SCORES

TAGS, TURNS = 30, 3
# For each tag, the chance that an item has it; and the links from each item to other items.
KINDS = {
    "3 tags each": (np.full(TAGS, 0.1), 0),
    "3 tags and 2 links each": (np.full(TAGS, 0.1), 2),
    "Tags of falling popularity": (0.9 / np.arange(1, TAGS + 1), 0),
    "15 tags each": (np.full(TAGS, 0.5), 0),
    "24 tags and 2 links each": (np.full(TAGS, 0.8), 2),
}


def tagged(chances, links, edges):
    random, items = np.random.default_rng(1), int(edges / (chances.sum() + links))
    tags = np.argwhere(random.random((items, TAGS)) < chances) + np.array([0, items])
    return scancore.as_graph(np.vstack([tags, random.integers(items, size=(links * items, 2))]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=100_000)
    edges = parser.parse_args().edges
    print(f"| Graph | {' | '.join(SCORES)} |\n|---|{'--:|' * len(SCORES)}")
    for name, kind in KINDS.items():
        graphs, cells = [tagged(*kind, size) for size in (edges, 10 * edges)], []
        scancore.similar(graphs[0], top=3)
        for score in SCORES:
            turns = [
                [clocked(lambda g=g, s=score: scancore.similar(g, top=3, score=s))[0] for g in graphs]
                for _ in range(TURNS)
            ]
            small, large = map(median, zip(*turns, strict=True))
            cells.append(f"{large:.2f} s, {large / small:.0f}x")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
