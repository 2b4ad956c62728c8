"""Matrices whose values may be no strengths of ties: correlations, distances, or coordinates."""

from bisect import bisect_left

import numpy as np

from scancore.formats.stream import SMALLEST_FULL_MATRIX, is_complete, require_readable_weights
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

_NEARLY_FULL = 0.9  # two equal points have the distance 0, and so no edge
_SAMPLED_ROWS, _VOTING_ROWS = 64, 1000


def refuse_full_matrix(graph: Graph) -> None:
    """For whatever finds groups without weights: it could only find one."""
    if _has_values(graph) and is_complete(graph):
        raise InputError(
            f"the matrix joins every two of its {graph.vertices:,} vertices, as correlations and distances "
            "do, so they would all be one group; keep the strong ties with --min-weight, or go on with "
            "--no-weights"
        )


def require_strengths(graph: Graph, counts: np.ndarray) -> None:
    """For whatever draws heavy edges together, which would turn distances inside out."""
    require_readable_weights(graph)
    if graph.weights is None:
        refuse_full_matrix(graph)
    elif (
        _has_values(graph)
        and not graph.notes.get("values_are_strengths")
        and (doubt := _doubt(graph, graph.weights, counts))
    ):
        raise InputError(
            f"{doubt}. If greater values are stronger ties, say so with --min-weight 0; turn distances into "
            "similarities first, or leave them out with --no-weights"
        )


def _doubt(graph: Graph, weights: np.ndarray, counts: np.ndarray) -> str | None:
    if kinds := graph.notes.get("kinds"):
        rows = bisect_left(graph.ids, f"{kinds[0]};") - bisect_left(graph.ids, f"{kinds[0]}:")
        if graph.edges >= _NEARLY_FULL * rows * (graph.vertices - rows):
            return "nearly every cell of the matrix is filled, so its rows may be points, and not yet a graph"
    elif 2 * graph.edges >= _NEARLY_FULL * graph.vertices * (graph.vertices - 1):
        if _may_be_distances(graph, weights):
            pairs = (
                f"{'every' if is_complete(graph) else 'nearly every'} two of its {graph.vertices:,} vertices"
            )
            return f"the matrix has a value for {pairs}, and they may be distances"
    elif _fall_with_common_neighbours(graph, weights, counts):
        return "the matrix has its greater values where fewer neighbours are shared, so they may be distances"
    return None


def _fall_with_common_neighbours(graph: Graph, weights: np.ndarray, counts: np.ndarray) -> bool:
    """Each row votes by the sign of their covariance. Two thirds must agree, and by more than chance."""
    votes = []
    for u in _sampled(graph, _VOTING_ROWS):
        entries = slice(graph.offsets[u], graph.offsets[u + 1])
        if len(own := weights[entries]) and own.min() < own.max():
            above_mean = len(own) * counts[entries].astype(int) - counts[entries].sum()
            votes.append(np.sign(own / abs(own).max() @ above_mean))
    cast = np.count_nonzero(votes)
    return bool(-sum(votes) > max(cast / 3, 3 * cast**0.5))


def _sampled(graph: Graph, most: int) -> np.ndarray:
    return np.argsort(graph.id_positions())[:: -(-graph.vertices // most)]


def _has_values(graph: Graph) -> bool:
    return bool(graph.notes.get("matrix_values_differ")) and graph.vertices >= SMALLEST_FULL_MATRIX


def _may_be_distances(graph: Graph, weights: np.ndarray) -> bool:
    """They are not if some are negative, or if a detour beats the longest way in most rows.

    Roots are compared, since squared and cosine distances allow such detours too.
    """

    def row(u: int) -> np.ndarray:
        roots, entries = np.zeros(graph.vertices), slice(graph.offsets[u], graph.offsets[u + 1])
        roots[graph.neighbours[entries]] = np.sqrt(weights[entries])
        return roots

    def has_detour(u: int) -> bool:
        own = row(u)
        return bool((own + row(int(own.argmax()))).min() < 0.9 * own.max())

    if weights.min() < -1e-6 * weights.max():  # less may be rounding
        return False
    sampled = _sampled(graph, _SAMPLED_ROWS)
    with np.errstate(invalid="ignore"):
        return 2 * sum(map(has_detour, sampled)) <= len(sampled)
