"""Clusters of cores: a union-find without locks, as in `scan.forest`.

Its nodes are the positions of the vertices' ids, and a parent is never above its child. So a root is its
cluster's label, whatever the order of the joins. `core_labels` holds each core's node, and later its root.
For any other vertex it holds NO_CLUSTER.

Borders, hubs and outliers then follow as `scan.roles` defines them.
One word sums up a set of clusters: NO_CLUSTER for none, the label for one, and for several a lower value that
encodes the smallest. `memberships` holds that for each vertex's own clusters, and `seen` for its neighbours'.
"""

from typing import NamedTuple

from scancore.cuda.language import Flags, Int32s, device_function, kernel
from scancore.cuda.pivot.entries import (
    THREADS,
    first_row,
    lane_entries,
    row_holding,
    tally_in_warp,
)
from scancore.cuda.primitives import Rows, atomic_add, compare_and_swap, grid_thread, has_bit
from scancore.kernel.assignment import BORDER, CORE, HUB, NO_CLUSTER, OUTLIER

_SEVERAL = NO_CLUSTER - 1  # less the smallest label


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
    pivot = first_row(rows)
    for entry in lane_entries(rows):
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


class Clusters(NamedTuple):
    core_labels: Int32s
    memberships: Int32s
    seen: Int32s


class Further(NamedTuple):
    """Pairs of a border and a cluster of it that is not its smallest. They may repeat."""

    size: Int32s
    pairs: Int32s


@kernel(threads=THREADS)
def attach_borders(rows: Rows, marks: Int32s, clusters: Clusters) -> None:
    pivot = first_row(rows)
    for entry in lane_entries(rows):
        if has_bit(marks, entry):
            pivot = row_holding(rows, entry, pivot)
            border, label = _border_of(clusters, pivot, rows.neighbours[entry])
            if label != NO_CLUSTER:
                _add_clusters(clusters.memberships, border, label)


@kernel(threads=THREADS)
def merge_memberships(memberships: Int32s, first: int, others: Int32s, length: int) -> None:
    if grid_thread() < length:
        vertex = first + grid_thread()
        memberships[vertex] = _union(memberships[vertex], others[grid_thread()])


@kernel(threads=THREADS)
def survey_neighbours(rows: Rows, marks: Int32s, clusters: Clusters, further: Further) -> None:
    """Find the clusters beside each vertex that is in none, and list the borders' further clusters."""
    u = first_row(rows)
    for entry in lane_entries(rows):
        u, v = row_holding(rows, entry, u), rows.neighbours[entry]
        if clusters.memberships[u] == NO_CLUSTER:
            if clusters.seen[u] > _SEVERAL:
                _add_clusters(clusters.seen, u, clusters.memberships[v])
        elif has_bit(marks, entry):
            border, label = _border_of(clusters, u, v)
            if label != NO_CLUSTER and label != _smallest(clusters.memberships[border]):
                pair = atomic_add(further.size, 0, 1)
                further.pairs[2 * pair], further.pairs[2 * pair + 1] = label, border


@kernel(threads=THREADS)
def name_roles(first: int, last: int, clusters: Clusters, roles: Flags) -> None:
    """`seen` is replaced by each vertex's smallest cluster."""
    vertex = first + grid_thread()
    if vertex < last:
        if clusters.memberships[vertex] == NO_CLUSTER:
            roles[vertex] = HUB if clusters.seen[vertex] <= _SEVERAL else OUTLIER
        else:
            roles[vertex] = BORDER if clusters.core_labels[vertex] == NO_CLUSTER else CORE
        clusters.seen[vertex] = _smallest(clusters.memberships[vertex])


@device_function
def _border_of(clusters: Clusters, u: int, v: int) -> tuple[int, int]:
    """If just one end of a similar edge is a core, the other end and its cluster. Otherwise NO_CLUSTER."""
    label_u, label_v = clusters.core_labels[u], clusters.core_labels[v]
    if label_u == NO_CLUSTER:
        return u, label_v
    return v, label_u if label_v == NO_CLUSTER else NO_CLUSTER


@device_function
def _smallest(clusters: int) -> int:
    return _SEVERAL - clusters if clusters <= _SEVERAL else clusters


@device_function
def _union(these: int, those: int) -> int:
    if these == NO_CLUSTER or those == NO_CLUSTER:
        return those if these == NO_CLUSTER else these
    return these if those == these else _SEVERAL - min(_smallest(these), _smallest(those))


@device_function
def _add_clusters(sets: Int32s, vertex: int, clusters: int) -> None:
    old = sets[vertex]
    while _union(old, clusters) != old:
        found = compare_and_swap(sets, vertex, old, _union(old, clusters))
        if found == old:
            return
        old = found
