"""What the all-to-all schedules gain when the lists of a very large graph travel between nodes."""

import numpy as np
import pandas as pd

from scancore.cpu.pivot.exchange import HEAD
from scancore.graph.csr import Graph
from scancore.graph.generators import generate
from scancore.kernel.balance import sample_entries
from scancore.mpi.partition import starts_at_pivot
from scancore.network import model
from scancore.study.network.alltoall import AT_ONCE, SIMULATION_NOTE, TIMED, against_shift, milliseconds
from scancore.study.network.findings import Findings, fabrics

_EDGES = 10**11
_LIKENESS = {"generator": "rmat", "scale": 16}
_FABRICS = (("8x8", "7"), ("8x8", "8"), ("32x32", "31"))
_NOTE = (
    f"The traffic is modelled, for a graph of {_EDGES:,} edges in random order with one rank on each node. "
    "Its lists have the lengths of those of R-MAT at scale 16, and are not packed. "
    "The default is what scancore picks under D-mod-k, where mpi is taken to be a shift."
)


def bytes_per_edge(graph: Graph, nodes: int) -> float:
    """That reach the nodes which hold a list's members, if each vertex lies on a random one."""
    entries = sample_entries(graph, (0, graph.vertices), 2 * graph.edges)
    lengths = np.bincount(entries.u[~starts_at_pivot(entries)])
    lengths = lengths[lengths > 1]  # the others are never scanned
    return 4 * float((HEAD + lengths) @ (nodes * (1 - (1 - 1 / nodes) ** lengths))) / graph.edges


def simulated_lists(most_ranks: int) -> Findings:
    title = "The lists of 100 billion edges between nodes: simulated time"
    graph, rows = generate(_LIKENESS), []
    for fabric in fabrics(most_ranks, _FABRICS):
        nodes = fabric.tree.leaves
        message = int(bytes_per_edge(graph, nodes) * _EDGES / nodes**2)
        facts = {"GB to each node": message * (nodes - 1) / 1e9, "default": model.choose_schedule(fabric)[0]}
        rows.append(milliseconds(fabric, np.full((nodes, nodes), message)) | facts)
    if not rows:
        return Findings(title, ["It needs at least 64 ranks."])
    table = pd.DataFrame(rows).drop(columns=AT_ONCE)
    table[TIMED] /= 1000
    panel = against_shift("Simulated time (below 1 is a gain)", table)
    return Findings(title, [_NOTE, SIMULATION_NOTE], {"Simulated time, s": table.round(1)}, [panel])
