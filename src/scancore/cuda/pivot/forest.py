"""Clusters of cores: a union-find without locks, as in `scan.forest`.

Its nodes are the positions of the vertices' ids, and a parent is never above its child. So a root is its
cluster's label, whatever the order of the joins. `core_labels` holds each core's node, and later its root.
For any other vertex it holds NO_CLUSTER.
"""

from scancore.cuda.language import WARP, Int32s, cuda, device_function, kernel
from scancore.cuda.pivot.entries import THREADS, first_row_holding, row_holding, tally_in_warp, warp_entries
from scancore.cuda.rows import Rows
from scancore.cuda.warp import compare_and_swap, grid_thread, has_bit
from scancore.kernel.assignment import NO_CLUSTER


@kernel(threads=THREADS)
def label_cores(tallies: Int32s, vertices: int, mu: int, positions: Int32s, is_reordered: int) -> None:
    """Turn the tallies of similar edges into `core_labels`."""
    vertex = grid_thread()
    if vertex < vertices:
        node = positions[vertex] if is_reordered else vertex
        tallies[vertex] = node if tallies[vertex] >= mu else NO_CLUSTER


@kernel(threads=THREADS)
def plant_forest(parents: Int32s, vertices: int) -> None:
    if grid_thread() < vertices:
        parents[grid_thread()] = grid_thread()


@kernel(threads=THREADS)
def join_cores(rows: Rows, marks: Int32s, core_labels: Int32s, parents: Int32s) -> None:
    start, end = warp_entries(rows)
    pivot = first_row_holding(rows, start)
    for entry in range(start + cuda.laneid, end, WARP):
        if has_bit(marks, entry):
            pivot = row_holding(rows, entry, pivot)
            if core_labels[pivot] != NO_CLUSTER and core_labels[rows.neighbours[entry]] != NO_CLUSTER:
                _join(parents, core_labels[pivot], core_labels[rows.neighbours[entry]])


@kernel(threads=THREADS)
def merge_forests(parents: Int32s, first: int, others: Int32s, length: int) -> None:
    if grid_thread() < length:
        _join(parents, first + grid_thread(), others[grid_thread()])


@kernel(threads=THREADS)
def label_clusters(
    core_labels: Int32s, vertices: int, parents: Int32s, labels: Int32s, clusters: Int32s
) -> None:
    """Replace each core's node by its root, also in `labels`, and count the roots."""
    vertex, is_root = grid_thread(), False
    if vertex < vertices:
        node = root = core_labels[vertex]
        if node != NO_CLUSTER:
            root = _find_root(parents, node)
            is_root = root == node
        core_labels[vertex] = labels[vertex] = root
    tally_in_warp(clusters, is_root)


@device_function
def _find_root(parents: Int32s, node: int) -> int:
    parent = parents[node]
    while True:
        grandparent = parents[parent]
        if grandparent == parent:
            return parent
        parents[node] = grandparent  # a race can only leave another ancestor here
        node, parent = parent, grandparent


@device_function
def _join(parents: Int32s, one: int, other: int) -> None:
    """A load may be stale, so a failed swap goes on from the parent that the swap itself saw."""
    one, other = _find_root(parents, one), _find_root(parents, other)
    while one != other:
        low, high = min(one, other), max(one, other)
        parent = compare_and_swap(parents, high, high, low)
        if parent == high:
            return
        one, other = low, _find_root(parents, parent)
