"""Arrays that give each node the number of its group."""

import numpy as np


def of_groups(labels: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each group, the value that its nodes share."""
    shared = np.empty(labels.max(initial=-1) + 1, values.dtype)
    shared[labels] = values
    return shared


def renumber(labels: np.ndarray) -> np.ndarray:
    """The same groups in the same order, numbered from 0 without gaps."""
    return (np.cumsum(np.bincount(labels) > 0, dtype=np.int32) - 1)[labels]
