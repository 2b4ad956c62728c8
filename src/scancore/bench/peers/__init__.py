"""Other people's programs, as variants. The fairness rules are in docs/workflow.md.

A peer is a module with a context manager `prepared(graph, job)`. It hands the graph over, untimed, and
yields a function that runs one trial.
"""

PEERS = {
    "networkit": "scancore.bench.peers.networkit:prepared",
    "graphblas": "scancore.bench.peers.graphblas:prepared",
    "ppscan": "scancore.bench.peers.ppscan:prepared",
}
