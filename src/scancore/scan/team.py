"""The processes that cluster one graph together."""

import numpy as np

from scancore.support.parallel import Rows


class Team:
    """A process on its own. The MPI layer overrides this; every member makes the same calls in turn."""

    rows: Rows | None = None  # this member's; they ascend from member to member and cover the graph

    def gather(self, mine: np.ndarray) -> np.ndarray:
        """Every member's one-dimensional array, end to end."""
        return mine

    def merge_forests(self, parents: np.ndarray) -> None:
        """Add the other members' joins to `parents`, a forest of `scan.forest`."""
