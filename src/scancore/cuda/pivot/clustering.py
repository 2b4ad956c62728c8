"""The last step: from the tallies and marks of the similar edges to core flags, or to clusters and roles.

Each GPU works through its own pieces. The first merges what they found, and hands the result back.
"""

import numpy as np

from scancore.cuda.pivot import forest
from scancore.cuda.pivot.card import PivotCard, broadcast, gather
from scancore.cuda.pivot.similarity import flag_cores
from scancore.cuda.pool import FIRST, Pool
from scancore.kernel.assignment import NO_CLUSTER, Assignment

# Two arrays change their meaning once the old one has served.
_CORE_LABELS, _SEEN = "tallies", "parents"


def core_flags(pool: Pool[PivotCard], mu: int) -> np.ndarray:
    def flag(card: PivotCard) -> np.ndarray:
        flags = card.arrays["roles"]
        card.for_each(flag_cores, len(flags), card.arrays["tallies"], len(flags), mu, flags)
        return card.fetch(flags, np.bool_)

    return pool.phase(flag, FIRST)[0]


def cluster(pool: Pool[PivotCard], vertices: int, mu: int) -> Assignment:
    pool.phase(lambda card: _label_cores(card, mu), FIRST)
    broadcast(pool, _CORE_LABELS)
    pool.phase(_join_cores)
    gather(pool, "parents", forest.merge_forests)
    (clusters,) = pool.phase(_label_clusters, FIRST)
    if not clusters:
        return Assignment.of_outliers(vertices)
    broadcast(pool, _CORE_LABELS)
    pool.phase(_attach_borders)
    gather(pool, "memberships", forest.merge_memberships)
    broadcast(pool, "memberships")
    found_roles, labels = np.empty(vertices, np.uint8), np.empty(vertices, np.int32)
    pairs: list[np.ndarray] = []
    pool.phase(lambda card: _name_roles(card, found_roles, labels, pairs))
    further = np.unique(np.concatenate(pairs).view("<i8"))
    return Assignment(
        found_roles, labels, (further >> 32).astype(np.int32), further.astype(np.int32), clusters
    )


def _clusters_on(card: PivotCard) -> forest.Clusters:
    return forest.Clusters(card.arrays[_CORE_LABELS], card.arrays["memberships"], card.arrays[_SEEN])


def _label_cores(card: PivotCard, mu: int) -> None:
    graph, positions = card.job.graph, card.arrays["memberships"]
    if graph.id_index is not None:
        card.wait_for(card.upload(positions, graph.id_index))
    arguments = (card.arrays["tallies"], graph.vertices, mu, positions, int(graph.id_index is not None))
    card.for_each(forest.label_cores, graph.vertices, *arguments)


def _join_cores(card: PivotCard) -> None:
    parents = card.arrays["parents"]
    card.for_each(forest.plant_forest, len(parents), parents, len(parents))
    for loaded in card.visit(card.own_pieces):
        card.for_entries(forest.join_cores, loaded, loaded.marks, card.arrays[_CORE_LABELS], parents)


def _label_clusters(card: PivotCard) -> int:
    core_labels, roots = card.arrays[_CORE_LABELS], card.arrays["counters"][:1]
    card.device.fill(roots, 0)
    arguments = (core_labels, len(core_labels), card.arrays["parents"], card.arrays["memberships"], roots)
    card.for_each(forest.label_clusters, len(core_labels), *arguments)
    return int(card.fetch(roots)[0])


def _attach_borders(card: PivotCard) -> None:
    if card.number > 0:  # the first has the cores' own memberships
        card.device.fill(card.arrays["memberships"], NO_CLUSTER)
    for loaded in card.visit(card.own_pieces):
        card.for_entries(forest.attach_borders, loaded, loaded.marks, _clusters_on(card))


def _name_roles(
    card: PivotCard, found_roles: np.ndarray, labels: np.ndarray, pairs: list[np.ndarray]
) -> None:
    """Fill in this GPU's rows, and add the further memberships that it meets to `pairs`."""
    clusters, further = _clusters_on(card), forest.Further(card.arrays["counters"][:1], card.arrays["counts"])
    downloads = []
    card.device.fill(clusters.seen, NO_CLUSTER)
    for loaded in card.visit(card.own_pieces):
        rows = slice(*loaded.piece.rows)
        card.device.fill(further.size, 0)
        card.for_entries(forest.survey_neighbours, loaded, loaded.marks, clusters, further)
        card.for_each(
            forest.name_roles, loaded.piece.vertices, *loaded.piece.rows, clusters, card.arrays["roles"]
        )
        pairs.append(card.fetch(further.pairs[: 2 * int(card.fetch(further.size)[0])]))
        downloads += card.download(card.arrays["roles"][rows], found_roles[rows])
        downloads += card.download(clusters.seen[rows], labels[rows])
    card.wait_for(downloads)
