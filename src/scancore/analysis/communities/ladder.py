"""Groups at a resolution for each component, reached from above by merging at ever lower ones."""

import numpy as np

from scancore.analysis.communities.contraction import contracted
from scancore.analysis.communities.labels import common_parts, of_groups
from scancore.analysis.communities.links import Links
from scancore.analysis.communities.moves import moved
from scancore.scan.forest import singletons

ROUNDS_ON_A_RUNG = 2  # the next rung goes on where they stop

_FIRST_SIZE = 128  # about the most vertices that a group can have on the top rung
_SLACK = 1.01  # for the rounding of the rungs


def top_rung(links: Links) -> np.ndarray:
    """A power of two, so that a few edges more or less do not shift every rung."""
    return 2.0 ** np.floor(np.log2(np.maximum(links.sizes / _FIRST_SIZE, 4)))


def next_rung(resolutions: np.ndarray, lowest: np.ndarray | float, stride: float = 2) -> np.ndarray:
    """It is 0 after the lowest. Rungs are closer where the groups are few, since each merger then matters."""
    steps = np.where(resolutions > 4 * _SLACK, stride, np.sqrt(2))
    return np.maximum(resolutions / steps, lowest) * (resolutions > _SLACK * lowest)


def groups_at(links: Links, resolutions: np.ndarray) -> np.ndarray:
    highest = np.maximum(top_rung(links), resolutions)
    first = moved(links, None, highest)
    return moved(links, merged(contracted(links, first), highest, resolutions)[first], resolutions)


def merged(links: Links, resolutions: np.ndarray, lowest: np.ndarray) -> np.ndarray:
    """Labels for nodes that are groups at `resolutions`. Early mergers are mended on the way back."""
    labels, current, rungs = singletons(links.nodes), links, []
    while (resolutions := next_rung(resolutions, lowest, stride=4)).any():
        rungs.append((labels, lowest * (resolutions > 0)))
        step = moved(current, None, resolutions, ROUNDS_ON_A_RUNG)
        labels, current = step[labels], contracted(current, step)
    del current
    # Contracting again costs less than the memory for every rung's links.
    for finer, wanted in rungs[2::2][::-1]:
        parts = common_parts(finer, labels)
        labels = moved(contracted(links, parts), of_groups(parts, labels), wanted)[parts]
    return moved(links, labels, rungs[0][1]) if rungs else labels
