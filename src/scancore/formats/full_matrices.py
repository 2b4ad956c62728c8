"""Matrices with a value for every pair, such as correlations or distances."""

import numpy as np

from scancore.graph.csr import Graph
from scancore.support.errors import InputError

SMALLEST_FULL_MATRIX = 5

_NEARLY_FULL = 0.9  # two equal points have the distance 0, and so no edge
_SAMPLED_ROWS = 64


def is_complete(graph: Graph) -> bool:
    return 2 * graph.edges == graph.vertices * (graph.vertices - 1)


def refuse_full_matrix(graph: Graph) -> None:
    """For whatever finds groups without weights: it could only find one."""
    if _has_values(graph) and is_complete(graph):
        raise InputError(
            f"the matrix joins every two of its {graph.vertices:,} vertices, as correlations and distances "
            "do, so they would all be one group; keep the strong ties with --min-weight, or go on with "
            "--no-weights"
        )


def require_strengths(graph: Graph) -> None:
    """For whatever draws heavy edges together, which would turn distances inside out."""
    if graph.weights is None:
        return refuse_full_matrix(graph)
    is_full = 2 * graph.edges >= _NEARLY_FULL * graph.vertices * (graph.vertices - 1)
    if (
        _has_values(graph)
        and is_full
        and not graph.notes.get("values_are_strengths")
        and _may_be_distances(graph)
    ):
        raise InputError(
            f"the matrix has a value for {'every' if is_complete(graph) else 'nearly every'} two of its "
            f"{graph.vertices:,} vertices, and they may be distances. If greater values are stronger ties, "
            "say so with --min-weight 0; turn distances into similarities first"
        )
    return None


def _has_values(graph: Graph) -> bool:
    return bool(graph.notes.get("matrix_values_differ")) and graph.vertices >= SMALLEST_FULL_MATRIX


def _may_be_distances(graph: Graph) -> bool:
    """They are not if some are negative, or if a detour beats the longest way in most rows.

    Roots are compared, since squared and cosine distances allow such detours too.
    """
    weights = graph.weights
    assert weights is not None

    def row(u: int) -> np.ndarray:
        roots, entries = np.zeros(graph.vertices), slice(graph.offsets[u], graph.offsets[u + 1])
        roots[graph.neighbours[entries]] = np.sqrt(weights[entries])
        return roots

    def has_detour(u: int) -> bool:
        own = row(u)
        return bool((own + row(int(own.argmax()))).min() < 0.9 * own.max())

    if weights.min() < -1e-6 * weights.max():  # less may be rounding
        return False
    sampled = np.argsort(graph.id_positions())[:: -(-graph.vertices // _SAMPLED_ROWS)]
    with np.errstate(invalid="ignore"):
        return 2 * sum(map(has_detour, sampled)) <= len(sampled)
