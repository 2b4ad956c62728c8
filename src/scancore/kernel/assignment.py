"""What clustering finds, on any device."""

from typing import NamedTuple

import numpy as np

ROLES = ("core", "border", "hub", "outlier")
CORE, BORDER, HUB, OUTLIER = range(4)
NO_CLUSTER = -1


class Assignment(NamedTuple):
    """A clustering in the graph's vertex order. A cluster is the position in `ids` of its smallest core."""

    roles: np.ndarray  # uint8, an index into ROLES
    labels: np.ndarray  # int32: the vertex's smallest cluster, or NO_CLUSTER
    shared_borders: np.ndarray  # int32: a vertex for each further membership
    further_labels: np.ndarray  # int32: the clusters of those memberships
    clusters: int

    @classmethod
    def of_outliers(cls, vertices: int) -> "Assignment":
        roles, labels = np.full(vertices, OUTLIER, np.uint8), np.full(vertices, NO_CLUSTER, np.int32)
        return cls(roles, labels, np.empty(0, np.int32), np.empty(0, np.int32), 0)
