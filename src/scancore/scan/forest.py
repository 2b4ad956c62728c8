"""A union-find that threads share without locks. A parent is never above its child, so a root is its
set's smallest vertex, whatever the order of the joins."""

import numpy as np

from scancore.support.jit import compare_and_swap, inline, int64, load_fresh


def singletons(vertices: int) -> np.ndarray:
    return np.arange(vertices, dtype=np.int32)


@inline
def find_root(parents: np.ndarray, vertex: int) -> int:
    child, parent = int64(vertex), int64(load_fresh(parents, vertex))
    while True:
        grandparent = int64(load_fresh(parents, parent))
        if grandparent == parent:
            return parent
        parents[child] = grandparent  # a race can only leave another ancestor here
        child, parent = parent, grandparent


@inline
def join(parents: np.ndarray, u: int, v: int) -> int:
    """Put u and v in one set, and return its root."""
    while True:
        root_u, root_v = find_root(parents, u), find_root(parents, v)
        low, high = min(root_u, root_v), max(root_u, root_v)
        if low == high or compare_and_swap(parents, high, high, low):
            return low
