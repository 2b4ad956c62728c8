"""SCAN's last step: name the clusters, attach the borders, and tell hubs from outliers."""

from typing import NamedTuple

import numpy as np

from scancore.graph.csr import Graph, Share
from scancore.kernel.assignment import BORDER, CORE, HUB, NO_CLUSTER, OUTLIER, Assignment
from scancore.kernel.rank import Rank, rows_of
from scancore.support.intrinsics import unchecked
from scancore.support.jit import inline, jit
from scancore.support.parallel import over_rows


class Candidates(NamedTuple):
    """For each row of a share that is no core, a list that holds every core similar to it."""

    starts: np.ndarray  # int64
    sizes: np.ndarray  # int32
    others: np.ndarray  # int32

    @classmethod
    def with_room(cls, capacities: np.ndarray) -> "Candidates":
        starts = np.zeros(len(capacities) + 1, np.int64)
        np.cumsum(capacities, out=starts[1:])
        return cls(starts, np.zeros(len(capacities), np.int32), np.empty(starts[-1], np.int32))


def assign_roles(
    graph: Graph,
    cores: np.ndarray,
    parents: np.ndarray,
    candidates: Candidates,
    threads: int,
    mpi: Rank | None,
) -> Assignment:
    """`parents` and `candidates` are used up. Under MPI, the latter cover only the rank's rows."""
    share, offsets = graph.share(rows_of(mpi)), graph.offsets
    clusters = _label_cores(cores, parents)
    if not clusters:
        return Assignment.of_outliers(graph.vertices)
    core_labels = parents if graph.id_index is None else _named_by_id(parents, graph.id_index)

    labels = np.empty(share.last - share.first, np.int32)
    arguments = (share.first, core_labels, candidates, labels)
    further = sum(over_rows(_attach_borders, offsets, threads, *arguments, rows=share.rows))
    shared_borders, further_labels = memberships = np.empty((2, further), np.int32)
    _list_further(share.first, candidates, memberships)
    if mpi:
        labels, shared_borders, further_labels = map(mpi.allgather, (labels, *memberships))

    shared = np.zeros(graph.vertices, np.bool_)
    shared[shared_borders] = True
    roles = np.empty(share.last - share.first, np.uint8)
    over_rows(_name_roles, offsets, threads, share, cores, labels, shared, clusters, roles, rows=share.rows)
    roles = mpi.allgather(roles) if mpi else roles
    return Assignment(roles, labels, shared_borders, further_labels, clusters)


@jit
def _label_cores(cores: np.ndarray, parents: np.ndarray) -> int:
    """Turn parents into roots, or NO_CLUSTER, and count the roots."""
    label, roots = unchecked(parents), 0
    for v in range(len(cores)):
        roots += cores[v] & (label[v] == v)
        label[v] = label[label[v]] if cores[v] else NO_CLUSTER
    return roots


def _named_by_id(roots: np.ndarray, positions: np.ndarray) -> np.ndarray:
    # NO_CLUSTER indexes the spare last element, which keeps that value.
    smallest = np.append(positions, NO_CLUSTER).astype(np.int32)
    np.minimum.at(smallest, roots, positions.view(np.int32))
    return smallest[roots]


@inline
def _insert(clusters: np.ndarray, start: int, end: int, cluster: int) -> int:
    """Add to the ascending set clusters[start:end], and return its new end."""
    place = start
    while place < end and clusters[place] < cluster:
        place += 1
    if place < end and clusters[place] == cluster:
        return end
    for index in range(end, place, -1):
        clusters[index] = clusters[index - 1]
    clusters[place] = cluster
    return end + 1


@jit
def _attach_borders(
    first: int, last: int, first_row: int, core_labels: np.ndarray, candidates: Candidates, labels: np.ndarray
) -> int:
    """Replace each non-core's candidates by its clusters. Return the memberships beyond each one's first."""
    others, sizes, core_label = (
        unchecked(candidates.others),
        unchecked(candidates.sizes),
        unchecked(core_labels),
    )
    further = 0
    for row in range(first - first_row, last - first_row):
        label = core_label[first_row + row]
        start = end = unchecked(candidates.starts)[row]
        if label == NO_CLUSTER:
            for index in range(start, start + sizes[row]):
                if core_label[others[index]] != NO_CLUSTER:
                    end = _insert(others, start, end, core_label[others[index]])
            if end > start:
                label, further = others[start], further + end - start - 1
        unchecked(labels)[row], sizes[row] = label, end - start
    return further


@jit
def _list_further(first_row: int, memberships: Candidates, further: np.ndarray) -> None:
    listed = 0
    for row, size in enumerate(memberships.sizes):
        for index in range(1, size):
            further[0, listed] = first_row + row
            further[1, listed] = memberships.others[memberships.starts[row] + index]
            listed += 1


@inline
def _bridges(share: Share, u: int, labels: np.ndarray, shared: np.ndarray) -> bool:
    """Whether u's neighbours belong to two clusters or more."""
    neighbours, seen = unchecked(share.neighbours), NO_CLUSTER
    for slot in range(share.offsets[u] - share.base, share.offsets[u + 1] - share.base):
        label = labels[neighbours[slot]]
        if label != NO_CLUSTER:
            if shared[neighbours[slot]] or (seen != NO_CLUSTER and seen != label):
                return True
            seen = label
    return False


@jit
def _name_roles(
    first: int,
    last: int,
    share: Share,
    cores: np.ndarray,
    labels: np.ndarray,
    shared: np.ndarray,
    clusters: int,
    roles: np.ndarray,
) -> None:
    for u in range(first, last):
        if labels[u] != NO_CLUSTER:
            role = CORE if cores[u] else BORDER
        else:
            role = (
                HUB if clusters > 1 and _bridges(share, u, unchecked(labels), unchecked(shared)) else OUTLIER
            )
        roles[u - share.first] = role
