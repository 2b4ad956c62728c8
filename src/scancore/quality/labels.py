"""A file of known groups: a vertex and its group on each row."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from scancore.api.finder import Finder
from scancore.formats.tabular.pairs import read_pairs
from scancore.graph.csr import Graph
from scancore.support.errors import InputError


def known_groups(graph: Graph, path: Path) -> np.ndarray:
    """For each of `graph.ids`, a number for its group, or -1 if it has none or several."""
    find = Finder(graph.ids)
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
