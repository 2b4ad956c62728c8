"""Other people's programs, as variants. The fairness rules are in docs/benchmark.md.

An adapter is a module with a context manager `prepared(graph, job)`. It hands the graph over, untimed, and
yields a function that runs one trial.
"""
