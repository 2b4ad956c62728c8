"""The members of each group, for work that threads share out by groups."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from scancore.analysis.communities.links import Links, tallies
from scancore.support.jit import jit
from scancore.support.parallel import for_one_pass, row_ranges, run_pieces


class Groups(NamedTuple):
    labels: np.ndarray  # for each node
    members: np.ndarray  # the nodes, group by group
    starts: np.ndarray  # of each group in `members`
    work: np.ndarray  # the entries of the groups before each


@jit
def groups_of(offsets: np.ndarray, labels: np.ndarray, count: int) -> Groups:
    starts, work = np.zeros(count + 2, np.int64), np.zeros(count + 1, np.int64)
    for node, label in enumerate(labels):
        starts[label + 2] += 1
        work[label + 1] += offsets[node + 1] - offsets[node]
    for group in range(count):
        starts[group + 2] += starts[group + 1]
        work[group + 1] += work[group]
    members = np.empty(len(labels), np.int32)
    for node, label in enumerate(labels):
        members[starts[label + 1]] = node
        starts[label + 1] += 1
    return Groups(labels, members, starts, work)


def over_groups(routine: Callable, links: Links, groups: Groups, threads: int, *arguments: object) -> list:
    """Call routine(first, last, links, groups, tally, *arguments) on ranges of the groups."""
    threads = for_one_pass(threads, len(links.neighbours))
    scratch = tallies(len(groups.labels), threads)
    pieces = row_ranges(groups.work, threads)
    return run_pieces(
        lambda worker, piece: routine(*piece, links, groups, scratch[worker], *arguments), pieces, threads
    )
