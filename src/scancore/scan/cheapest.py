"""What `auto` does on the CPU: prune, or count every edge, whichever a sample says is quicker."""

from contextlib import suppress
from typing import cast

from scancore.graph.csr import Graph
from scancore.kernel.assignment import Assignment
from scancore.kernel.contract import Options
from scancore.kernel.rule import CoreRule
from scancore.kernel.variant import CLUSTER
from scancore.scan.outlook import foresee
from scancore.scan.pruned import cluster_pruned
from scancore.support.errors import OutOfMemoryError


def cluster_cheapest(graph: Graph, rule: CoreRule, threads: int) -> tuple[str, Assignment]:
    """The kernel that ran, and the clusters."""
    outlook = foresee(graph, rule, threads)
    if not outlook.pruning_helps:
        from scancore.scan.at_pivots import scan

        with suppress(OutOfMemoryError):  # pruning may need less
            return "cpu-pivot", cast(Assignment, scan(graph, Options(threads), rule, CLUSTER).answer)
    return "cpu-pruned", cluster_pruned(graph, rule, threads, outlook)
