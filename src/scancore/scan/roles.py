"""SCAN's last step: name the clusters, attach the borders, and tell hubs from outliers."""

from typing import NamedTuple

import numpy as np

from scancore.graph.csr import Graph, Share
from scancore.kernel.assignment import BORDER, CORE, HUB, NO_CLUSTER, OUTLIER, Assignment
from scancore.kernel.rank import Rank, rows_of
from scancore.scan.forest import find_root
from scancore.support.jit import atomic_add, compare_and_swap, inline, jit, load_fresh, unchecked
from scancore.support.parallel import Rows, over_rows, over_vertices, row_ranges, run_pieces


class Candidates(NamedTuple):
    """For each row of a share that is no core, a list that holds every core similar to it."""

    starts: np.ndarray  # int64
    sizes: np.ndarray  # int32
    others: np.ndarray  # int32


def cores_and_candidates(
    graph: Graph, similar: np.ndarray, mu: int, threads: int, rows: Rows | None = None
) -> tuple[np.ndarray, Candidates]:
    """For `rows`, from each one's number of `similar` edges: the core flags, and empty lists with room."""
    share, used = graph.share(rows), np.zeros(1, np.int64)
    cores, starts, sizes = (np.empty(len(similar), dtype) for dtype in (np.bool_, np.int64, np.int32))
    arguments = (share.first, similar, mu, used, cores, starts, sizes)
    over_rows(_make_room, graph.offsets, threads, *arguments, rows=share.rows)
    return cores, Candidates(starts, sizes, np.empty(used[0], np.int32))


def assign_roles(
    graph: Graph,
    cores: np.ndarray,
    parents: np.ndarray,
    candidates: Candidates,
    threads: int,
    mpi: Rank | None,
) -> Assignment:
    """`parents` and `candidates` are used up. Under MPI, the latter cover only the rank's rows."""
    share, offsets, core_labels = graph.share(rows_of(mpi)), graph.offsets, np.empty(graph.vertices, np.int32)
    clusters = sum(over_vertices(_label_cores, graph.vertices, threads, cores, parents, core_labels))
    if not clusters:
        return Assignment.of_outliers(graph.vertices)
    if graph.id_index is not None:
        _name_by_id(graph, core_labels, parents, threads)

    labels, ranges = np.empty(share.last - share.first, np.int32), row_ranges(offsets, threads, share.rows)

    def attach(_: int, rows: Rows) -> np.ndarray:
        further = np.empty(
            (2, _attach_borders(*rows, share.first, core_labels, candidates, labels)), np.int32
        )
        _list_further(*rows, share.first, candidates, further)
        return further

    shared_borders, further_labels = np.hstack(
        [np.empty((2, 0), np.int32), *run_pieces(attach, ranges, threads)]
    )
    if mpi:
        labels, shared_borders, further_labels = map(mpi.allgather, (labels, shared_borders, further_labels))

    shared = np.zeros(graph.vertices, np.bool_)
    shared[shared_borders] = True
    roles = np.empty(share.last - share.first, np.uint8)
    over_rows(_name_roles, offsets, threads, share, cores, labels, shared, clusters, roles, rows=share.rows)
    roles = mpi.allgather(roles) if mpi else roles
    return Assignment(roles, labels, shared_borders, further_labels, clusters)


@jit
def _make_room(
    first: int,
    last: int,
    first_row: int,
    similar: np.ndarray,
    mu: int,
    used: np.ndarray,
    cores: np.ndarray,
    starts: np.ndarray,
    sizes: np.ndarray,
) -> None:
    room = 0
    for row in range(first - first_row, last - first_row):
        is_core = unchecked(similar)[row] >= mu
        unchecked(cores)[row], unchecked(starts)[row], unchecked(sizes)[row] = is_core, room, 0
        room += 0 if is_core else unchecked(similar)[row]
    starts[first - first_row : last - first_row] += atomic_add(used, 0, room)


@jit
def _label_cores(first: int, last: int, cores: np.ndarray, parents: np.ndarray, labels: np.ndarray) -> int:
    """Give each core its root, and the others NO_CLUSTER. Return the number of roots."""
    roots = 0
    for v in range(first, last):
        label = unchecked(labels)[v] = find_root(unchecked(parents), v) if unchecked(cores)[v] else NO_CLUSTER
        roots += label == v
    return roots


def _name_by_id(graph: Graph, labels: np.ndarray, smallest: np.ndarray, threads: int) -> None:
    """Replace each root by the smallest position in `ids` among its cores. `smallest` is scratch space."""
    smallest[:] = graph.id_positions()
    over_vertices(_find_smallest, graph.vertices, threads, labels, graph.id_positions(), smallest)
    over_vertices(_rename, graph.vertices, threads, labels, smallest)


@jit
def _find_smallest(
    first: int, last: int, roots: np.ndarray, positions: np.ndarray, smallest: np.ndarray
) -> None:
    for v in range(first, last):
        root, position = roots[v], np.int32(positions[v])
        while root != NO_CLUSTER:
            held = load_fresh(smallest, root)
            if held <= position or compare_and_swap(smallest, root, held, position):
                break


@jit
def _rename(first: int, last: int, labels: np.ndarray, names: np.ndarray) -> None:
    for v in range(first, last):
        if labels[v] != NO_CLUSTER:
            labels[v] = names[labels[v]]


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
def _list_further(
    first: int, last: int, first_row: int, memberships: Candidates, further: np.ndarray
) -> None:
    listed = 0
    for row in range(first - first_row, last - first_row if further.size else 0):
        for index in range(1, memberships.sizes[row]):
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
